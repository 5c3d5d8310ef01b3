"""Proposes a rule for a project's REVIEW.md, as a merge request."""

from base64 import b64decode
from urllib.parse import quote

from reviewbot.core import markdown
from reviewbot.core.errors import SetupError
from reviewbot.core.merge_request import Project
from reviewbot.gitlab.client import GitLab

_FILE = "REVIEW.md"
_NEW_FILE = "# Review rules\n\n"


def propose_rule(gitlab: GitLab, project: Project, rule: str, branch: str, credit: str) -> int | None:
    """The merge request's number, or None if the file has the rule already. It is safe to repeat."""
    route, target = f"/projects/{project.id}", project.default_branch
    if found := gitlab.get(f"{route}/merge_requests", source_branch=branch):
        return int(found[0]["iid"])
    if gitlab.find(f"{route}/repository/branches/{quote(branch, safe='')}") is None:
        file = gitlab.find(f"{route}/repository/files/{_FILE}?ref={quote(target or '', safe='')}")
        try:
            text = b64decode(file["content"]).decode() if file else _NEW_FILE
        except UnicodeDecodeError:
            raise SetupError(f"{_FILE} is not UTF-8. Save it as UTF-8.") from None
        line, end = f"- {markdown.inline(rule)}", "\r\n" if "\r\n" in text else "\n"
        if line in text.splitlines():
            return None
        content = text + ("" if text.endswith("\n") or not text else end) + line + end
        action = {"action": "update" if file else "create", "file_path": _FILE, "content": content}
        # The rule stays out of the message and the title, where "Closes #1" would act.
        gitlab.post(
            f"{route}/repository/commits",
            branch=branch,
            start_branch=target,
            commit_message="Add a review rule",
            actions=[action],
        )
    made = gitlab.post(
        f"{route}/merge_requests",
        source_branch=branch,
        target_branch=target,
        title="Add a review rule",
        description=f"{credit} Every review follows the rules in `{_FILE}` once they are merged.",
        remove_source_branch=True,
    )
    return int(made["iid"])
