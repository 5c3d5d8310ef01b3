"""The files that ship beside the package."""

from functools import cache
from pathlib import Path


def root() -> Path:
    """A wheel carries the files inside the package; a checkout has them at its top."""
    here = Path(__file__).parent
    return here / "_data" if (here / "_data").is_dir() else here.parent


@cache
def prompt(name: str) -> str:
    return (root() / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()
