"""What an HTTP error means for the caller: one from the Messages API, or from a cloud or gateway before it."""

import anthropic

from reviewbot.llm import http_errors
from reviewbot.llm.http_errors import Advice
from reviewbot.llm.reply import Fault

# Errors that share a status with others, and can be told apart only by their words.
_NO_MONEY = (
    "spend_limit",
    "usage limits",
    "credit balance",
    *http_errors.GATEWAY_NO_MONEY,
)
_UNKNOWN_MODEL = (
    *http_errors.GATEWAY_UNKNOWN_MODEL,
    # Bedrock
    "model identifier is invalid",
    # Vertex
    "not servable in region",
    # Foundry
    "unknown_model",
)
_OVERFLOW = (*http_errors.OVERFLOW_WORDS, "exceed_context_size_error")
_REFUSED_BETA = ("anthropic-beta", "anthropic_beta", "invalid beta flag")
_NEEDS_PROFILE = "on-demand throughput"
# Bedrock gives 424 when the model fails, and a 400 with this name when a quota is used up for now.
_MODEL_FAILED = 424
_AWS_QUOTA = "ServiceQuotaExceededException"


def fault_of(error: anthropic.APIStatusError, model: str, advice: Advice) -> tuple[Fault, str]:
    status = error.status_code
    headers = error.response.headers
    text = str(error.body).lower()
    said = message_in(error.body)
    if _has(text, _NO_MONEY):
        return http_errors.out_of_money(said)
    passing = status == _MODEL_FAILED or headers.get("x-amzn-errortype", "").startswith(_AWS_QUOTA)
    if fault := http_errors.fault_of_status(status, headers, said, model, advice, passing=passing):
        return fault
    if _has(text, _UNKNOWN_MODEL):
        return http_errors.unknown_model(model, advice)
    if _NEEDS_PROFILE in text:
        return Fault.SETUP, (
            f"Bedrock serves {model} only through an inference profile. "
            "Put `global.`, `us.` or `eu.` before `anthropic.` in the model's name, or give a profile's ARN."
        )
    if _has(text, _OVERFLOW):
        return Fault.OVERFLOW, f"the API rejected the request ({status}): {said}"
    if _has(text, _REFUSED_BETA) or ("messages." in text and _has(text, ("output_config", "role"))):
        return Fault.NO_PER_MESSAGE_EFFORT, said
    return http_errors.rejected(status, said)


def fault_in_stream(error: anthropic.APIStatusError) -> tuple[Fault, str]:
    """Bedrock may find a request invalid only after it has answered 200."""
    if _has(str(error.body).lower(), _OVERFLOW):
        return Fault.OVERFLOW, f"the API rejected the request: {message_in(error.body)}"
    if str(error.type) != "validationException":
        return Fault.PROVIDER, f"the stream failed with {error.type}"
    return Fault.REJECTED, f"the API rejected the request: {message_in(error.body)}"


def message_in(body: object) -> str:
    """Anthropic, Azure and gateways nest it, AWS does not, and Google may put it in a list."""
    match body:
        case [inner, *_] | {"error": inner} | {"message": inner} | {"Message": inner} | {"detail": inner}:
            return message_in(inner)
        case str():
            return body
        case _:
            return ""


def _has(text: str, signs: tuple[str, ...]) -> bool:
    return any(sign in text for sign in signs)
