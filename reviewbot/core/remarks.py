"""What people and linters have already said of a change. All of it is untrusted."""

from typing import Literal

from pydantic import BaseModel

LintLevel = Literal["error", "warning", "note"]


class LintResult(BaseModel, frozen=True):
    """One result of a linter."""

    tool: str
    # From the repository's root, with forward slashes.
    path: str
    # In the head.
    line: int
    last_line: int | None = None
    rule: str = ""
    level: LintLevel = "warning"
    message: str


class Comment(BaseModel):
    by: str
    by_change_author: bool = False
    text: str


class OpenThread(BaseModel):
    """A thread that a person opened, and that nobody has resolved."""

    # Its first note.
    note: int
    # None for a thread on the change as a whole.
    path: str | None = None
    line: int | None = None
    # The first, and the latest if there are more.
    comments: list[Comment]


class Said(BaseModel):
    """The remark that a reviewer says is of the same defect as a finding."""

    # A user name or a linter's name.
    by: str
    path: str
    # The first note of a person's thread. None for a linter.
    note: int | None = None
    rule: str = ""

    @classmethod
    def by_linter(cls, result: LintResult) -> "Said":
        return cls(by=result.tool, path=result.path, rule=result.rule)
