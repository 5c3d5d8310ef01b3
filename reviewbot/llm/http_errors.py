"""What an HTTP error means for the caller, where that is the same in every wire format."""

from collections.abc import Mapping
from dataclasses import dataclass

from reviewbot.llm.reply import Fault

# LiteLLM serves several formats, and these errors of its can be told from others only by their words.
GATEWAY_NO_MONEY = ("budget_exceeded", "budget has been exceeded", "exceededbudget", "crossed budget")
GATEWAY_UNKNOWN_MODEL = ("invalid model name",)
# Servers word this alike in every format that they speak, and few give it a code.
OVERFLOW_WORDS = (
    # Anthropic and Bedrock
    "prompt is too long",
    "input is too long",
    "exceed context limit",
    # OpenAI, Azure, OpenRouter and vLLM
    "maximum context length",
    "exceeds the context window",
    "input tokens exceed the configured limit",
    # Ollama
    "longer than the context length",
    "exceeds the context length",
    # llama.cpp
    "exceeds the available context size",
    # LiteLLM
    "contextwindowexceedederror",
)


@dataclass(frozen=True)
class Advice:
    """What the operator of one provider should set."""

    # A sentence or two, with `{model}` in them.
    credentials: str
    # What decides, beside its name, whether a model is found.
    location: str
    url_setting: str


def out_of_money(said: str) -> tuple[Fault, str]:
    return Fault.SETUP, f"The model's account is out of credit or at its spend limit. Raise it. {said}"


def unknown_model(model: str, advice: Advice) -> tuple[Fault, str]:
    return Fault.UNAVAILABLE, f"the API does not know {model}; check its name and {advice.location}"


def rejected(status: int, said: str) -> tuple[Fault, str]:
    return Fault.REJECTED, f"the API rejected the request ({status}): {said}"


def fault_of_status(
    status: int, headers: Mapping[str, str], said: str, model: str, advice: Advice, *, passing: bool = False
) -> tuple[Fault, str] | None:
    """None if the status alone does not tell. `passing` marks an error that this provider says will pass."""
    should_retry = headers.get("x-should-retry")
    if status == 402:
        return out_of_money(said)
    if passing or should_retry == "true" or status in (408, 409, 429) or status >= 500:
        fault = Fault.UNAVAILABLE if should_retry == "false" else Fault.PROVIDER
        return fault, f"the provider answered {status}"
    if status in (401, 403):
        # A 403 has many causes, which only its words tell apart. Those of a 401 may quote part of the key.
        reason = f" It said: {said}" if status == 403 and said else ""
        remedy = advice.credentials.replace("{model}", model)
        return Fault.SETUP, f"The model's API refused the key ({status}). {remedy}{reason}"
    if status < 400:
        return (
            Fault.SETUP,
            f"The model's API redirects ({status}). Set {advice.url_setting} to its final address.",
        )
    return unknown_model(model, advice) if status == 404 else None
