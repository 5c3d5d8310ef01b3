"""Which value of each setting is in force, and where it comes from."""

from collections.abc import Iterable, Iterator
from typing import Any

from reviewbot.core.config.overrides import Overrides
from reviewbot.core.config.policy import Policy
from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.config.routing import SMALL_AT_ANTHROPIC, default_for_role
from reviewbot.core.prompting.team import coordinator
from reviewbot.core.reviewers import ON_SMALL_MODEL, ROLES, default_effort
from reviewbot.core.roles import COORDINATOR
from reviewbot.jobs.services import Services
from reviewbot.settings import Settings
from reviewbot.store import setting_changes

_SECTIONS = set(Overrides.model_fields) - {"models"}
_PROJECT_BUDGETS = {"project_day_budget_usd", "project_month_budget_usd"}
_SHARED_BUDGETS = {"day_budget_usd", "month_budget_usd"}


def settings_in_force(services: Services, project: str | None) -> dict[str, tuple[Any, str]]:
    """The value and its source, by dotted key."""
    found = {
        key: (value, source) for source, layer in _layers(services, project) for key, value in _flat(layer)
    }
    routing = services.routing(services.project_named(project or ""))
    if project and routing.refusal(found["model"][0]):
        main = routing.main_model(setting_changes.overrides(services.db))
        found["model"] = main, routing.refusal(main) or "kept within `providers`"
    main = found["model"][0]
    if found["small_model"][0] is None:
        small = default_for_role(SMALL_AT_ANTHROPIC, main, routing.catalogue)
        found["small_model"] = small, "follows `model`" if small == main else "default"
    for name in ROLES:
        followed = "small_model" if name in ON_SMALL_MODEL else "model"
        if found[f"reviewers.{name}.model"][0] is None:
            found[f"reviewers.{name}.model"] = found[followed][0], f"follows `{followed}`"
    key = f"reviewers.{COORDINATOR}.model"
    model, source = found[key]
    if source == "default" and default_for_role(model, main, routing.catalogue) != model:
        found[key] = main, "follows `model`"
    if project:
        found |= _of_project(services.policy(services.project_named(project)), found)
    return found


def locked_keys(services: Services, project: str | None, keys: Iterable[str]) -> set[str]:
    return (
        set(filter(services.policy(services.project_named(project)).defaults.locks, keys))
        if project
        else set()
    )


def _of_project(policy: Policy, found: dict[str, tuple[Any, str]]) -> dict[str, tuple[Any, str]]:
    """Its budgets, the lists that add up over rules, and each lock that covers no key so far."""
    own = {name: (getattr(policy.defaults, name), found[name][1]) for name in ("exclude", "sensitive")}
    for rule in policy.rules:
        source = f"operator's file, {rule.label}"
        for name, usd in rule.model_dump(include=_PROJECT_BUDGETS, exclude_none=True).items():
            own[name] = usd, source
        for name, usd in rule.model_dump(include=_SHARED_BUDGETS, exclude_none=True).items():
            own[f"{name} of {rule.label}"] = usd, f"{source}; shared by all that match"
        if rule.providers:
            own["providers"] = sorted(policy.pinned or ()), source
        for lock in rule.locked:
            if not any(f"{key}.".startswith(f"{lock}.") for key in found):
                own[lock] = None, source
    return own


def _layers(services: Services, project: str | None) -> Iterator[tuple[str, dict[str, Any]]]:
    """Weakest first."""
    team: dict[str, dict[str, Any]] = {
        name: {"enabled": True, "model": None, "effort": default_effort(name)} for name in ROLES
    }
    team[COORDINATOR]["model"] = coordinator(ReviewConfig()).model
    shown = _SECTIONS | set(ReviewConfig.model_fields) if project else _SECTIONS
    defaults = {name: field.default for name, field in Settings.model_fields.items() if name in shown}
    yield "default", defaults | {"reviewers": team}
    yield "environment", services.settings.model_dump(include=shown, exclude_unset=True)
    rules = services.policy(services.project_named(project)).rules if project else []
    for rule in rules:
        yield (
            f"operator's file, {rule.label}",
            rule.settings.model_dump(include=shown, exclude_unset=True),
        )
    yield "config set", setting_changes.overrides(services.db).model_dump(exclude_unset=True)
    # A rule's own limit for a merge request stands in the place of the general one.
    for rule in rules:
        yield (
            f"operator's file, {rule.label}",
            rule.model_dump(include={"merge_request_budget_usd"}, exclude_none=True),
        )


def _flat(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
