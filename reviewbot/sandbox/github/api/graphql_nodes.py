"""The records as GraphQL shows them to one token. A field that is a function runs only if it is asked for."""

import base64
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from graphql import GraphQLError

from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github import note_rules, note_text
from reviewbot.sandbox.github.api import entities
from reviewbot.sandbox.github.api.entities import timestamp
from reviewbot.sandbox.github.notes import Discussion, Note, Review
from reviewbot.sandbox.github.project import Project
from reviewbot.sandbox.github.pull_request import PullRequest
from reviewbot.sandbox.github.site import Event, Token, User, forbidden, not_found

MAX_PAGE = 100
Item = TypeVar("Item")


def connection(items: Callable[[], Sequence[Item]], render: Callable[[Item], Json]) -> Callable[..., Json]:
    def resolve(
        _info: object, first: int | None = None, last: int | None = None, after: str | None = None
    ) -> Json:
        size = first or last
        if not size or (first and last):
            message = "You must provide a `first` or `last` value to properly paginate the connection."
            raise GraphQLError(message, extensions={"type": "MISSING_PAGINATION_BOUNDARIES"})
        if not 0 < size <= MAX_PAGE:
            message = f"Requesting {size} records on the connection exceeds the limit of {MAX_PAGE} records."
            raise GraphQLError(message, extensions={"type": "EXCESSIVE_PAGINATION"})
        listed = items()
        start = int(base64.b64decode(after)) if after else 0
        start = start if first else max(start, len(listed) - size)
        chosen = listed[start : start + size]
        end = start + len(chosen)
        cursors = {"startCursor": _cursor(start + 1), "endCursor": _cursor(end)} if chosen else {}
        return {
            "nodes": [render(item) for item in chosen],
            "totalCount": len(listed),
            "pageInfo": {"hasNextPage": end < len(listed), "hasPreviousPage": start > 0, **cursors},
        }

    return resolve


def _cursor(count: int) -> str:
    return base64.b64encode(b"%d" % count).decode()


def actor(user: User) -> Json:
    """A bot's login has no [bot] here, so it can equal a person's."""
    return {"__typename": user.type, "id": f"U_{user.id}", "login": user.username, "databaseId": user.id}


def as_user(user: User) -> Json:
    """Where the schema allows only a User, a bot appears as one, with its suffix."""
    return actor(user) | {"__typename": "User", "login": user.login}


def repository(token: Token, project: Project) -> Json:
    def pull_request(_info: object, number: int) -> Json:
        if not project.public and not token.grants("pull_requests", "read"):
            raise forbidden(token.refusal)
        for mr in project.merge_requests:
            if mr.iid == number:
                return PullNodes(token, mr).pull_request()
        raise not_found(f"Could not resolve to a PullRequest with the number of {number}.")

    def merge_queue(info: object, branch: str) -> Json:
        queued = [mr for mr in project.checks.queue if mr.target_branch == branch]
        entries = [
            {"position": at, "pullRequest": pull_request(info, mr.iid)} for at, mr in enumerate(queued, 1)
        ]
        return {"entries": connection(lambda: entries, dict)}

    return {"nameWithOwner": project.path, "pullRequest": pull_request, "mergeQueue": merge_queue}


def _timeline_item(event: Event) -> tuple[str, Json] | None:
    item: Json = {"createdAt": timestamp(event.created_at)}
    if event.details.get("forced"):
        kind = "HEAD_REF_FORCE_PUSHED_EVENT"
        item["afterCommit"] = {"oid": event.details["after"]}
    elif "base" in event.details.get("changes", {}):
        kind = "BASE_REF_CHANGED_EVENT"
    elif event.action == "reopened":
        kind = "REOPENED_EVENT"
    else:
        return None
    return kind, item | {"__typename": kind.title().replace("_", "")}


