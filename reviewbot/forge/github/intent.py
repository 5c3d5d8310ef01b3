"""A pull request's issues and commits."""

import re
from collections.abc import Callable
from itertools import islice

from markdown_it import MarkdownIt
from pydantic import AliasPath, Field

from reviewbot.core import limits
from reviewbot.core.background import Issue
from reviewbot.core.change_request import Snapshot
from reviewbot.forge.github import addresses
from reviewbot.forge.github.api_models import Answer, Repository
from reviewbot.forge.github.pull_queries import ask_pull, nodes_of
from reviewbot.forge.github.transport import Api, Json
from reviewbot.forge.http import unless_refused
from reviewbot.forge.intent import LINKS_TRIED, Commit, MayRead

# It asks for no text, which is fetched once the repository is known to be open.
_LINKS = (
    f"closingIssuesReferences(first: {LINKS_TRIED}) {{ nodes {{ number repository {{ nameWithOwner }} }} }}"
)
# REST lists the oldest first, and stops at 250.
_COMMITS = "commits(last: 100) { nodes { commit { oid message parents(first: 1) { totalCount } } } }"


class _Link(Answer):
    number: int
    project: str = Field(validation_alias=AliasPath("repository", "nameWithOwner"))


class _Issue(Answer):
    title: str
    body: str | None = None
    repository_url: str


class _Commit(Answer):
    oid: str
    message: str
    parents: int = Field(validation_alias=AliasPath("parents", "totalCount"))


class GitHubIntent:
    def __init__(self, api: Api, server: str, repository: Callable[[], Repository], number: int) -> None:
        self._api = api
        self._server = server
        self._repository = repository
        self._number = number

    def issues(self, snapshot: Snapshot, may_read: MayRead) -> list[Issue]:
        own = self._repository()
        links = self._links()
        # GitHub links by keyword only where the target is the default branch.
        if snapshot.target_branch != own.default_branch:
            links += closing_links(snapshot.description, own.full_name, self._server)
        distinct = list(dict.fromkeys((project.lower(), number) for project, number in links))
        found = (self._issue(project, number, may_read) for project, number in distinct[:LINKS_TRIED])
        return list(islice(filter(None, found), limits.LINKED_ISSUES))

    def commits(self) -> list[Commit]:
        nodes = nodes_of(ask_pull(self._api, self._number, _COMMITS)["commits"])
        found = (_Commit.model_validate(node["commit"]) for node in nodes)
        return [Commit(each.oid, each.message, each.parents > 1) for each in found]

    def _links(self) -> list[tuple[str, int]]:
        nodes = nodes_of(ask_pull(self._api, self._number, _LINKS)["closingIssuesReferences"])
        return [(link.project, link.number) for link in map(_Link.model_validate, nodes)]

    def _issue(self, project: str, number: int, may_read: MayRead) -> Issue | None:
        repository = self._repository()
        prefix = ""
        if project != repository.full_name.lower():
            if (other := self._get(f"/repos/{project}")) is None or other.get("private") is not False:
                return None
            repository = Repository.model_validate(other)
            prefix = repository.full_name
            if repository.visibility not in (None, "public") or not may_read(prefix):
                return None
        route = f"/repos/{repository.full_name}"
        found = self._get(f"{route}/issues/{number}")
        if not found or "pull_request" in found:
            return None
        issue = _Issue.model_validate(found)
        # An issue that was transferred redirects to its new repository, which may be private.
        if not issue.repository_url.endswith(route):
            return None
        return Issue(reference=f"{prefix}#{number}", title=issue.title, text=issue.body or "")

    def _get(self, path: str) -> Json | None:
        return unless_refused(lambda: self._api.get(path), 403, 404, 410)


def closing_links(description: str, project: str, server: str) -> list[tuple[str, int]]:
    """The repository and number after each closing keyword, outside code and comments."""
    name = addresses.PROJECT.pattern
    keyword = re.compile(
        r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+"
        rf"(?:GH-|(?P<short>{name})?#|{re.escape(server)}/(?P<long>{name})/issues/)(?P<number>\d{{1,9}})\b",
        re.ASCII | re.IGNORECASE,
    )
    blocks = MarkdownIt().parse(description[: limits.DESCRIPTION_CHARS])
    texts = (
        "".join(_visible(token.type, token.content) for token in block.children or ()) for block in blocks
    )
    links = (
        (found["short"] or found["long"] or project, int(found["number"]))
        for text in texts
        for found in keyword.finditer(text)
    )
    return [(path, number) for path, number in links if addresses.PROJECT.fullmatch(path)]


def _visible(kind: str, content: str) -> str:
    """Code and line breaks part a keyword from a number. Emphasis and links do not."""
    return content if kind == "text" else "" if kind.endswith(("_open", "_close")) else "\0"
