"""The GraphQL endpoint: its entry points and mutations. Refusals come in `errors`, with status 200."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import TypeVar

from graphql import DocumentNode, GraphQLError, GraphQLSchema, build_schema, execute_sync, parse, validate

from reviewbot.sandbox.forge.routing import ApiError, Reply, Unsupported, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github import note_rules
from reviewbot.sandbox.github.anchors import BadAnchor
from reviewbot.sandbox.github.api import graphql_nodes
from reviewbot.sandbox.github.api.graphql_nodes import PullNodes
from reviewbot.sandbox.github.api.routing import Call
from reviewbot.sandbox.github.notes import Discussion, Note, Review
from reviewbot.sandbox.github.pull_request import PullRequest
from reviewbot.sandbox.github.site import Site, Token, forbidden, not_found

ERROR_TYPES = {403: "FORBIDDEN", 404: "NOT_FOUND", 422: "UNPROCESSABLE"}
Record = TypeVar("Record", Discussion, Review)


@cache
def schema() -> GraphQLSchema:
    return build_schema((files("reviewbot.sandbox.github.api") / "schema.graphql").read_text())


@lru_cache(maxsize=64)
def _document(query: str) -> DocumentNode:
    try:
        document = parse(query)
    except GraphQLError:
        raise Unsupported from None
    if validate(schema(), document):
        raise Unsupported
    return document


def graphql(call: Call) -> Reply:
    call.only("query", "variables", "operationName")
    root = Root(call.site, call.token)
    result = execute_sync(
        schema(),
        _document(call.required("query")),
        root.fields(),
        variable_values=call.params.get("variables"),
        operation_name=call.params.get("operationName"),
    )
    errors = {"errors": [_error(error) for error in result.errors]} if result.errors else {}
    return reply({"data": result.data, **errors})


def _error(error: GraphQLError) -> Json:
    cause, shown = error.original_error, {"message": error.message, "path": error.path}
    if isinstance(cause, ApiError):
        reason = cause.body.get("errors", [cause.body["message"]])[0]
        return shown | {
            "type": ERROR_TYPES[cause.status],
            "message": reason["message"] if isinstance(reason, dict) else reason,
        }
    if cause and not isinstance(cause, GraphQLError):
        raise cause
    return shown | (error.extensions or {})


@dataclass
class Root:
    site: Site
    token: Token

    def fields(self) -> Json:
        return {
            "viewer": graphql_nodes.as_user(self.token.user),
            "node": lambda _, id: self.node(id),
            "repository": lambda _, owner, name: graphql_nodes.repository(
                self.token, self.site.project_seen_by(self.token, f"{owner}/{name}")
            ),
            "addPullRequestReviewThread": lambda _, input: self.add_thread(input),
            "addPullRequestReviewThreadReply": lambda _, input: self.add_reply(input),
            "resolveReviewThread": lambda _, input: self.resolve(input["threadId"], True),
            "unresolveReviewThread": lambda _, input: self.resolve(input["threadId"], False),
        }

    def _records(self) -> Iterator[tuple[str, PullRequest, Discussion | Note | Review | None]]:
        user = self.token.user
        for project in self.site.projects.values():
            if project.public or self.token.allows(project, "pull_requests", "read"):
                for mr in project.merge_requests:
                    yield f"PR_{mr.id}", mr, None
                    yield from (
                        (each.id, mr, each)
                        for each in mr.discussions
                        if each.anchor and each.notes_seen_by(user)
                    )
                    yield from ((each.node_id, mr, each) for each in mr.reviews if each.visible_to(user))
                    yield from ((each.node_id, mr, each) for each in mr.notes_seen_by(user))

    def _find(self, node_id: str) -> tuple[PullRequest, Discussion | Note | Review | None]:
        for name, mr, record in self._records():
            if name == node_id:
                return mr, record
        raise not_found(f"Could not resolve to a node with the global id of '{node_id}'")

    def _find_to_change(self, node_id: str, kind: type[Record]) -> tuple[PullRequest, Record]:
        mr, record = self._find(node_id)
        if not isinstance(record, kind):
            raise not_found(f"Could not resolve to a {kind.__name__} node with the global id of '{node_id}'")
        if mr.project.archived or not self.token.allows(mr.project, "pull_requests", "write"):
            raise forbidden(self.token.refusal)
        return mr, record

    def node(self, node_id: str) -> Json:
        mr, record = self._find(node_id)
        nodes = PullNodes(self.token, mr)
        if isinstance(record, Discussion):
            return nodes.thread(record)
        if isinstance(record, Review):
            return nodes.review(record)
        return nodes.comment(record) if record else nodes.pull_request()

    def add_thread(self, sent: Json) -> Json:
        """On a line that is not in the diff, GitHub gives a null thread and no error."""
        if not sent.get("pullRequestReviewId"):
            raise Unsupported
        mr, review = self._find_to_change(sent["pullRequestReviewId"], Review)
        place = sent | {
            "start_line": sent.get("startLine"),
            "start_side": sent["startSide"],
            "subject_type": str(sent["subjectType"]).lower(),
        }
        try:
            anchor = note_rules.place(mr, review.commit, place)
        except BadAnchor:
            return {"thread": None}
        note = note_rules.start_thread(mr, review, anchor, sent["body"])
        return {"thread": PullNodes(self.token, mr).thread(note.discussion)}

    def add_reply(self, sent: Json) -> Json:
        mr, thread = self._find_to_change(sent["pullRequestReviewThreadId"], Discussion)
        if sent.get("pullRequestReviewId"):
            _, review = self._find_to_change(sent["pullRequestReviewId"], Review)
            note = note_rules.add_to_thread(mr, review, thread, sent["body"])
        else:
            note = note_rules.add_single(mr, self.token, thread, sent["body"])
        return {"comment": PullNodes(self.token, mr).comment(note)}

    def resolve(self, node_id: str, resolved: bool) -> Json:
        mr, thread = self._find_to_change(node_id, Discussion)
        note_rules.resolve(mr, self.token, thread, resolved)
        return {"thread": PullNodes(self.token, mr).thread(thread)}
