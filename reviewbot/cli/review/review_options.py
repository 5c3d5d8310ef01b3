"""What `reviewbot review` was asked to do."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviewbot.core.review_state import Depth


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    CODEQUALITY = "codequality"
    SARIF = "sarif"


@dataclass(frozen=True)
class Options:
    url: str | None = None
    base: str | None = None
    head: str | None = None
    full: bool = False
    post: bool = True
    dry_run: bool = False
    yes: bool = False
    format: Format = Format.TEXT
    untracked: bool = False
    try_rules: bool = False
    depth: "Depth | None" = None
    fix: bool = False
    lint: tuple[Path, ...] = ()
    revision: str | None = None
    staged: bool = False
    paths: tuple[str, ...] = ()

    @property
    def names_local_work(self) -> bool:
        named = self.base or self.head or self.revision or self.staged or self.paths
        return bool(named or self.untracked or self.try_rules)
