"""Finds a model's pattern in a file, in RE2, whose time is linear and which no text can make fail."""

import time
from collections.abc import Iterator

import re2

from reviewbot.core.masking.secrets import MASK

# RE2 cannot be interrupted. Its time for one step is at worst that of these two, multiplied.
_STEP_BYTES = 65_536
_LARGEST_PROGRAM = 10_000
# A step that ends within a line leaves this much of it to the next step too.
_OVERLAP_BYTES = 4_096
_EVERY_LINE = "(?m)"


class LineMatcher:
    """A search raises TimeoutError once `deadline` has passed."""

    def __init__(self, pattern: str, *, regex: bool, deadline: float) -> None:
        self.deadline = deadline
        options = re2.Options()
        options.literal = not regex
        options.never_nl = True
        options.never_capture = True
        options.log_errors = False
        written = _EVERY_LINE + pattern if regex else pattern
        try:
            self._pattern = re2.compile(written.encode(errors="replace"), options)
        except re2.error as error:
            reason = error.args[0].decode(errors="replace").replace(_EVERY_LINE, "", 1)
            raise ValueError(f"{reason}. The syntax is RE2's, with no lookaround or backreference.") from None
        if regex and self._pattern.programsize > _LARGEST_PROGRAM:
            raise ValueError("The pattern is too complex. Use fewer or smaller repeats.")

    def lines(self, text: bytes) -> Iterator[tuple[int, bytes]]:
        """Each line that matches, with its number."""
        number = 1
        start = 0
        while (found := self._find(text, start, len(text))) is not None:
            number += text.count(b"\n", start, found)
            start = text.rfind(b"\n", 0, found) + 1
            if start == len(text):
                return
            end = text.find(b"\n", start)
            line = text[start : end if end >= 0 else None]
            yield number, line
            number += 1
            start += len(line) + 1

    def matches_outside_masks(self, raw: bytes, masked: str) -> bool:
        """It looks in the raw line, since a match that only the masked one has would show after a right guess alone."""
        start = 0
        for piece in filter(None, masked.encode().split(MASK.encode())):
            if (found := raw.find(piece, start)) >= 0:
                start = found + len(piece)
                if self._find(raw, found, start) is not None:
                    return True
        return False

    def _find(self, text: bytes, start: int, end: int) -> int | None:
        while start < end:
            if time.monotonic() > self.deadline:
                raise TimeoutError
            stop = min(start + _STEP_BYTES, end)
            if found := self._pattern.search(text, start, stop):
                return int(found.start())
            if stop == end:
                break
            start = text.rfind(b"\n", start, stop) + 1 or stop - _OVERLAP_BYTES
        return None
