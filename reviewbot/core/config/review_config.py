"""The review settings that a repository may choose in `.reviewbot.toml`."""

import posixpath
import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from reviewbot.core import limits
from reviewbot.core.config.toml import did_you_mean
from reviewbot.core.files.globs import Globs, literal_pattern
from reviewbot.core.findings.finding import Severity
from reviewbot.core.masking.secrets import mask
from reviewbot.core.models.catalogue import Effort
from reviewbot.core.review_state import Depth
from reviewbot.core.reviewers import ROLES
from reviewbot.core.roles import BY_CODE, DESCRIBER, RESPONDER, STANDARDS

CONFIG_PATH = ".reviewbot.toml"


def _checked(patterns: list[str]) -> list[str]:
    Globs(patterns)
    return patterns


def known_role(name: str) -> str:
    if name not in ROLES:
        raise ValueError(f"there is no such reviewer.{did_you_mean(name, list(ROLES))}")
    return name


def free_name(name: str) -> str:
    if name in (*ROLES, RESPONDER, DESCRIBER, BY_CODE):
        raise ValueError("a built-in reviewer has that name. Choose another")
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
        raise ValueError("a reviewer's name is up to 40 small letters, digits, - and _")
    return name


def names_a_model(key: str) -> bool:
    """Of a setting's dotted key."""
    return key.rpartition(".")[2] in ("model", "small_model")


def _in_repository(path: str) -> str:
    tidy = posixpath.normpath(path.strip().replace("\\", "/").lstrip("/"))
    if tidy.split("/")[0] in (".", ".."):
        raise ValueError("give a file's path from the repository's root")
    return tidy


Masked = Annotated[str, AfterValidator(mask)]
Role = Annotated[str, AfterValidator(known_role)]
Patterns = Annotated[list[str], AfterValidator(_checked)]
ModelName = Annotated[str, Field(pattern=r"^[\w.:@/-]{1,200}$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class ReviewerConfig(Section):
    enabled: bool = True
    model: ModelName | None = None
    effort: Effort | None = None


class PathInstructions(Section):
    paths: Patterns = Field(min_length=1)
    instructions: Masked


class ExtraReviewer(ReviewerConfig):
    prompt: Annotated[str, AfterValidator(_in_repository)]
    paths: Patterns = Field(min_length=1)


class ReviewConfig(Section):
    model: ModelName = Field("claude-sonnet-5-5", description="The reviewers' model.")
    small_model: ModelName | None = Field(
        None, description="For light work. Default: claude-haiku-5-5 at Anthropic, and elsewhere `model`."
    )
    depth: Depth = Field("standard", description="`thorough` runs every reviewer, and a second pass.")
    reviewers: dict[Role, ReviewerConfig] = Field(
        {}, description="Settings by reviewer, and the coordinator."
    )
    extra_reviewers: dict[Annotated[str, AfterValidator(free_name)], ExtraReviewer] = Field(
        {}, max_length=limits.EXTRA_REVIEWERS, description="A team's own reviewers."
    )
    path_instructions: list[PathInstructions] = Field([], description="Instructions for given paths.")
    language: str = Field(
        "", pattern=r"^[^\r\n]{0,40}$", description="The language of findings. Default: English."
    )
    instructions: Masked = Field("", description="Text that every reviewer reads.")
    exclude: Patterns = Field([], description="Paths to leave out of reviews.")
    sensitive: Patterns = Field([], description="More paths that always get a security review.")
    context: bool = Field(True, description="Send where the changed names are used.")
    min_severity: Severity = Field("suggestion", description="The least severity to post.")
    max_suggestions: int = Field(3, ge=0, description="New suggestions in one review, at most.")
    job_budget_usd: float = Field(5, gt=0, description="The most that one job may cost.")

    def reviewer(self, name: str) -> ReviewerConfig:
        return self.reviewers.get(name) or self.extra_reviewers.get(name) or ReviewerConfig()

    def overlaid(self, other: "ReviewConfig") -> "ReviewConfig":
        """These settings, with those that `other` states laid over them."""
        own = self.model_dump(include=set(ReviewConfig.model_fields))
        return ReviewConfig.model_validate(_merged(own, other.model_dump(exclude_unset=True)))

    def within(self, operator: "ReviewConfig") -> Self:
        """A repository may lower the budget and add sensitive paths, but not loosen them or the standards."""
        # A file's "!" pattern outranks a folder's pattern, wherever it stands.
        own = [pattern for pattern in self.sensitive if not (operator.sensitive and pattern.startswith("!"))]
        return self.model_copy(
            update={
                "job_budget_usd": min(self.job_budget_usd, operator.job_budget_usd),
                # A reviewer's prompt is among the review's own rules.
                "sensitive": [
                    *own,
                    *operator.sensitive,
                    *(literal_pattern(each.prompt) for each in self.extra_reviewers.values()),
                ],
                "reviewers": self.reviewers | {STANDARDS: operator.reviewer(STANDARDS)},
            }
        )


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        merged[key] = _merged(under.get(key, {}), value) if isinstance(value, dict) else value
    return merged
