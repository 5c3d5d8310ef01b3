"""Settings that an operator changes for the whole fleet while it runs. They outrank every other source."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from reviewbot.core.config.policy import Dollars
from reviewbot.core.config.review_config import ModelName, ReviewConfig, ReviewerConfig, Role, Section
from reviewbot.core.config.toml import explain
from reviewbot.core.errors import SetupError
from reviewbot.core.models.catalogue import DEFAULT_PROVIDER, Catalogue
from reviewbot.core.review_state import Depth


class Switch(Section):
    enabled: bool = True


class Overrides(Section):
    model: ModelName | None = None
    small_model: ModelName | None = None
    depth: Depth | None = None
    reviewers: dict[Role, ReviewerConfig] = {}
    models: dict[ModelName, Switch] = {}
    # A reviewer's brief, or the coordinator's rules, in place of ours.
    prompts: dict[Role, str] = {}
    context: bool | None = None
    day_budget_usd: Dollars | None = None
    month_budget_usd: Dollars | None = None
    merge_request_budget_usd: Dollars | None = None

    def over(self, config: ReviewConfig) -> ReviewConfig:
        stated = self.model_dump(include=set(ReviewConfig.model_fields), exclude_unset=True)
        return config.overlaid(ReviewConfig.model_validate(stated))

    def allows(self, model: str) -> bool:
        prefix = f"{DEFAULT_PROVIDER}/"
        bare = model.removeprefix(prefix)
        return all(self.models.get(name, Switch()).enabled for name in (bare, prefix + bare))

    def require_judge(self, model: str, option: str) -> None:
        """A judge is not swapped in the middle of its work, as a reviewer's model is."""
        if not self.allows(model):
            raise SetupError(f"{model} is turned off by `reviewbot config set`. Name another with {option}.")

    def usable(self, model: str, catalogue: Catalogue) -> str:
        """The model, or the first of its fallbacks that is not turned off."""
        return next(filter(self.allows, catalogue.chain(model)), model)


def parse_overrides(values: Mapping[str, str]) -> Overrides:
    """From dotted keys, such as `reviewers.security.effort`."""
    tree: dict[str, Any] = {}
    for key, value in values.items():
        section, _, rest = key.partition(".")
        # A model's name can hold dots.
        name, _, leaf = rest.rpartition(".")
        if section == "prompts" and rest:
            tree.setdefault(section, {})[rest] = value
        elif name:
            tree.setdefault(section, {}).setdefault(name, {})[leaf] = value
        elif rest or section in ("reviewers", "models", "prompts"):
            raise SetupError(
                f"`{key}` is not a setting. Keys look like `reviewers.security.effort` or `models.NAME.enabled`."
            )
        else:
            tree[section] = value
    try:
        return Overrides.model_validate(tree)
    except ValidationError as error:
        raise SetupError(explain(error.errors()[0], Overrides)) from None
