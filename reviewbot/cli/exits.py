"""Exit statuses."""

from enum import IntEnum

from reviewbot.core.errors import SetupError
from reviewbot.core.verdict.verdicts import Verdict


class Exit(IntEnum):
    OK = 0
    CONCERNS = 1
    USAGE = 2
    NO_VERDICT = 3

    @classmethod
    def of(cls, verdict: str | None) -> "Exit":
        if not verdict or verdict == Verdict.NO_VERDICT:
            return cls.NO_VERDICT
        return cls.CONCERNS if verdict == Verdict.SIGNIFICANT_CONCERNS else cls.OK

    @classmethod
    def of_error(cls, error: Exception) -> "Exit":
        return cls.USAGE if isinstance(error, SetupError) else cls.NO_VERDICT
