"""Who serves each model, and what it costs and accepts."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from reviewbot.core.models import ids
from reviewbot.core.models.entry import DEFAULT_PROVIDER, Effort, Model
from reviewbot.core.models.known import KNOWN_MODELS
from reviewbot.core.models.price import RATES, Price, Usage

if TYPE_CHECKING:
    from reviewbot.core.models.providers import ProviderConfig

__all__ = [
    "CHARS_PER_TOKEN",
    "DEFAULT_PROVIDER",
    "DENSEST_CHARS_PER_TOKEN",
    "KNOWN_MODELS",
    "Catalogue",
    "Effort",
    "Model",
    "Price",
    "Usage",
]

CHARS_PER_TOKEN = 2.5
DENSEST_CHARS_PER_TOKEN = 1.7
_BUILT_IN_PROVIDERS = ("anthropic", "bedrock", "vertex", "foundry", "openai", "azure")
_REGIONAL_FACTOR = 1.1


class Catalogue:
    """The known models, with the operator's additions and corrections."""

    def __init__(
        self, changes: Mapping[str, Model], providers: "Mapping[str, ProviderConfig] | None" = None
    ) -> None:
        self._providers = providers or {}
        self._kinds = {name: name for name in _BUILT_IN_PROVIDERS}
        self._kinds |= {name: config.kind for name, config in self._providers.items()}
        self._changes = {self.name(name): change for name, change in changes.items()}
        self._entries: dict[str, Model] = {}

    def __getitem__(self, name: str) -> Model:
        if name not in self._entries:
            entry = self._entry(self.name(name))
            if entry.price and entry.regional and not self._is_price_stated(name, entry.provider):
                entry = entry.model_copy(update={"price": entry.price.times(_REGIONAL_FACTOR)})
            self._entries[name] = entry
        return self._entries[name]

    def name(self, name: str) -> str:
        """The one spelling under which a model is stored and compared. Anthropic's have no prefix."""
        provider, model = self._split(name)
        return model if self._split(model) == (provider, model) else f"{provider}/{model}"

    def chain(self, name: str) -> list[str]:
        """The model and its fallbacks, in order."""
        names = [self.name(name)]
        while (fallback := self[names[-1]].fallback) and fallback not in names:
            names.append(fallback)
        return names

    def budget_price(self, name: str) -> Price:
        """What a call counts against budgets. With no known price, that is the dearest one."""
        if price := self[name].price:
            return price
        prices = [model.price for model in (*KNOWN_MODELS.values(), *self._changes.values()) if model.price]
        prices += [config.price for config in self._providers.values() if config.price]
        return Price(**{rate: max(getattr(price, rate) for price in prices) for rate in RATES})

    def knows_window(self, name: str) -> bool:
        """False if the entry's window is only what is usual for its kind of provider."""
        name = self.name(name)
        config = self._providers.get(self._provider(name))
        stated = "context_tokens" in self._change(name).model_fields_set
        return bool(stated or (config and config.context_tokens) or self._identified(name))

    def check_fallbacks(self) -> None:
        """Raises ValueError for a fallback that would go to Anthropic only because it names no provider."""
        for name, change in self._changes.items():
            provider = self._provider(name)
            fallback = change.fallback
            if not fallback or provider == DEFAULT_PROVIDER:
                continue
            if "/" not in fallback and "provider" not in self._change(fallback).model_fields_set:
                raise ValueError(
                    f"the fallback of {name} names no provider. Write {provider}/{fallback}, "
                    f"or {DEFAULT_PROVIDER}/{fallback} to send the code to Anthropic"
                )

    def _provider(self, name: str) -> str:
        change = self._change(name)
        return change.provider if "provider" in change.model_fields_set else self._split(name)[0]

    def _split(self, name: str) -> tuple[str, str]:
        provider, slash, model = name.partition("/")
        return (provider, model) if slash else (DEFAULT_PROVIDER, name)

    def _id(self, name: str) -> str:
        """The name at its provider. An entry that states its `provider` may have a slash of its own."""
        prefix, model = self._split(name)
        return model if prefix in self._kinds else name

    def _change(self, name: str) -> Model:
        return self._changes.get(name) or self._changes.get(ids.undated(name)) or Model()

    def _is_price_stated(self, name: str, provider: str) -> bool:
        config = self._providers.get(provider)
        return bool(self._change(self.name(name)).price or (config and config.price))

    def _entry(self, name: str, derived: tuple[str, ...] = ()) -> Model:
        """Before the regional premium. `derived` holds the entries that have this one as their base."""
        change = self._change(name)
        provider = self._provider(name)
        kind = self._kinds.get(provider, DEFAULT_PROVIDER)
        entry = self._identified(name, derived) or ids.unknown(kind)
        makers_name = self._id(change.base or name)
        entry = ids.served_by(kind, makers_name, entry)
        update = _set_by_provider(self._providers.get(provider))
        if ids.costs_the_same_in_every_region(makers_name):
            update["regional"] = False
        update |= {field: getattr(change, field) for field in change.model_fields_set}
        update |= {"provider": provider, "provider_name": change.provider_name or self._id(name)}
        if change.fallback:
            update["fallback"] = self.name(change.fallback)
        return entry.model_copy(update=update)

    def _identified(self, name: str, derived: tuple[str, ...] = ()) -> Model | None:
        """The model that the entry's base or its id shows. Its fallback never leaves the entry's provider."""
        if (base := self._change(name).base) and name not in derived:
            inherited = self._base(self.name(base), (*derived, name))
            return inherited and inherited.model_copy(update={"fallback": None})
        provider = self._provider(name)
        config = self._providers.get(provider)
        kind = self._kinds.get(provider, DEFAULT_PROVIDER)
        model = ids.recognise(kind, self._id(name), config.base_url if config else None)
        if model and model.fallback:
            return model.model_copy(update={"fallback": self.name(f"{provider}/{model.fallback}")})
        return model

    def _base(self, name: str, derived: tuple[str, ...]) -> Model | None:
        if (name in self._changes and name not in derived) or self._identified(name, derived):
            return self._entry(name, derived)
        # Nothing is sent to a base, so a bare name may also be that of one of OpenAI's models.
        return ids.recognise("openai", name)


def _set_by_provider(config: "ProviderConfig | None") -> dict[str, object]:
    if config is None:
        return {}
    update: dict[str, object] = {}
    if config.price:
        update["price"] = config.price
    if config.context_tokens:
        update["context_tokens"] = config.context_tokens
    if ids.is_regional(config.kind, config.region, config.base_url):
        update["regional"] = True
    return update
