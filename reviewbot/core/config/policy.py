"""The operator's file: how each group or project is treated."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from reviewbot.core.change_ref import LOCAL, ChangeRef, split_label
from reviewbot.core.change_request import Snapshot
from reviewbot.core.config.locks import OperatorConfig, lockable
from reviewbot.core.config.review_config import Patterns, ReviewConfig, Section
from reviewbot.core.models.providers import ProviderName

Mode = Literal["off", "silent", "on_request", "comment", "approve"]
Dollars = Annotated[float, Field(ge=0)]
TURNED_OFF = "reviews of its project were turned off"


def matches(name: str, patterns: Iterable[str]) -> bool:
    # Bot names and labels hold brackets, which a pattern would read as a set.
    return any(fnmatchcase(name.lower(), pattern.strip().lower().replace("[", "[[]")) for pattern in patterns)


def _path_pattern(text: str) -> str:
    """One that can match nothing would leave its projects on without a word."""
    pattern = text.strip().strip("/")
    if not re.fullmatch(r"[\w.+*?-]+(/[\w.+*?-]+)*", pattern, re.ASCII) or pattern.endswith((".git", ".")):
        raise ValueError("give one path as it stands in the forge's address, such as `acme/shop` or `acme/*`")
    return pattern


class Rule(Section):
    match: Annotated[str, AfterValidator(_path_pattern)] = Field(
        description="A project, a group, or a pattern with `*`."
    )
    forge: str | None = Field(None, description="A forge's name. Without it, the rule is for every forge.")
    mode: Mode | None = None
    # Whether the verdict is shown as a check on the head commit.
    gate: bool | None = None
    settings: ReviewConfig = ReviewConfig()
    locked: list[Annotated[str, AfterValidator(lockable)]] = []
    # Only these providers may see the code. Where several rules have a list, a provider must be in each.
    providers: Annotated[list[ProviderName], Field(min_length=1)] | None = None
    never_send: Patterns = []
    ignore_authors: list[str] = []
    ignore_branches: list[str] = []
    ignore_labels: list[str] = []
    # Shared by all the projects that match on one forge.
    day_budget_usd: Dollars | None = None
    month_budget_usd: Dollars | None = None
    # For each of them.
    project_day_budget_usd: Dollars | None = None
    project_month_budget_usd: Dollars | None = None
    merge_request_budget_usd: Dollars | None = None

    @classmethod
    def labelled(cls, label: str) -> "Rule":
        forge, pattern = split_label(label)
        return cls(match=pattern, forge=forge)

    @property
    def label(self) -> str:
        return f"{self.forge}:{self.match}" if self.forge else self.match

    def covers(self, project: ChangeRef) -> bool:
        """A project whose forge is not known may be on any, so no forge's pin is lost on it."""
        on_forge = self.forge is None or project.forge in (self.forge, LOCAL)
        return on_forge and matches(project.project, (self.match, f"{self.match}/*"))


class Rollout(Section):
    projects: list[Rule] = []


class Policy:
    """The rules that cover one project. A later rule wins, and lists add up."""

    def __init__(
        self,
        names: Sequence[ChangeRef],
        rollout: Rollout,
        mode: Mode,
        defaults: ReviewConfig,
        never_send: list[str],
    ) -> None:
        self.rules = [rule for rule in rollout.projects if any(map(rule.covers, names))]
        self.mode = mode
        self.gate = next((rule.gate for rule in reversed(self.rules) if rule.gate is not None), None)
        self.never_send = never_send
        for rule in self.rules:
            self.mode = rule.mode or self.mode
            lists = {
                name: [*getattr(defaults, name), *getattr(rule.settings, name)]
                for name in ("exclude", "sensitive")
            }
            defaults = defaults.overlaid(rule.settings).model_copy(update=lists)
            self.never_send = [*self.never_send, *rule.never_send]
        pins = [frozenset(rule.providers) for rule in self.rules if rule.providers]
        self.pinned = frozenset.intersection(*pins) if pins else None
        self.defaults = OperatorConfig.of(defaults, [key for rule in self.rules for key in rule.locked])

    def skips(self, snapshot: Snapshot) -> str | None:
        """Why a merge request gets no review unless someone asks for one."""
        if self.mode == "on_request":
            return "its project is reviewed on request"
        if snapshot.is_draft:
            return "it is a draft"
        for rule in self.rules:
            if matches(snapshot.author.username, (name.lstrip("@") for name in rule.ignore_authors)):
                return "its author is ignored"
            if any(
                matches(branch, rule.ignore_branches)
                for branch in (snapshot.source_branch, snapshot.target_branch)
            ):
                return "its branch is ignored"
            if any(matches(label, rule.ignore_labels) for label in snapshot.labels):
                return "it has an ignored label"
        return None
