"""A one-click fix, for a forge where it replaces the lines that its comment is on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RangeFix:
    """`body` may be posted on exactly these lines of the head. On any others it would replace the wrong code."""

    first: int
    last: int
    body: str
