"""An evaluation's folder: its settings, its own ledger, and a score for each case."""

import hashlib
from fnmatch import fnmatchcase
from pathlib import Path

from reviewbot.core.config.overrides import parse_overrides
from reviewbot.core.config.review_config import ReviewConfig, names_a_model
from reviewbot.core.config.routing import models_of
from reviewbot.core.config.toml import parse_toml
from reviewbot.core.errors import SetupError
from reviewbot.insights.evaluation.cases import Case
from reviewbot.insights.evaluation.scoring import Score
from reviewbot.insights.records import find_record, write_record
from reviewbot.insights.service_ledger import existing_database
from reviewbot.resources import root
from reviewbot.settings import Settings
from reviewbot.store import setting_changes
from reviewbot.store.database import open_database


def settings_for(out: Path, settings: Settings, file: Path | None) -> Settings:
    """A run has a database of its own, so that its reviews are not the service's, and keeps to one set of settings."""
    try:
        tried = parse_toml(str(file), file.read_bytes() if file else b"", ReviewConfig)
        models = _fleet_models(settings, tried)
        config = parse_overrides(models).over(settings.overlaid(tried))
        prompts = b"".join(path.read_bytes() for path in sorted((root() / "prompts").rglob("*.md")))
        described = (
            f"{config.model_dump_json(indent=2)}\nprompts {hashlib.sha256(prompts).hexdigest()[:12]}\n"
        )
        switches = parse_overrides(models).models
        described += "".join(f"{name} is off\n" for name in sorted(switches) if not switches[name].enabled)
        (out / "cases").mkdir(parents=True, exist_ok=True)
        record = out / "settings.txt"
        if (
            any(out.glob("cases/*.json"))
            and record.exists()
            and record.read_text(encoding="utf-8") != described
        ):
            raise SetupError(
                f"{out} holds a run with other settings or prompts. Give this one another --out."
            )
        record.write_text(described, encoding="utf-8")
    except OSError as error:
        raise SetupError(f"{error.filename} cannot be used: {error.strerror}.") from None
    settings = settings.model_copy(update={**dict(config), "database_url": None, "data_dir": out.resolve()})
    _override(settings, models)
    return settings


def _overridden(settings: Settings) -> dict[str, str]:
    db = existing_database(settings)
    return dict(setting_changes.overridden(db)) if db else {}


def _fleet_models(settings: Settings, tried: ReviewConfig) -> dict[str, str]:
    """Models and their switches from `reviewbot config set`, by dotted key, less those that `tried` replaces."""
    replaced = set(models_of(tried))
    if "model" not in tried.model_fields_set:
        replaced.remove("model")
    return {
        key: model
        for key, model in _overridden(settings).items()
        if names_a_model(key) or fnmatchcase(key, "models.*.enabled")
        if key not in replaced
    }


def _override(settings: Settings, models: dict[str, str]) -> None:
    """In the run's own database, so that they outrank the projects' rules as they do in the fleet."""
    earlier = _overridden(settings)
    if earlier != models:
        db = open_database(settings.database)
        for key in earlier | models:
            setting_changes.override(db, key, models.get(key), "eval")


def read_scores(out: Path) -> list[Score]:
    if not (out / "cases").is_dir():
        raise SetupError(f"{out} is not the folder of a run.")
    paths = sorted((out / "cases").glob("*.json"))
    remedy = "Delete it, and that case is scored again."
    return [score for path in paths if (score := find_record(path, Score, remedy))]


def write_score(out: Path, score: Score) -> None:
    write_record(out / "cases" / f"{score.case}.json", score)


def unscored(out: Path, cases: list[Case]) -> list[Case]:
    scored = {score.case for score in read_scores(out)}
    return [case for case in cases if case.id not in scored]


def scores_of(out: Path, cases: list[Case]) -> list[Score]:
    scores = {score.case: score for score in read_scores(out)}
    return [scores[case.id] for case in cases if case.id in scores]
