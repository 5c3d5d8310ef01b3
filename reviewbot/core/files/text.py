"""Turns a file's bytes into text. Within one encoding, different bytes never give the same text."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from reviewbot.core.files.content import OPENING_BYTES

UTF_8 = ("utf-8", "utf-8-sig")
UTF_16 = ("utf-16-le", "utf-16-be")
# All keep ASCII as it is, so no guess can turn code into other letters. Each further one makes the guess worse.
LEGACY = ("cp1252", "cp1251", "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949")
BYTE_ORDER_MARKS = {BOM_UTF16_LE: "utf-16-le", BOM_UTF16_BE: "utf-16-be"}

# A byte that is not text is kept as a private-use character: this one plus its value.
INVALID_BYTE_BASE = 0x10FE00
INVALID_BYTE = re.compile("[\U0010fe80-\U0010feff]")
_NOT_TEXT = re.compile("[\udc80-\udcff\U0010fe80-\U0010feff]")
# The ASCII of the code around them would outweigh these words in the guess.
_FOREIGN_WORD = re.compile(rb"[A-Za-z]{0,12}+(?:[\x80-\xff][\x40-\x7e]{0,12}+)++")
_TWO_FOREIGN_BYTES = re.compile(rb"[\x80-\xff]{2}")
_SAMPLE_WORDS = 500


class Decoded(NamedTuple):
    # Without a byte order mark, and with its line endings as they were.
    text: str
    encoding: str


def decode(content: bytes) -> Decoded:
    return _decoded(content, _detect(content))


def decode_versions(contents: Sequence[bytes]) -> list[Decoded]:
    """Versions of one file share one guess, so that an edit does not look like a change of encoding."""
    versions = list(map(decode, contents))
    guessed = [content for content, own in zip(contents, versions, strict=True) if own.encoding in LEGACY]
    shared = _detect(b"\n".join(guessed))
    return [
        _decoded(content, shared)
        if shared and (content in guessed or (content.isascii() and b"\0" not in content))
        else own
        for content, own in zip(contents, versions, strict=True)
    ]


def is_utf_16(content: bytes) -> bool:
    return b"\0" in content[:OPENING_BYTES] and _detect(content) in UTF_16


def decode_losslessly(content: bytes) -> str:
    """As UTF-8, with nothing lost: `original_bytes` gives the content back."""
    with suppress(UnicodeDecodeError):
        if b"\xf4" not in content:  # The first byte of the characters that stand for invalid bytes.
            return content.decode()
    return _NOT_TEXT.sub(_as_invalid_bytes, content.decode(errors="surrogateescape"))


def original_bytes(text: str) -> bytes:
    escaped = INVALID_BYTE.sub(lambda found: chr(ord(found[0]) - INVALID_BYTE_BASE + 0xDC00), text)
    return escaped.encode(errors="surrogateescape")


def _as_invalid_bytes(found: re.Match[str]) -> str:
    return "".join(chr(INVALID_BYTE_BASE + byte) for byte in found[0].encode(errors="surrogateescape"))


def _detect(content: bytes) -> str | None:
    """UTF-16 needs NULs: without them, its mark is a false one before a script."""
    opening = content[:OPENING_BYTES]
    wide = b"\0" in opening
    if content.isascii() and not wide:
        return None
    if wide and opening[:2] in BYTE_ORDER_MARKS and b"\0\0\0" not in opening:
        return BYTE_ORDER_MARKS[opening[:2]]
    import chardet  # Slow to load.

    words = b"".join(word[0] + b"\n" for word in islice(_FOREIGN_WORD.finditer(content), _SAMPLE_WORDS))
    return chardet.detect(
        opening if wide else words,
        include_encodings=UTF_16 if wide else (*UTF_8, *LEGACY),
        # A Cyrillic word is wholly outside ASCII. chardet does not know that, and reads café as cafй.
        exclude_encodings=None if _TWO_FOREIGN_BYTES.search(words) else ("cp1251",),
        compat_names=False,
        no_match_encoding=None if wide else "cp1252",
    )["encoding"]


def _decoded(content: bytes, encoding: str | None) -> Decoded:
    """A reading that does not give the same bytes back could hide an edit, so then the bytes are shown."""
    with suppress(UnicodeError):
        if (
            encoding
            and encoding not in UTF_8
            and (text := content.decode(encoding)).encode(encoding) == content
        ):
            return Decoded(text.removeprefix("\ufeff") if encoding in UTF_16 else text, encoding)
    marked = content.startswith(BOM_UTF8)
    return Decoded(decode_losslessly(content.removeprefix(BOM_UTF8)), "utf-8-sig" if marked else "utf-8")
