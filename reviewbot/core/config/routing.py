"""Which providers may see a project's code, and so which model each role gets."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from reviewbot.core.config.overrides import Overrides
from reviewbot.core.config.review_config import CONFIG_PATH, ReviewConfig, ReviewerConfig
from reviewbot.core.errors import SetupError
from reviewbot.core.models.catalogue import DEFAULT_PROVIDER, Catalogue
from reviewbot.core.models.providers import ProviderConfig
from reviewbot.core.roles import COORDINATOR, FIRST_CHECK

_MODEL = "model"
_SMALL_MODEL = "small_model"
SMALL_AT_ANTHROPIC = "claude-haiku-5-5"
_COORDINATORS_MODEL = f"reviewers.{COORDINATOR}.model"


def default_for_role(preferred: str, named: str, catalogue: Catalogue) -> str:
    """A role's model at Anthropic. Elsewhere only the named model is known to be there, in the right region."""
    return preferred if catalogue[named].provider == DEFAULT_PROVIDER else named


def models_of(config: ReviewConfig) -> dict[str, str]:
    """The models that the settings name, by dotted key."""
    sections: dict[str, Mapping[str, ReviewerConfig]] = {
        "reviewers": config.reviewers,
        "extra_reviewers": config.extra_reviewers,
    }
    small = {_SMALL_MODEL: config.small_model} if config.small_model else {}
    return {_MODEL: config.model, **small} | {
        f"{section}.{name}.model": reviewer.model
        for section, reviewers in sections.items()
        for name, reviewer in reviewers.items()
        if reviewer.model
    }


@dataclass(frozen=True)
class Routing:
    project: str
    # The providers that the operator's file keeps the project to. None if it has no pin.
    pinned: frozenset[str] | None
    # The operator's settings for the project.
    defaults: ReviewConfig
    catalogue: Catalogue
    providers: Mapping[str, ProviderConfig]

    @property
    def pin_text(self) -> str:
        names = ", ".join(sorted(self.pinned or ())) or "no provider that all its rules share"
        return f"the operator's file pins {self.project} to {names}"

    def refusal(self, model: str) -> str | None:
        """Why the model may not see the project's code."""
        provider = self.catalogue[model].provider
        if self.pinned is None or provider in self.pinned:
            return None
        return f"{self.pin_text}, and {model} runs on {provider}"

    def chain(self, model: str) -> list[str]:
        """The model and its fallbacks, less those outside the pin."""
        return [name for name in self.catalogue.chain(model) if not self.refusal(name)]

    def main_model(self, overrides: Overrides) -> str:
        """The operator's choice. If the pin leaves none it is one that every call will refuse."""
        return self._first_allowed([overrides.model, self.defaults.model]) or self.defaults.model

    def apply(self, chosen: ReviewConfig, overrides: Overrides) -> tuple[ReviewConfig, list[str]]:
        """The settings in force, and notices. `chosen` has the repository's files laid over the defaults."""
        main = self.main_model(overrides)
        ours = models_of(self.defaults)
        overridden = models_of(overrides.over(self.defaults))
        named = [main, *(model for key, model in overridden.items() if key != _MODEL)]
        notices = []
        for key, model in models_of(chosen).items():
            if model != ours.get(key) and not self._is_named(model, named):
                notices.append(
                    f"`{key}` in a `{CONFIG_PATH}` was ignored: "
                    f"the operator has not sent this project's code to where `{model}` runs."
                )
                chosen = _with_model(chosen, key, ours.get(key))
        before_overrides = models_of(chosen)
        config = overrides.over(chosen)
        for key, model in models_of(config).items():
            if refusal := self.refusal(model):
                notices.append(f"`{key}` was not used: {refusal}.")
                instead = self._first_allowed([model, before_overrides.get(key), ours.get(key)])
                config = _with_model(config, key, instead or (main if key == _MODEL else None))
        return self._with_defaults(config, config.model if self.refusal(main) else main), notices

    def _with_defaults(self, config: ReviewConfig, lead: str) -> ReviewConfig:
        """The roles that have models of their own at Anthropic get the lead's model elsewhere."""
        named = models_of(config)
        if _SMALL_MODEL not in named:
            small = default_for_role(SMALL_AT_ANTHROPIC, config.model, self.catalogue)
            config = _with_model(config, _SMALL_MODEL, small)
        # A first check saves nothing without a small model, and whoever names a coordinator expects it to rule.
        needless = config.small_model == config.model or _COORDINATORS_MODEL in named
        if needless and f"reviewers.{FIRST_CHECK}.model" not in named:
            off = config.reviewer(FIRST_CHECK).model_copy(update={"enabled": False})
            config = config.model_copy(update={"reviewers": config.reviewers | {FIRST_CHECK: off}})
        if _COORDINATORS_MODEL not in named and self.catalogue[lead].provider != DEFAULT_PROVIDER:
            config = _with_model(config, _COORDINATORS_MODEL, lead)
        return config

    def place(self, model: str) -> str:
        """The model's provider, and its region where the name shows one."""
        provider = self.catalogue[model].provider
        return " ".join([provider, *self._regions(provider, [model])]).strip()

    def _first_allowed(self, models: Iterable[str | None]) -> str | None:
        return next((name for model in models if model for name in self.chain(model)), None)

    def _is_named(self, model: str, named: list[str]) -> bool:
        """Whether the operator has chosen the place where this model runs, by a model or by the pin."""
        if self.refusal(model):
            return False
        provider = self.catalogue[model].provider
        regions = set(self._regions(provider, named))
        return set(self._regions(provider, [model])) <= regions if regions else self.pinned is not None

    def _regions(self, provider: str, models: list[str]) -> Iterator[str]:
        """Of those on that provider. Only on Bedrock does a model's name say where it runs: `eu.`, or an ARN."""
        on_bedrock = provider in self.providers and self.providers[provider].kind == "bedrock"
        for name in models:
            model = self.catalogue[name]
            if model.provider == provider:
                yield (model.provider_name or name).partition(".")[0] if on_bedrock else ""


def default_judge(preferred: str, routings: Sequence[Routing], overrides: Overrides, option: str) -> str:
    """A judge where these projects' code already goes. `option` is how the user names another."""
    models = sorted({routing.main_model(overrides) for routing in routings})
    places = sorted({routings[0].place(model) for model in models})
    if len(places) > 1:
        raise SetupError(
            f"These projects are reviewed at different providers ({', '.join(places)}). "
            f"Name a judge that may read them all, with {option}."
        )
    return default_for_role(preferred, models[0], routings[0].catalogue)


def _with_model(config: ReviewConfig, key: str, model: str | None) -> ReviewConfig:
    if key in (_MODEL, _SMALL_MODEL):
        return config.model_copy(update={key: model})
    section, name, _ = key.split(".")
    reviewer = config.reviewer(name).model_copy(update={_MODEL: model})
    return config.model_copy(update={section: getattr(config, section) | {name: reviewer}})
