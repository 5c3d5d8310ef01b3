"""Proposes a rule for a repository's REVIEW.md, as a pull request."""

import base64
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from reviewbot.core.errors import SetupError
from reviewbot.forge import rules_file
from reviewbot.forge.base import Refused
from reviewbot.forge.github.api_models import Branch, PullRequest, Repository
from reviewbot.forge.github.flavored_markdown import MARKUP
from reviewbot.forge.github.transport import Api
from reviewbot.forge.http import unless_missing
from reviewbot.forge.rules_file import BRANCH, PATH


class _RulesFile(NamedTuple):
    text: str
    # None if there is no such file yet.
    blob: str | None


def propose_rule(api: Api, repository: Repository, rule: str, credit: str) -> int | None:
    """The pull request's number, or None if the file has the rule already. It is safe to repeat."""
    # GitHub refuses the slower of two commands that create the branch, the commit or the pull request at once.
    with suppress(Refused):
        return _propose(api, repository, rule, credit)
    return _propose(api, repository, rule, credit)


def _propose(api: Api, repository: Repository, rule: str, credit: str) -> int | None:
    target = repository.default_branch
    start = Branch.model_validate(api.get(f"branches/{quote(target)}")).commit.sha
    line = rules_file.line_for(rule, MARKUP)
    if line in _read_rules(api, start).text.splitlines():
        return None
    listed = api.pages("pulls", state="all", head=f"{repository.full_name.partition('/')[0]}:{BRANCH}")
    proposals = [each for each in map(PullRequest.model_validate, listed) if not each.from_fork]
    waiting = next((each for each in proposals if each.state == "open"), None)
    branch = unless_missing(lambda: Branch.model_validate(api.get(f"branches/{BRANCH}")))
    if branch is None:
        api.post("git/refs", ref=f"refs/heads/{BRANCH}", sha=start)
    # A branch that a merged or rejected proposal left behind starts again from the target.
    elif not waiting and branch.commit.sha in {each.head.sha for each in proposals}:
        api.patch(f"git/refs/heads/{BRANCH}", sha=start, force=True)
    else:
        start = branch.commit.sha
    rules = _read_rules(api, start)
    if line not in rules.text.splitlines():
        api.put(
            f"contents/{PATH}",
            branch=BRANCH,
            message=rules_file.commit_message(credit),
            content=base64.b64encode(rules_file.appended(rules.text, line).encode()).decode(),
            # With it, GitHub refuses to overwrite a rule that was added meanwhile.
            **({"sha": rules.blob} if rules.blob else {}),
        )
    if waiting:
        return waiting.number
    opened = api.post("pulls", head=BRANCH, base=target, title=rules_file.TITLE, body=rules_file.DESCRIPTION)
    return int(opened["number"])


def _read_rules(api: Api, commit: str) -> _RulesFile:
    file = unless_missing(lambda: api.get(f"contents/{PATH}", ref=commit))
    if file is None:
        return _RulesFile(rules_file.NEW_TEXT, None)
    # GitHub leaves out the content of a large file, which would then be overwritten.
    if file.get("type") != "file" or file.get("encoding") != "base64":
        raise SetupError(f"{PATH} is not a plain file of at most 1 MB. Add the rule by hand.")
    return _RulesFile(rules_file.decoded(base64.b64decode(file["content"])), file["sha"])
