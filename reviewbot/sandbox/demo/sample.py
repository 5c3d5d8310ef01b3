"""A small shop, and a change that adds refunds to it."""

from pathlib import Path

from reviewbot.sandbox.github import GitHubServer, PullRequest
from reviewbot.sandbox.gitlab import GitLabServer, MergeRequest


def open_sample(forge: GitLabServer | GitHubServer) -> MergeRequest | PullRequest:
    project = forge.add_project("acme/shop", _files("before"))
    project.commit("refunds", _files("after"), message="Add refunds")
    return project.open_merge_request(
        "refunds",
        title="Let customers refund their orders",
        description="Customers can refund all or part of an order, and list its refunds. "
        "`get_order` now raises `NotFound`, which saves every handler a check.",
    )


def _files(version: str) -> dict[str, str]:
    """The suffix keeps linters, test runners and coding agents away from the sample's files."""
    folder = Path(__file__).parent / version
    return {
        path.relative_to(folder).with_suffix("").as_posix(): path.read_text(encoding="utf-8")
        for path in sorted(folder.rglob("*.sample"))
    }
