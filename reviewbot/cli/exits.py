"""Exit statuses."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    CONCERNS = 1
    USAGE = 2
    NO_VERDICT = 3

    @classmethod
    def of(cls, verdict: str | None) -> "Exit":
        return {"significant_concerns": cls.CONCERNS, "no_verdict": cls.NO_VERDICT}.get(
            verdict or "no_verdict", cls.OK
        )