@dataclass
class PullNodes:
    token: Token
    mr: PullRequest

    def pull_request(self) -> Json:
        mr, user = self.mr, self.token.user
        return {
            "__typename": "PullRequest",
            "id": f"PR_{mr.id}",
            "number": mr.iid,
            "headRefOid": mr.head,
            "repository": repository(self.token, mr.project),
            "reviewDecision": mr.review_decision if mr.target_branch in mr.project.protected else None,
            "comments": connection(lambda: [note for note in mr.notes if not note.review], self.comment),
            "commits": connection(lambda: mr.commits, self._commit),
            "reviews": self._reviews,
            "latestReviews": connection(
                lambda: list({each.author: each for each in mr.reviews if not each.pending}.values()),
                self.review,
            ),
            "timelineItems": self._timeline,
            "reviewThreads": connection(
                lambda: [each for each in mr.discussions if each.anchor and each.notes_seen_by(user)],
                self.thread,
            ),
            "closingIssuesReferences": connection(self._closing_issues, dict),
        }

    def _commit(self, entry: list[str]) -> Json:
        sha, _, message = entry
        parents = connection(lambda: self.mr.project.repository.describe(sha)[1], lambda oid: {"oid": oid})
        return {"commit": {"oid": sha, "message": message.rstrip("\n"), "parents": parents}}

    def _reviews(self, info: object, states: list[str] | None = None, **paging: object) -> Json:
        seen = [each for each in self.mr.reviews if each.visible_to(self.token.user)]
        chosen = [each for each in seen if states is None or each.state in states]
        return connection(lambda: chosen, self.review)(info, **paging)

    def _timeline(self, info: object, last: int, **filters: list[str]) -> Json:
        items = filter(None, map(_timeline_item, self.mr.events))
        chosen = [item for kind, item in items if kind in filters["itemTypes"]]
        return connection(lambda: chosen, dict)(info, last=last)

    def _closing_issues(self) -> list[Json]:
        """Only the description links issues, and only those that the token can read are listed."""
        mr, found = self.mr, []
        if mr.target_branch != mr.project.default_branch:
            return []
        for reference in note_text.closing_references(mr.description, []):
            *_, path, number = re.split(
                r"(?i)#|GH-|/issues/|/pull/", reference.removeprefix(f"{mr.site.url}/")
            )
            project = mr.site.projects.get(path or mr.project.path)
            if project and (project.public or self.token.allows(project, "issues", "read")):
                found += [
                    {
                        "number": issue.iid,
                        "title": issue.title,
                        "body": issue.description,
                        "url": f"{project.url}/issues/{issue.iid}",
                        "repository": repository(self.token, project),
                    }
                    for issue in project.issues
                    if issue.iid == int(number)
                ]
        return found

    def _post(self, post: Note | Review, review: Review | None) -> Json:
        return {
            "id": post.node_id,
            "fullDatabaseId": str(post.id),
            "url": entities.web_url(self.mr, post),
            "body": post.body,
            "author": actor(post.author),
            "editor": actor(post.editor) if post.editor else None,
            "createdAt": timestamp(post.created_at),
            "publishedAt": timestamp(review.submitted_at if review else post.created_at),
            "updatedAt": timestamp(post.updated_at),
            "lastEditedAt": timestamp(post.edited_at),
            "viewerDidAuthor": post.author is self.token.user,
        }

    def review(self, review: Review) -> Json:
        return self._post(review, review) | {
            "__typename": "PullRequestReview",
            "state": review.state,
            "submittedAt": timestamp(review.submitted_at),
            "commit": {"oid": review.commit},
            "authorCanPushToRepository": review.counts,
        }

    def comment(self, note: Note) -> Json:
        anchor, original = note.discussion.anchor, note.discussion.original_anchor
        if not (note.review and anchor and original):
            return self._post(note, None) | {"__typename": "IssueComment"}
        return self._post(note, note.review) | {
            "__typename": "PullRequestReviewComment",
            "state": "PENDING" if note.review.pending else "SUBMITTED",
            "path": anchor.file.new_path,
            "diffHunk": lambda _: original.diff_hunk,
            "commit": {"oid": anchor.commit},
            "originalCommit": {"oid": original.commit},
            "pullRequestReview": self.review(note.review),
        }

    def thread(self, thread: Discussion) -> Json:
        rest = entities.review_comment(self.mr, thread.all_notes[0])
        may_resolve = note_rules.may_resolve(self.mr, self.token)
        return {
            "__typename": "PullRequestReviewThread",
            "id": thread.id,
            "path": rest["path"],
            "subjectType": rest["subject_type"].upper(),
            "line": rest["line"],
            "startLine": rest["start_line"],
            "originalLine": rest["original_line"],
            "originalStartLine": rest["original_start_line"],
            "diffSide": rest["side"],
            "startDiffSide": rest["start_side"],
            "isOutdated": thread.outdated,
            "isResolved": thread.resolved,
            "resolvedBy": as_user(thread.resolved_by) if thread.resolved_by else None,
            "viewerCanResolve": may_resolve and not thread.resolved,
            "viewerCanUnresolve": may_resolve and thread.resolved,
            "pullRequest": lambda _: self.pull_request(),
            "comments": connection(lambda: thread.notes_seen_by(self.token.user), self.comment),
        }
