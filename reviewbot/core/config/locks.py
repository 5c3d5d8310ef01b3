"""Settings that the operator locks for a project, so that a repository's file cannot change them."""

from typing import Any

from reviewbot.core.config.review_config import (
    ExtraReviewer,
    ReviewConfig,
    ReviewerConfig,
    free_name,
    known_role,
    names_a_model,
)
from reviewbot.core.config.toml import did_you_mean
from reviewbot.core.reviewers import ON_SMALL_MODEL, ROLES
from reviewbot.core.roles import COORDINATOR, FIRST_CHECK, SECOND_PASS

# For each section of reviewers: the check of a name, and the settings of one.
_SECTIONS = {
    "reviewers": (known_role, list(ReviewerConfig.model_fields)),
    "extra_reviewers": (free_name, list(ExtraReviewer.model_fields)),
}
# Keys through which a repository could undo a lock on another, with that other.
_HELD_BY = [
    *((f"reviewers.{name}.model", "small_model") for name in ON_SMALL_MODEL),
    (f"reviewers.{FIRST_CHECK}.model", f"reviewers.{COORDINATOR}.model"),
    (f"reviewers.{SECOND_PASS}.enabled", "depth"),
]


def lockable(key: str) -> str:
    """A setting's dotted key, or that of a table of them."""
    section, *steps = key.strip().split(".")
    _check(section, list(ReviewConfig.model_fields))
    if steps and section not in _SECTIONS:
        raise ValueError(f"`{section}` has no keys of its own. Lock `{section}`")
    if steps:
        check_name, settings = _SECTIONS[section]
        check_name(steps[0])
        if steps[1:]:
            _check(".".join(steps[1:]), settings)
    return key.strip()


def _check(name: str, known: list[str]) -> None:
    if name not in known:
        raise ValueError(f"there is no setting `{name}`.{did_you_mean(name, known)}")


class OperatorConfig(ReviewConfig):
    """The operator's settings for one project."""

    locked: list[str] = []

    @classmethod
    def of(cls, config: ReviewConfig, locked: list[str]) -> "OperatorConfig":
        return cls.model_construct(
            **{name: getattr(config, name) for name in ReviewConfig.model_fields}, locked=locked
        )

    @property
    def locked_reviewers(self) -> list[str]:
        """A lock on the whole table singles nobody out."""
        return [name for name in ROLES if {f"reviewers.{name}", f"reviewers.{name}.enabled"} & {*self.locked}]

    def locks(self, key: str) -> bool:
        # Otherwise a repository could name another model for each reviewer.
        if names_a_model(key) and "model" in self.locked:
            return True
        if any(self.locks(other) for held, other in _HELD_BY if held == key):
            return True
        # Or it could leave a reviewer on, with nothing to read.
        table, _, name = key.rpartition(".")
        if name in ("paths", "prompt") and f"{table}.enabled" in self.locked:
            return True
        return any(f"{key}.".startswith(f"{lock}.") for lock in self.locked)

    def with_repository(self, chosen: ReviewConfig) -> tuple[ReviewConfig, list[str]]:
        """The settings in force, and the keys of `chosen` that a lock overruled."""
        ours = _tree(self)
        merged = _tree(self.overlaid(chosen))
        ignored = self._restore(merged, ours, "", skip=tuple(_SECTIONS))
        for section in _SECTIONS:
            for name, reviewer in list(merged[section].items()):
                prefix = f"{section}.{name}."
                if name not in ours[section] and any(self.locks(prefix + key) for key in ("prompt", "paths")):
                    del merged[section][name]
                    ignored.append(f"{section}.{name}")
                    continue
                ignored += self._restore(reviewer, self.reviewer(name).model_dump(), prefix)
                if reviewer["model"] is None and name != COORDINATOR and self.locks(f"{prefix}model"):
                    reviewer |= self._keeping_our_model(name, merged)
        return ReviewConfig.model_validate(merged).within(self), ignored

    def _keeping_our_model(self, name: str, merged: dict[str, Any]) -> dict[str, Any]:
        """Settings for a role that names no model, and would follow one that the repository has changed."""
        followed = ("small_model", "model") if name in ON_SMALL_MODEL else ("model",)
        ours = [getattr(self, key) for key in followed]
        if ours == [merged[key] for key in followed]:
            return {}
        # Naming a model for the first check would put it before a coordinator that the operator named.
        return {"enabled": False} if name == FIRST_CHECK else {"model": next(filter(None, ours))}

    def _restore(
        self, table: dict[str, Any], ours: dict[str, Any], prefix: str, skip: tuple[str, ...] = ()
    ) -> list[str]:
        changed = [key for key in ours if key not in skip and table[key] != ours[key]]
        locked = [key for key in changed if self.locks(prefix + key)]
        table.update({key: ours[key] for key in locked})
        return [prefix + key for key in locked]


def _tree(config: ReviewConfig) -> dict[str, Any]:
    """Every setting, with a table for each built-in reviewer."""
    tree = config.model_dump(include=set(ReviewConfig.model_fields))
    return tree | {"reviewers": {name: config.reviewer(name).model_dump() for name in ROLES}}
