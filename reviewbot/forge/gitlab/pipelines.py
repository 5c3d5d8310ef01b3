"""A merge request's head pipeline, which lags behind a push."""

from collections.abc import Callable, Collection

from pydantic import BaseModel


class Pipeline(BaseModel):
    id: int
    # A fork's, where the pipeline runs there.
    project_id: int
    sha: str
    ref: str
    status: str

    def is_of(self, head: str, iid: int, parents: Callable[[], Collection[str]]) -> bool:
        """A merged results pipeline runs on a merge of the head into the target. `parents` are its commit's."""
        return head in parents() if self.ref == f"refs/merge-requests/{iid}/merge" else self.sha == head
