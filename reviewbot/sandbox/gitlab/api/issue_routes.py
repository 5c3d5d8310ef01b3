"""Routes for issues."""

from reviewbot.sandbox.forge.routing import Reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab.api.routing import MERGE_REQUEST, Call, Route
from reviewbot.sandbox.gitlab.issues import Issue, closed_by


def closes_issues(call: Call) -> Reply:
    """A member gets the confidential ones too, with their text."""
    return call.page([issue for issue in closed_by(call.mr) if issue.project.level(call.user)], _entity)


def _entity(issue: Issue) -> Json:
    return {
        "id": issue.id,
        "iid": issue.iid,
        "project_id": issue.project.id,
        "title": issue.title,
        "description": issue.description or None,
        "state": "opened",
        "confidential": issue.confidential,
        "web_url": f"{issue.project.url}/-/issues/{issue.iid}",
    }


ROUTES: list[Route] = [("GET", f"{MERGE_REQUEST}/closes_issues", closes_issues)]
