"""What a head's finished CI jobs have to say. All of it is untrusted."""

import re
from dataclasses import dataclass, field

from pydantic import BaseModel

from reviewbot.core.remarks import LintResult

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])?")


class FailedJob(BaseModel):
    name: str
    # What its forge finds the log by. Empty if the forge has none.
    log_id: str = ""
    # The log itself, in a case of an evaluation.
    log: str = ""


@dataclass
class CiResults:
    failed: list[FailedJob] = field(default_factory=list)
    linted: list[LintResult] = field(default_factory=list)


class NoLog(Exception):
    """The message says why, in our own words, for a model to pass on."""


def as_displayed(log: str) -> str:
    """Without escape codes, blank lines, and what a carriage return wrote over."""
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in _ESCAPE.sub("", log).split("\n"))
    return "\n".join(line for line in lines if line.strip())
