"""Says which earlier local reviews a new one may build on."""

from typing import Literal

from pydantic import BaseModel

Taken = Literal["working tree", "index", "commits"]


class LineOfWork(BaseModel):
    # A hash of the clone, its origin, the branch, the base and the filter. No review is shared between two keys.
    key: str
    taken: Taken
    # The head's tree.
    tree: str

    def continues(self, earlier: "LineOfWork") -> bool:
        """The index and the working tree differ, so one's findings pass to the other only if they are equal."""
        return earlier.key == self.key and (earlier.taken == self.taken or earlier.tree == self.tree)
