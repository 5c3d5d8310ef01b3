"""`reviewbot config show`, `set`, `unset` and `history`."""

import re

from reviewbot.cli.operator import operator_name
from reviewbot.cli.shared_options import Listing
from reviewbot.cli.stored_rows import fields_of, local_time
from reviewbot.cli.terminal import console, plain, print_json, table
from reviewbot.core.config.review_config import names_a_model
from reviewbot.core.config.toml import did_you_mean
from reviewbot.core.errors import SetupError
from reviewbot.core.models.catalogue import Catalogue
from reviewbot.insights.comparison import shown_setting
from reviewbot.jobs.configuration.precedence import locked_keys, settings_in_force
from reviewbot.jobs.configuration.settings_files import stored_value
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.setup.model_checks import models_in_use
from reviewbot.store import setting_changes


def print_settings(project: str | None, format: Listing) -> None:
    services = Services(load_settings())
    found = settings_in_force(services, project)
    locked = locked_keys(services, project, found)
    if format == Listing.JSON:
        print_json(
            {
                key: {"value": value, "source": source} | ({"locked": True} if key in locked else {})
                for key, (value, source) in found.items()
            }
        )
        return
    grid = table("Key", "Value", "From")
    for key, (value, source) in found.items():
        shown = str(value).lower() if isinstance(value, bool | None) else shown_setting(key, str(value))
        grid.add_row(plain(key), plain(shown), plain(f"{source}; locked" if key in locked else source))
    console().print(
        grid,
        "A repository's .reviewbot.toml can change a review's settings, "
        "unless the operator's file locks them or they are from `config set`.",
    )


def set_override(key: str, given: str) -> None:
    services = Services(load_settings())
    catalogue = services.settings.catalogue
    key = _with_stored_model_name(key, catalogue)
    value = stored_value(key, given)
    setting_changes.override(services.db, key, value, operator_name())
    print(
        f"{key} is now {shown_setting(key, value)} for the whole fleet. `reviewbot config unset {key}` takes that back."
    )
    overrides = setting_changes.overrides(services.db)
    model = value if names_a_model(key) else _switched_model(key)
    if model and catalogue[model].price is None:
        print(f"{model} is not a known model. Check the name, or add it to REVIEWBOT_MODELS.")
    if not model or overrides.allows(model):
        return
    in_use = models_in_use(services, overrides)
    if catalogue.name(model) in in_use:
        instead = overrides.usable(model, catalogue)
        print(f"{model} is off, so its work {'waits' if instead == model else f'goes to {instead}'}.")
    else:
        print(f"Your settings do not use {model}. They use {', '.join(in_use)}.")


def unset_override(key: str) -> None:
    services = Services(load_settings())
    db = services.db
    current = setting_changes.overridden(db)
    if key not in current:
        key = _with_stored_model_name(key, services.settings.catalogue)
    if key not in current:
        raise SetupError(
            f"`{key}` is not overridden.{did_you_mean(key, list(current))} `reviewbot config show` says what is."
        )
    setting_changes.override(db, key, None, operator_name())
    print(f"{key} is no longer overridden.")


def _switched_model(key: str) -> str | None:
    found = re.fullmatch(r"models\.(.+)\.enabled", key)
    return found[1] if found else None


def _with_stored_model_name(key: str, catalogue: Catalogue) -> str:
    """So that one model has one switch, however its name is spelt."""
    model = _switched_model(key)
    return f"models.{catalogue.name(model)}.enabled" if model else key


def print_history(format: Listing) -> None:
    changes = setting_changes.history(Services(load_settings()).db)
    if format == Listing.JSON:
        print_json([fields_of(change) for change in changes])
        return
    grid = table("When", "Who", "Key", "Value")
    for change in changes:
        shown = "(unset)" if change.value is None else shown_setting(change.key, change.value)
        cells = (change.changed_by, change.key, shown)
        grid.add_row(local_time(change.changed_at), *map(plain, cells))
    console().print(grid if changes else "Nothing has been changed with `reviewbot config set`.")
