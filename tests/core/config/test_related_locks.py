"""A lock also holds the settings through which a repository could undo it."""

import pytest

from reviewbot.core.config.locks import OperatorConfig
from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.prompting.team import first_check

WEAK = "claude-haiku-4-5"


def in_force(locked, chosen, **operator):
    defaults = OperatorConfig.of(ReviewConfig.model_validate(operator), [locked])
    return defaults.with_repository(ReviewConfig.model_validate(chosen))


@pytest.mark.parametrize("locked", ["reviewers.coordinator", "reviewers.coordinator.model", "reviewers"])
@pytest.mark.parametrize("chosen", [{"reviewers": {"first_check": {"model": WEAK}}}, {"small_model": WEAK}])
def test_a_repository_cannot_choose_who_rules_in_place_of_a_locked_coordinator(locked, chosen):
    config, _ = in_force(locked, chosen, reviewers={"coordinator": {"model": "claude-opus-5-5"}})

    assert first_check(config) is None


@pytest.mark.parametrize("role", ["risk_router", "first_check", "documentation"])
def test_a_lock_on_the_small_model_holds_for_each_role_that_uses_it(role):
    config, ignored = in_force("small_model", {"reviewers": {role: {"model": WEAK}}})

    assert (config.reviewer(role).model, ignored) == (None, [f"reviewers.{role}.model"])


def test_a_lock_on_the_small_model_leaves_the_other_roles_free():
    config, ignored = in_force("small_model", {"reviewers": {"security": {"model": WEAK}}})

    assert (config.reviewer("security").model, ignored) == (WEAK, [])


def test_a_locked_depth_keeps_its_second_pass():
    config, ignored = in_force("depth", {"reviewers": {"second_pass": {"enabled": False}}}, depth="thorough")

    assert (config.reviewer("second_pass").enabled, ignored) == (True, ["reviewers.second_pass.enabled"])
