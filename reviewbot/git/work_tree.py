"""Edits files in the user's work tree. It runs no git command, so the index stays as it is."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkstemp

from reviewbot.core.findings.edits import Edit, NotApplied
from reviewbot.git.checkout import Checkout


def check(checkout: Checkout, edit: Edit) -> None:
    """Raises `NotApplied` if the edit could not be made now."""
    with _explained():
        edit.applied_to(_file(checkout, edit.path).read_bytes())


def write(checkout: Checkout, edit: Edit) -> None:
    with _explained():
        file = _file(checkout, edit.path)
        _replace(file, edit.applied_to(file.read_bytes()))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NotApplied(f"the file cannot be edited ({error.strerror})") from None


def _file(checkout: Checkout, path: str) -> Path:
    parts = path.split("/")
    if not checkout.root or {"", ".", ".."}.intersection(parts):
        raise NotApplied("the file is outside the work tree")
    file = checkout.root / path
    if Path(os.path.realpath(file)) != file:
        raise NotApplied("the path leads through a symbolic link")
    if ".git" in map(str.casefold, parts) or file.is_relative_to(checkout.git_dir.resolve()):
        raise NotApplied("the file is git's own")
    if not stat.S_ISREG(file.lstat().st_mode):
        raise NotApplied("it is not a regular file")
    return file


def _replace(file: Path, content: bytes) -> None:
    """By renaming, so that a full disk or an interruption cannot leave half a file."""
    before = file.lstat()
    descriptor, name = mkstemp(prefix=".reviewbot-", dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as new:
            new.write(content)
        with suppress(PermissionError):
            os.chown(name, before.st_uid, before.st_gid)
        Path(name).chmod(stat.S_IMODE(before.st_mode))
        Path(name).replace(file)
    finally:
        Path(name).unlink(missing_ok=True)
