"""The few GraphQL requests that are modelled. As in GitLab, a failure still has status 200."""

import re

from reviewbot.sandbox.forge.routing import Reply, Unsupported, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab.api import entities
from reviewbot.sandbox.gitlab.api.routing import Call
from reviewbot.sandbox.gitlab.merge_request import MergeRequest
from reviewbot.sandbox.gitlab.site import DEVELOPER, REPORTER

MUTATION = re.compile(r"\b(mergeRequestRequestChanges|mergeRequestDestroyRequestedChanges)\s*\(\s*input\s*:")


def graphql(call: Call) -> Reply:
    query = call.required("query")
    variables = call.params.get("variables") or {}
    for name in re.findall(r"\$(\w+)\s*:", query):
        if not isinstance(variables.get(name), str):
            return _failure(f"Variable ${name} was provided invalid value")
    if mutation := MUTATION.search(query):
        return _mutation(call, mutation[1], variables)
    if re.search(r"\bnote\s*\(\s*id\s*:", query):
        return reply({"data": {"note": _note(call, variables["id"])}})
    if "changeRequesters" in query:
        mr = _merge_request(call, variables, REPORTER)
        return reply({"data": {"project": mr and {"mergeRequest": _change_requesters(mr)}}})
    raise Unsupported


def _failure(message: str) -> Reply:
    return reply({"errors": [{"message": message}]})


def _merge_request(call: Call, variables: Json, level: int) -> MergeRequest | None:
    project = call.site.projects.get(variables["projectPath"])
    allowed = project.merge_requests if project and project.level(call.user) >= level else []
    return next((mr for mr in allowed if str(mr.iid) == variables["iid"]), None)


def _note(call: Call, global_id: str) -> Json | None:
    visible = (project for project in call.site.projects.values() if project.level(call.user) >= REPORTER)
    for note in (note for project in visible for mr in project.merge_requests for note in mr.all_notes):
        if global_id == f"gid://gitlab/Note/{note.id}":
            return {
                # Of a note that was never edited, GitLab gives the time of its last activity here.
                "lastEditedAt": entities.timestamp(note.edited_at or note.updated_at),
                "lastEditedBy": note.edited_at and {"id": f"gid://gitlab/User/{note.author.id}"},
            }
    return None


def _change_requesters(mr: MergeRequest) -> Json:
    """Null where a request for changes blocks nothing."""
    nodes = [{"username": name} for name in mr.changes_requested]
    return {"changeRequesters": {"nodes": nodes} if mr.site.premium else None}


def _mutation(call: Call, name: str, variables: Json) -> Reply:
    if not call.site.has_change_request_mutations:
        return _failure(f"Field '{name}' doesn't exist on type 'Mutation'")
    mr = _merge_request(call, variables, DEVELOPER)
    if mr is None:
        message = "The resource does not exist or you don't have permission to perform this action"
        return reply({"data": {name: None}, "errors": [{"message": message}]})
    return reply({"data": {name: {"errors": _mutate(call, mr, name)}}})


def _mutate(call: Call, mr: MergeRequest, name: str) -> list[str]:
    if name == "mergeRequestRequestChanges":
        mr.request_changes(call.user)
        return [] if call.user in mr.reviewers else ["Reviewer not found"]  # Recorded all the same.
    if not call.site.premium:
        return ["Invalid license"]
    if call.user.username not in mr.changes_requested:
        return ["User has not requested changes for this merge request"]
    mr.withdraw_change_request(call.user)
    return []
