"""Hidden, versioned data at the end of the bot's notes.

Every note of the bot's ends in a marker and only the last line counts, so text that the note quotes
cannot pass for one. A marker's data is followed by room for a signature, which `forge/signatures.py` fills
on the way to the forge, and empties again on the way back if it is right.
"""

import base64
import hashlib
import re
import zlib
from typing import Literal, TypeVar

from pydantic import BaseModel, Field

from reviewbot.core import limits
from reviewbot.core.errors import SetupError
from reviewbot.core.findings.finding import Finding, FindingNews
from reviewbot.core.review_state import OutstandingFiles, ReviewState, Version

# Earlier formats are read too. A later one is refused, since it may hold what would stop an approval.
FORMAT = 2
_MARKER = re.compile(r"<!-- reviewbot:([a-z]+) v(\d{1,6}) ([A-Za-z0-9+/=]+) -->")
# It follows the compressed data. Release 0.1's markers have none.
_SIGNATURE_TAG = b"signed"
BLANK = bytes(24)
UNPACKED_BYTES = 16_000_000
_CONTINUATION_UNPACKED_BYTES = 2_000_000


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


class Continuation(BaseModel):
    """Some of a state that is too large for the summary. An empty one is spare."""

    findings: list[Finding] = []
    outstanding: list[OutstandingFiles] = []
    hidden: list[str] = []


class Expected(BaseModel):
    """Names a continuation, and says what is lost without it."""

    digest: str
    serious: int = 0
    hidden: bool = False


class SplitState(ReviewState):
    """The summary's own share of a state."""

    continuations: list[Expected] = Field(default=[], max_length=limits.SUMMARY_NOTES)


M = TypeVar("M", bound=BaseModel)
_KINDS: dict[type[BaseModel], str] = {
    ReviewState: "summary",
    SplitState: "summary",
    Continuation: "continuation",
    Raised: "finding",
    Update: "update",
    Answer: "answer",
}


def packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def marked(text: str, data: BaseModel) -> str:
    content = zlib.compress(_json(data)) + _SIGNATURE_TAG + BLANK
    return f"{text}\n\n{_marker(_KINDS[type(data)], str(FORMAT), content)}"


def marked_within(text: str, data: BaseModel, most_bytes: int) -> str | None:
    """None if the note would be too long, or its marker too long to be read back."""
    if len(text.encode()) > most_bytes or len(_json(data)) > _unpacked_bytes(type(data)):
        return None
    note = marked(text, data)
    return note if len(note.encode()) <= most_bytes else None


def marker_digest(body: str) -> str:
    """The same for notes that carry the same data, whatever they show."""
    return hashlib.sha256(blank_marker(body).encode()).hexdigest()[:24]


def signature_of(body: str) -> bytes | None:
    """None if it has no marker, or one with no room for a signature."""
    found = _closing_marker(body)
    content = _content(found) if found else b""
    return content[-len(BLANK) :] if content[: -len(BLANK)].endswith(_SIGNATURE_TAG) else None


def with_signature(body: str, signature: bytes) -> str:
    found = _closing_marker(body)
    if not found or signature_of(body) is None:
        return body
    content = _content(found)[: -len(BLANK)] + signature
    return body.rstrip().removesuffix(found[0]) + _marker(found[1], found[2], content)


def blank_marker(body: str) -> str:
    return _last_line(with_signature(body, BLANK))


def without_marker(body: str) -> str:
    """With a last line that is none either, whatever stood before the marker."""
    return body.rstrip().removesuffix(_last_line(body)) + "<!-- -->"


def is_verified(body: str) -> bool:
    """For a note of the bot's account from `ChangeRequest.discussions`, where only a right signature is blank."""
    return signature_of(body) == BLANK


def is_part_of_summary(body: str) -> bool:
    return has_marker(body, ReviewState) or has_marker(body, Continuation)


def is_newer(body: str) -> bool:
    found = _closing_marker(body)
    return found is not None and int(found[2]) > FORMAT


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
    if is_newer(body):
        raise SetupError("A newer reviewbot has reviewed this change. Upgrade this installation.")
    try:
        data = zlib.decompressobj().decompress(_content(found), _unpacked_bytes(shape))
        return shape.model_validate_json(data)
    except (ValueError, zlib.error):
        return None


def _marker(kind: str, version: str, content: bytes) -> str:
    return f"<!-- reviewbot:{kind} v{version} {base64.b64encode(content).decode()} -->"


def _content(marker: re.Match[str]) -> bytes:
    try:
        return base64.b64decode(marker[3])
    except ValueError:
        return b""


def _find(body: str, shape: type[BaseModel]) -> re.Match[str] | None:
    found = _closing_marker(body)
    return found if found and found[1] == _KINDS[shape] else None


def _closing_marker(body: str) -> re.Match[str] | None:
    return _MARKER.fullmatch(_last_line(body))


def _last_line(body: str) -> str:
    return body.rstrip().rpartition("\n")[2]


def _json(data: BaseModel) -> bytes:
    return data.model_dump_json(exclude_defaults=True).encode()


def _unpacked_bytes(shape: type[BaseModel]) -> int:
    return _CONTINUATION_UNPACKED_BYTES if shape is Continuation else UNPACKED_BYTES
