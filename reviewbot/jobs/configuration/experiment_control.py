"""Checks a new experiment, and ends or promotes one."""

import re

from pydantic import ValidationError

from reviewbot.core.config.arms import CANDIDATE, CONTROL, Arms
from reviewbot.core.config.overrides import parse_overrides
from reviewbot.core.config.policy import Rule
from reviewbot.core.config.toml import did_you_mean, problem_text
from reviewbot.core.errors import SetupError
from reviewbot.jobs.configuration.settings_files import stored_value
from reviewbot.store import experiments, setting_changes
from reviewbot.store.database import Database
from reviewbot.store.schema import Experiment

_NAME = re.compile(r"\w[\w.-]{0,59}", re.ASCII)


def new_experiment(
    name: str, reviewer: str | None, arms: list[str], shadow: list[str], projects: list[str], by: str
) -> Experiment:
    if not _NAME.fullmatch(name):
        raise SetupError("An experiment's name is up to 60 letters, digits, dots, dashes and underscores.")
    if bool(shadow) == bool(arms) or bool(arms) != bool(reviewer):
        raise SetupError("Give --reviewer and at least one --arm, or else --shadow.")
    if shadow and not projects:
        raise SetupError("A shadow doubles the cost of each review, so name where it runs with --project.")
    try:
        patterns = [Rule.labelled(pattern).label for pattern in projects]
    except ValidationError as error:
        raise SetupError(f"--project: {problem_text(error.errors()[0])}") from None
    chosen = _arms(reviewer, arms) if reviewer else {CANDIDATE: _candidate(shadow)}
    return Experiment(name=name, reviewer=reviewer, arms=chosen, projects=patterns, started_by=by)


def end_experiment(db: Database, name: str, promoted: str | None, by: str) -> dict[str, str]:
    """Returns the settings that the promoted arm gave the whole fleet."""
    experiment = experiments.named(db, name)
    if promoted and experiment.promoted:
        raise SetupError(
            f"{experiment.promoted} of {name} was promoted already. Change its settings with `reviewbot config`."
        )
    if promoted is not None and promoted not in experiment.arms:
        raise SetupError(f"{name} has no arm {promoted}.{did_you_mean(promoted, list(experiment.arms))}")
    settings = experiment.arms[promoted] if promoted else {}
    for key, value in settings.items():
        setting_changes.override(db, key, value, f"{by}, from {name}")
    experiments.stop(db, experiment, promoted)
    return settings


def _candidate(texts: list[str]) -> dict[str, str]:
    settings = _pairs(texts)
    for key in settings:
        if key.partition(".")[0] not in ("model", "small_model", "reviewers", "prompts", "context", "depth"):
            raise SetupError(
                f"A shadow cannot set `{key}`. Its keys are model, small_model, context, depth, prompts.NAME, "
                "and reviewers.NAME.model, .effort and .enabled."
            )
    return {key: _checked(key, value) for key, value in settings.items()}


def _arms(reviewer: str, texts: list[str]) -> Arms:
    keys = {
        "model": f"reviewers.{reviewer}.model",
        "effort": f"reviewers.{reviewer}.effort",
        "prompt": f"prompts.{reviewer}",
    }
    arms: Arms = {CONTROL: {}}
    for text in texts:
        name, _, settings = text.partition(":")
        if not _NAME.fullmatch(name) or not settings or name in arms:
            raise SetupError(
                f"An arm looks like cheap:effort=medium, and needs a name of its own. `{CONTROL}` is taken."
            )
        pairs = _pairs(settings.split(","))
        if unknown := next((key for key in pairs if key not in keys), None):
            raise SetupError(f"An arm cannot set `{unknown}`.{did_you_mean(unknown, list(keys))}")
        arms[name] = {keys[key]: _checked(keys[key], value) for key, value in pairs.items()}
    return arms


def _pairs(texts: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        key, _, value = (piece.strip() for piece in text.partition("="))
        if not (key and value):
            raise SetupError(f"`{text}` is not KEY=VALUE.")
        if key in pairs:
            raise SetupError(f"`{key}` is given twice. Keep one.")
        pairs[key] = value
    return pairs


def _checked(key: str, given: str) -> str:
    value = stored_value(key, given)
    parse_overrides({key: value})
    return value
