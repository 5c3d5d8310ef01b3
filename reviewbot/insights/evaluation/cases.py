"""Labelled changes."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationError, model_validator

from reviewbot.core.background import Background, Issue
from reviewbot.core.ci import FailedJob
from reviewbot.core.config.toml import did_you_mean, problem_text
from reviewbot.core.errors import SetupError
from reviewbot.core.remarks import OpenThread


class Defect(BaseModel):
    path: str
    first_line: int
    last_line: int
    what: str
    kind: str = ""
    # What a reviewer needs to see it: the diff, the repository or outside knowledge.
    needs: str = ""


class Case(BaseModel):
    """A change in a repository, or one whose files are written out in the case. No defects means clean."""

    id: str = Field(pattern=r"^\w[\w.-]{0,99}$")
    title: str
    description: str = ""
    issue: Issue | None = None
    threads: list[OpenThread] = []
    # Other text that reviewers get.
    background: list[Background] = []
    # Each with its `name` and its `log`.
    failed_jobs: list[FailedJob] = []
    defects: list[Defect]
    # What the issue asks for and the change leaves out.
    unmet: list[str] = []
    repo: str = ""
    base: str = ""
    head: str = ""
    before: dict[str, str] = {}
    after: dict[str, str] = {}
    # Paths that no model may see, beside the operator's: the names that such files had then.
    withheld: list[str] = []
    # What a backtest knows of the case. No model sees it.
    fixed_by: str = ""
    evidence: str = ""
    language: str = ""
    lines: int = 0

    @property
    def project(self) -> str:
        """Its name in the ledger, which the operator's rules for its repository cover."""
        return f"{self.repo or 'cases'}/{self.id}"

    @model_validator(mode="after")
    def _has_a_change(self) -> Self:
        if not (self.after or (self.repo and self.base and self.head)):
            raise ValueError("give `repo`, `base` and `head`, or else `before` and `after`")
        if self.unmet and not self.issue:
            raise ValueError("`unmet` needs an `issue`")
        return self


def read_cases(path: Path) -> list[Case]:
    try:
        cases = TypeAdapter(list[Case]).validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        number, *key = problem["loc"] or ("",)
        where = f", case {number + 1} {'.'.join(map(str, key))}".rstrip() if isinstance(number, int) else ""
        raise SetupError(f"{path}{where}: {problem_text(problem)}") from None
    ids = [case.id for case in cases]
    if twice := next((name for name in ids if ids.count(name) > 1), None):
        raise SetupError(f"{path} has two cases with the id {twice}.")
    return cases


def write_cases(path: Path, cases: list[Case]) -> None:
    path.write_bytes(TypeAdapter(list[Case]).dump_json(cases, indent=2, exclude_defaults=True) + b"\n")


def choose_cases(path: Path, only: list[str]) -> list[Case]:
    cases = read_cases(path)
    ids = [case.id for case in cases]
    if unknown := next((name for name in only if name not in ids), None):
        raise SetupError(f"{path} has no case {unknown}.{did_you_mean(unknown, ids)}")
    return [case for case in cases if not only or case.id in only]
