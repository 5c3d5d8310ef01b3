"""Hidden, versioned data at the end of the bot's notes.

Every note of the bot's ends in a marker and only the last line counts, so text that the note quotes
cannot pass for one.
"""

import base64
import re
import zlib
from typing import Literal, TypeVar

from pydantic import BaseModel

from reviewbot.core.errors import SetupError
from reviewbot.core.findings.finding import Finding, FindingNews
from reviewbot.core.review_state import ReviewState, Version

FORMAT = 1
_MARKER = re.compile(r"<!-- reviewbot:([a-z]+) v(\d{1,6}) ([A-Za-z0-9+/=]+) -->")
_UNPACKED_BYTES = 16_000_000


class Raised(BaseModel):
    """Opens a finding's thread. It holds the whole finding, in case the summary never follows."""

    finding: Finding
    version: Version


class Update(BaseModel):
    """The bot's reply in a finding's thread."""

    event: FindingNews
    head: str
    finding: Finding


AnswerKind = Literal["done", "refusal", "hold", "limit", "waiting", "hint"]


class Answer(BaseModel):
    """The bot's answer to a person's note."""

    to: int
    kind: AnswerKind


M = TypeVar("M", bound=BaseModel)
_KINDS: dict[type[BaseModel], str] = {
    ReviewState: "summary",
    Raised: "finding",
    Update: "update",
    Answer: "answer",
}


def marked(text: str, data: BaseModel) -> str:
    packed = base64.b64encode(zlib.compress(data.model_dump_json(exclude_defaults=True).encode()))
    return f"{text}\n\n<!-- reviewbot:{_KINDS[type(data)]} v{FORMAT} {packed.decode()} -->"


def is_ours(body: str) -> bool:
    """For a person who runs reviewbot with their own token, only the marker tells their notes from its."""
    return _closing_marker(body) is not None


def has_marker(body: str, shape: type[BaseModel]) -> bool:
    return _find(body, shape) is not None


def read_marker(body: str, shape: type[M]) -> M | None:
    """None if the note has no such marker, or someone damaged it."""
    found = _find(body, shape)
    if not found:
        return None
    if int(found[2]) > FORMAT:
        raise SetupError("A newer reviewbot has reviewed this change. Upgrade this installation.")
    try:
        packed = base64.b64decode(found[3])
        return shape.model_validate_json(zlib.decompressobj().decompress(packed, _UNPACKED_BYTES))
    except (ValueError, zlib.error):
        return None


def _find(body: str, shape: type[BaseModel]) -> re.Match[str] | None:
    found = _closing_marker(body)
    return found if found and found[1] == _KINDS[shape] else None


def _closing_marker(body: str) -> re.Match[str] | None:
    return _MARKER.fullmatch(body.rstrip().rpartition("\n")[2])
