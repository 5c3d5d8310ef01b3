"""A job in a merge request's pipeline."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviewbot.sandbox.gitlab.merge_request import MergeRequest


class Job:
    def __init__(self, mr: MergeRequest) -> None:
        self.merge_request = mr
        self.id, self.pipeline_id = mr.site.next_id(), mr.site.next_id()
        self.token = f"sandbox-job-token-{self.id}"
        self.status = "running"
        self.sha = mr.head
        self._base = mr.diff_refs["base_sha"]

    def variables(self, merged_result: bool = False) -> dict[str, str]:
        mr = self.merge_request
        target, source = mr.project, mr.source_project
        own = {
            "IID": mr.iid,
            "ID": mr.id,
            "TITLE": mr.title,
            "PROJECT_ID": target.id,
            "PROJECT_PATH": target.path,
            "PROJECT_URL": target.url,
            "SOURCE_PROJECT_ID": source.id,
            "SOURCE_BRANCH_NAME": mr.source_branch,
            "TARGET_BRANCH_NAME": mr.target_branch,
            "DIFF_BASE_SHA": self._base,
            "EVENT_TYPE": "merged_result" if merged_result else "detached",
            "SOURCE_BRANCH_SHA": self.sha if merged_result else "",
            "TARGET_BRANCH_SHA": mr.target_tip if merged_result else "",
            "REF_PATH": f"refs/merge-requests/{mr.iid}/head",
        }
        return {
            "CI": "true",
            "GITLAB_CI": "true",
            "CI_SERVER_URL": mr.site.url,
            "CI_API_V4_URL": f"{mr.site.url}/api/v4",
            "CI_JOB_ID": str(self.id),
            "CI_JOB_TOKEN": self.token,
            "CI_PIPELINE_ID": str(self.pipeline_id),
            "CI_PIPELINE_SOURCE": "merge_request_event",
            # A fork's pipeline runs in the fork.
            "CI_PROJECT_ID": str(source.id),
            "CI_PROJECT_PATH": source.path,
            "CI_PROJECT_URL": source.url,
            "CI_DEFAULT_BRANCH": source.default_branch,
            "CI_COMMIT_SHA": mr.merged_result() if merged_result else self.sha,
            **{f"CI_MERGE_REQUEST_{name}": str(value) for name, value in own.items()},
        }
