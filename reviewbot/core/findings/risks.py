"""What the router hands in: where a specialist should look."""

from typing import Literal

from reviewbot.core.findings.submissions import Submitted, Text


class Risk(Submitted):
    reviewer: Literal["security", "performance"]
    path: Text
    first_line: int = 0
    last_line: int = 0
    explanation: Text = ""


class Risks(Submitted):
    risks: list[Risk]
