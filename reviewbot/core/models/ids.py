"""Which model an id stands for at each kind of provider, and what that model can do there."""

import re
from urllib.parse import urlsplit

from reviewbot.core.models.entry import Model
from reviewbot.core.models.known import KNOWN_MODELS
from reviewbot.core.models.price_list import listed, seller_at

COMPATIBLE = "openai-compatible"
_DATE = re.compile(r"([-@]\d{8}|-\d{4}-\d\d-\d\d)$")
_BEDROCK_ID = re.compile(r"(?P<profile>[a-z-]+\.)?anthropic\.(?P<model>claude-[a-z0-9-]+?)(-v\d+(:\d+)?)?")
_CLAUDE_VERSION = re.compile(r"-(\d)(?:-(\d))?(?!\d)")
_GPT_VERSION = re.compile(r"gpt-(\d)(?:\.(\d+))?(?!\d)")
# The clouds know these by a dated id alone.
_RELEASE_DATES = {"claude-haiku-4-5": "20251001"}
_PER_MESSAGE_EFFORT_ON_BEDROCK = {"claude-opus-5-5"}
# The other Claude models before version 5 cache from 1,024 tokens.
_CACHE_MIN_TOKENS = {
    "claude-opus-4-5": 4096,
    "claude-opus-4-6": 4096,
    "claude-opus-4-7": 2048,
    "claude-3-5-haiku": 2048,
}
_OLDER_CLAUDE_OUTPUT_TOKENS = 32_000
_GPT_OUTPUT_TOKENS = 128_000
_OLDER_GPT_OUTPUT_TOKENS = 16_384


def undated(name: str) -> str:
    return _DATE.sub("", name)


def recognise(kind: str, name: str, url: str | None = None) -> Model | None:
    """The model that the id shows, at its global price. Its fallback is an id at the same provider."""
    if kind == "anthropic":
        return _claude(name)
    if kind == "bedrock":
        return _on_bedrock(name)
    if kind == "vertex":
        return _on_vertex(name)
    if kind == "foundry":
        # No other deployment is known to exist, so there is none to fall back on.
        model = _claude(name)
        return model and model.model_copy(update={"fallback": None})
    if kind in ("openai", "azure"):
        return _gpt(name)
    seller = url and seller_at(url)
    model = listed(seller, name) if seller else None
    return model and model.model_copy(update=_abilities(unknown(kind)))


def unknown(kind: str) -> Model:
    """What is safe to ask of a model of which only the provider is known."""
    if kind in ("openai", "azure", COMPATIBLE):
        return Model(
            takes_effort=kind != COMPATIBLE,
            highest_effort="high",
            cache_breakpoints=False,
            prewarm=False,
            cache_min_tokens=1024,
            context_tokens=128_000,
            max_output_tokens=_OLDER_GPT_OUTPUT_TOKENS,
        )
    return Model()


def served_by(kind: str, name: str, model: Model) -> Model:
    """The model less what this kind of provider cannot do. `name` is its maker's."""
    lacking = []
    if kind == "bedrock" and _claude_name(name) not in _PER_MESSAGE_EFFORT_ON_BEDROCK:
        lacking = ["per_message_effort"]
    if kind in ("azure", COMPATIBLE):
        lacking = ["per_message_effort", "prewarm"]
    return model.model_copy(update=dict.fromkeys(lacking, False))


def is_regional(kind: str, region: str | None, url: str | None) -> bool:
    """Whether all of a provider's models run in one region. On Bedrock each id says so."""
    if kind == "vertex":
        return region not in (None, "global")
    return kind == "openai" and (urlsplit(url or "").hostname or "").endswith(".api.openai.com")


def costs_the_same_in_every_region(name: str) -> bool:
    """The clouds' premium began with Claude 4.5."""
    version = _claude_version(_claude_name(name))
    return version is not None and version < (4, 5)


def _claude_version(name: str) -> tuple[int, int] | None:
    numbers = _CLAUDE_VERSION.search(undated(name)) if name.startswith("claude-") else None
    return (int(numbers[1]), int(numbers[2] or 0)) if numbers else None


def _abilities(model: Model) -> dict[str, object]:
    return model.model_dump(exclude_unset=True, exclude={"context_tokens"})


def _claude_name(name: str) -> str:
    on_bedrock = _BEDROCK_ID.fullmatch(name)
    return undated(on_bedrock["model"] if on_bedrock else name)


def _claude(name: str) -> Model | None:
    if known := KNOWN_MODELS.get(undated(name)):
        return known
    model = listed("anthropic", undated(name)) if name.startswith("claude-") else None
    version = _claude_version(name)
    if model is None or version is None:
        return model
    update: dict[str, object] = {}
    if version < (5, 0):
        update["cache_min_tokens"] = _CACHE_MIN_TOKENS.get(undated(name), 1024)
    if version < (4, 7):
        # These refuse `xhigh`.
        update["highest_effort"] = "high"
    if version < (4, 6):
        update["takes_effort"] = name.startswith("claude-opus-4-5")
        update["max_output_tokens"] = _OLDER_CLAUDE_OUTPUT_TOKENS
    return model.model_copy(update=update)


def _on_bedrock(name: str) -> Model | None:
    parts = _BEDROCK_ID.fullmatch(name)
    if not parts or not (model := _claude(parts["model"])):
        return None
    profile = parts["profile"] or ""
    fallback = model.fallback
    if profile and fallback in _RELEASE_DATES:
        fallback = f"{fallback}-{_RELEASE_DATES[fallback]}-v1:0"
    update = {"regional": profile != "global.", "fallback": fallback and f"{profile}anthropic.{fallback}"}
    return model.model_copy(update=update)


def _on_vertex(name: str) -> Model | None:
    model = _claude(name)
    if model and model.fallback in _RELEASE_DATES:
        return model.model_copy(update={"fallback": f"{model.fallback}@{_RELEASE_DATES[model.fallback]}"})
    return model


def _gpt(name: str) -> Model | None:
    model = listed("openai", name) or listed("openai", undated(name))
    if model is None:
        return None
    numbers = _GPT_VERSION.match(name)
    version = (int(numbers[1]), int(numbers[2] or 0)) if numbers else None
    older = unknown("openai")
    window = model.context_tokens if "context_tokens" in model.model_fields_set else older.context_tokens
    update: dict[str, object] = {"price": model.price, "context_tokens": window}
    if version:
        update["takes_effort"] = version >= (5, 0)
    if version and version >= (5, 0) and window > 2 * _GPT_OUTPUT_TOKENS:
        # The part of the window that is kept for output cannot hold input.
        update |= {"context_tokens": window - _GPT_OUTPUT_TOKENS, "max_output_tokens": _GPT_OUTPUT_TOKENS}
    if version and version >= (5, 6):
        update |= {"cache_breakpoints": True, "prewarm": True, "highest_effort": "max"}
        update["per_message_effort"] = version >= (6, 0)
    return older.model_copy(update=update)
