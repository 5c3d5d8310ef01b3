"""Tells from a server's count of tokens that it did not read the whole prompt, whatever its tokeniser.

A tokeniser first splits text into words, numbers, runs of punctuation and runs of space, and makes at least
one token of each. So their number is a lower bound that follows the text, as no ratio of characters does.
"""

import hashlib
import json
import re
from dataclasses import replace
from functools import lru_cache

from reviewbot.core.models.catalogue import CHARS_PER_TOKEN, Model
from reviewbot.core.prompting.window import size
from reviewbot.llm.provider import Caching, Request
from reviewbot.llm.reply import Fault, Reply
from reviewbot.llm.turns import Text, ToolResult, Turn

# Each is as long as the most generous tokenisers allow: a word takes the sign or the space before it.
_PIECE = re.compile(r"(?:[^\w\n]|_)?[^\W\d_]+(?:'[a-z]{1,2})?| ?\d{1,3}| ?(?:[^\s\w]|_)+\n*|\s+")
# For tokenisers that split otherwise, and for gateways that choose between servers with different templates.
_MARGIN = 0.9
_COUNTED = "counted_prompt"


def least_tokens(text: str) -> int:
    """Text of very short pieces is what some tokenisers join, so it counts for no more than usual text."""
    return int(_MARGIN * min(_PIECE.subn("", text)[1], len(text) / CHARS_PER_TOKEN))


# Every call of every reviewer repeats the prefix, which is most of the text.
_least_shared_tokens = lru_cache(maxsize=16)(least_tokens)


def sign_of_cut(request: Request, reply: Reply) -> str | None:
    """A warming call's answer is not used, and a free refusal counts no tokens."""
    if reply.fault or request.caching is Caching.WARM or not reply.usage or not reply.usage.prompt_tokens:
        return None
    read = reply.usage.prompt_tokens
    # An estimate is never below the text's own bound, but it may be below an earlier count.
    least = _least_prompt_tokens(request, 0 if reply.estimated else _first_count(request))
    return f"The server cut the prompt: it read {read} tokens of at least {least}." if read < least else None


def discarded(reply: Reply, sign: str, model: Model) -> Reply:
    """The call is still billed."""
    detail = (
        f"{sign} Give the server a window of {model.context_tokens} tokens "
        "(for Ollama, set OLLAMA_CONTEXT_LENGTH), "
        f"or set `context_tokens` of {model.provider} in REVIEWBOT_PROVIDERS to the window that it has."
    )
    return replace(reply, ending=None, other_ending="", fault=Fault.PROMPT_CUT, detail=detail)


def text_bytes(request: Request) -> int:
    """It leaves out reasoning, which many chat templates drop."""
    prefix = request.prefix
    texts = [prefix.first_block, prefix.guidance, prefix.change, request.brief]
    for turn in request.turns:
        texts += [part.text for part in turn.parts if isinstance(part, Text | ToolResult)]
        texts += [json.dumps(call.arguments, ensure_ascii=False) for call in turn.calls]
    return sum(map(size, texts))


def _least_prompt_tokens(request: Request, first_count: int) -> int:
    """It leaves out tools, calls and reasoning, which each chat template shows in its own way or not at all."""
    prefix = request.prefix
    shared = sum(map(_least_shared_tokens, (prefix.rules, prefix.guidance, prefix.change)))
    opening = max(shared + least_tokens(request.brief), int(_MARGIN * first_count))
    parts = [part for turn in request.turns for part in turn.parts]
    return opening + sum(least_tokens(part.text) for part in parts if isinstance(part, Text | ToolResult))


def _first_count(request: Request) -> int:
    parts = [part for turn in request.turns for part in turn.parts if not isinstance(part, ToolResult)]
    counts = [part.opaque[_COUNTED] for part in parts if _COUNTED in part.opaque]
    return max((count.get(_digest(request), 0) for count in counts), default=0)


def keep_count(request: Request, turn: Turn, prompt_tokens: int) -> None:
    """The first call's count is a closer bound for the opening, which is what a server drops first."""
    if turn.parts and not request.turns and not isinstance(last := turn.parts[-1], ToolResult):
        last.opaque[_COUNTED] = {_digest(request): prompt_tokens}


def _digest(request: Request) -> str:
    """A count holds only for the same model and the same opening."""
    prefix = request.prefix
    counted = "\n".join((request.model, prefix.first_block, prefix.guidance, prefix.change, request.brief))
    return hashlib.sha256(counted.encode()).hexdigest()[:12]
