"""Joins the `.reviewbot.toml` files of the root and of folders into the settings of one job."""

from collections.abc import Collection, Mapping
from typing import Any

from reviewbot.core import limits
from reviewbot.core.config.locks import OperatorConfig
from reviewbot.core.config.review_config import (
    CONFIG_PATH,
    PathInstructions,
    ReviewConfig,
)
from reviewbot.core.files.globs import patterns_in
from reviewbot.core.findings.finding import RANK
from reviewbot.core.models.entry import EFFORTS, Effort
from reviewbot.core.reviewers import ROLES, default_effort

# These add to what the folders above say. Every other setting is one for the whole job.
_BY_PATH = {"exclude", "sensitive", "instructions", "path_instructions", "extra_reviewers"}


def job_config(
    defaults: OperatorConfig, files: Mapping[str, ReviewConfig], changed: Collection[str]
) -> tuple[ReviewConfig, list[str]]:
    """The settings, and notices. `files` is by folder, with its closing slash; the root is ""."""
    root, ignored = defaults.with_repository(files.get("", ReviewConfig()))
    notices = _locked_notices("", ignored)
    folders = sorted(filter(None, files), key=lambda folder: (folder.count("/"), folder))
    if not folders:
        return root, notices

    config = root
    for folder in folders:
        own, ignored = _unlocked(defaults, files[folder])
        notices += _locked_notices(folder, ignored)
        config = _with_path_settings(config, folder, own, notices)

    def settings_under(chain: Collection[str]) -> ReviewConfig:
        settings = root
        for folder in chain:
            settings = settings.overlaid(_job_settings(files[folder]))
        return defaults.with_repository(settings)[0]

    chains = {tuple(folder for folder in folders if path.startswith(folder)) for path in changed} or {()}
    shared = [folder for folder in folders if all(folder in chain for chain in chains)]
    wanted = {chain: settings_under(chain) for chain in sorted(chains)}
    config = config.model_copy(update=_strictest(list(wanted.values()), settings_under(shared)))
    for chain, settings in wanted.items():
        for folder in chain:
            stated = _job_settings(files[folder]).model_dump(exclude_unset=True)
            lost = [key for key in stated if _stated(settings, key, stated) != _stated(config, key, stated)]
            if lost and folder not in shared:
                notices.append(
                    f"`{folder}{CONFIG_PATH}` sets {_listed(lost)} for a whole review, "
                    f"which was not used as set, because files outside `{folder}` changed too."
                )
    return config.within(defaults), list(dict.fromkeys(notices))


def _unlocked(defaults: OperatorConfig, own: ReviewConfig) -> tuple[ReviewConfig, list[str]]:
    """A folder's file less its locked path settings, and each of its keys that a lock overrules."""
    allowed, ignored = defaults.with_repository(own)
    blank = ReviewConfig()
    update = {key: getattr(blank, key) for key in _BY_PATH if defaults.locks(key)}
    extras = {name: extra for name, extra in own.extra_reviewers.items() if name in allowed.extra_reviewers}
    for name, extra in extras.items():
        extras[name] = allowed.extra_reviewers[name].model_copy(update=extra.model_dump(include={"paths"}))
    return own.model_copy(update={"extra_reviewers": extras} | update), ignored


def _with_path_settings(
    config: ReviewConfig, folder: str, own: ReviewConfig, notices: list[str]
) -> ReviewConfig:
    entries = [PathInstructions(paths=["**"], instructions=own.instructions)] if own.instructions else []
    instructions = [
        entry.model_copy(update={"paths": patterns_in(folder, entry.paths)})
        for entry in (*entries, *own.path_instructions)
    ]
    # A "!" pattern could take back what a folder above calls sensitive.
    sensitive = [pattern for pattern in own.sensitive if not (config.sensitive and pattern.startswith("!"))]
    extras = dict(config.extra_reviewers)
    for name, extra in own.extra_reviewers.items():
        ignored = f"`extra_reviewers.{name}` in `{folder}{CONFIG_PATH}` was ignored"
        if name in extras:
            notices.append(f"{ignored}: another reviewer has that name.")
        elif len(extras) == limits.EXTRA_REVIEWERS:
            notices.append(f"{ignored}: a review has at most {limits.EXTRA_REVIEWERS} of them.")
        else:
            moved = {"paths": patterns_in(folder, extra.paths), "prompt": folder + extra.prompt}
            extras[name] = extra.model_copy(update=moved)
    return config.model_copy(
        update={
            "exclude": [*config.exclude, *patterns_in(folder, own.exclude)],
            "sensitive": [*config.sensitive, *patterns_in(folder, sensitive)],
            "path_instructions": [*config.path_instructions, *instructions],
            "extra_reviewers": extras,
        }
    )


def _job_settings(own: ReviewConfig) -> ReviewConfig:
    return ReviewConfig.model_validate(own.model_dump(exclude_unset=True, exclude=_BY_PATH))


def _strictest(wanted: list[ReviewConfig], shared: ReviewConfig) -> dict[str, Any]:
    """Where the files disagree and no value is the stricter, the folder above them all decides."""

    def agreed(key: str, tables: list[Any], otherwise: Any) -> Any:
        values = {getattr(table, key) for table in tables}
        return values.pop() if len(values) == 1 else getattr(otherwise, key)

    reviewers = {}
    for name in ROLES:
        tables = [config.reviewer(name) for config in wanted]
        update = {
            "model": agreed("model", tables, shared.reviewer(name)),
            "effort": _highest([table.effort for table in tables], default_effort(name)),
            "enabled": any(table.enabled for table in tables),
        }
        reviewers[name] = shared.reviewer(name).model_copy(update=update)
    return {
        "model": agreed("model", wanted, shared),
        "small_model": agreed("small_model", wanted, shared),
        "depth": "thorough" if any(config.depth == "thorough" for config in wanted) else "standard",
        "language": agreed("language", wanted, shared),
        "reviewers": reviewers,
        "context": any(config.context for config in wanted),
        "min_severity": max((config.min_severity for config in wanted), key=RANK.__getitem__),
        "max_suggestions": max(config.max_suggestions for config in wanted),
        "job_budget_usd": max(config.job_budget_usd for config in wanted),
    }


def _highest(efforts: list[Effort | None], default: Effort) -> Effort | None:
    return max(efforts, key=lambda effort: (EFFORTS.index(effort or default), bool(effort)))


def _stated(config: ReviewConfig, key: str, stated: dict[str, Any]) -> Any:
    """The values that `config` has for what a file states under `key`."""
    if key != "reviewers":
        return getattr(config, key)
    return [config.reviewer(name).model_dump(include=set(table)) for name, table in stated[key].items()]


def _locked_notices(folder: str, keys: list[str]) -> list[str]:
    notice = (
        f"The operator has locked {_listed(keys)}, so what `{folder}{CONFIG_PATH}` sets there was ignored."
    )
    return [notice] if keys else []


def _listed(keys: list[str]) -> str:
    return ", ".join(f"`{key}`" for key in keys)
