"""Proposes a rule for a project's REVIEW.md, as a merge request."""

from contextlib import suppress
from typing import NamedTuple

from gitlab.v4 import objects

from reviewbot.forge import rules_file
from reviewbot.forge.base import Refused
from reviewbot.forge.gitlab.api_models import Project
from reviewbot.forge.gitlab.client import GitLab
from reviewbot.forge.gitlab.flavored_markdown import MARKUP
from reviewbot.forge.http import unless_missing
from reviewbot.forge.rules_file import BRANCH, PATH


class _RulesFile(NamedTuple):
    text: str
    exists: bool
    last_commit: str | None = None


def propose_rule(gitlab: GitLab, project: Project, rule: str, credit: str) -> int | None:
    """The merge request's number, or None if the file has the rule already. It is safe to repeat."""
    # GitLab refuses the slower of two commands that create the branch, the commit or the merge request at once.
    with suppress(Refused):
        return _propose(gitlab, project, rule, credit)
    return _propose(gitlab, project, rule, credit)


def _propose(gitlab: GitLab, project: Project, rule: str, credit: str) -> int | None:
    api = gitlab.project(project.id)
    target = project.default_branch or ""
    line = rules_file.line_for(rule, MARKUP)
    if line in _read_rules(api, target).text.splitlines():
        return None
    proposals = [
        each
        for each in api.mergerequests.list(source_branch=BRANCH, get_all=False)
        if each.source_project_id == project.id
    ]
    waiting = next((each for each in proposals if each.state == "opened"), None)
    branch = unless_missing(lambda: api.branches.get(BRANCH))
    # A branch that a merged or rejected proposal left behind starts again from the target.
    left_behind = bool(branch and not waiting and branch.commit["id"] in {each.sha for each in proposals})
    start = BRANCH if branch and not left_behind else target
    rules = _read_rules(api, start)
    if line not in rules.text.splitlines():
        api.commits.create(
            {
                "branch": BRANCH,
                "start_branch": start,
                "force": left_behind,
                "commit_message": rules_file.commit_message(credit),
                "actions": [_append(rules, line)],
            }
        )
    proposal = waiting or api.mergerequests.create(
        {
            "source_branch": BRANCH,
            "target_branch": target,
            "title": rules_file.TITLE,
            "description": rules_file.DESCRIPTION,
            "remove_source_branch": True,
        }
    )
    return int(proposal.iid)


def _read_rules(api: objects.Project, branch: str) -> _RulesFile:
    file = unless_missing(lambda: api.files.get(PATH, ref=branch))
    if file is None:
        return _RulesFile(rules_file.NEW_TEXT, exists=False)
    return _RulesFile(rules_file.decoded(file.decode()), True, getattr(file, "last_commit_id", None))


def _append(rules: _RulesFile, line: str) -> dict[str, str]:
    """The commit's action. With `last_commit_id`, GitLab refuses to overwrite a rule that was added meanwhile."""
    content = rules_file.appended(rules.text, line)
    action = {"action": "update" if rules.exists else "create", "file_path": PATH, "content": content}
    return action | ({"last_commit_id": rules.last_commit} if rules.last_commit else {})
