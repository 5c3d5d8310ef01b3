"""Writes and removes our scripts in a checkout's folder of hooks."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewbot.core.errors import SetupError
from reviewbot.git.checkout import Checkout

# -P keeps the checkout, which is the current folder, off Python's import path.
_SCRIPT = """\
#!/bin/sh
# Written by `reviewbot hook install {hook}`.
python={python}
if [ ! -x "$python" ]; then
    echo "reviewbot is no longer at $python, so nothing was reviewed." >&2
    echo "Run 'reviewbot hook install {hook}' again, delete $0, or add --no-verify." >&2
    exit 2
fi
exec "$python" -P -m reviewbot.cli hook run {hook}
"""
_PYTHON = re.compile(r"(?m)(?<=^python=).*")


def install_hook(cwd: Path, hook: str) -> Path:
    with _hook_file(cwd, hook) as path:
        if _is_foreign(path, hook):
            raise SetupError(
                f"{path} is another hook, and was left alone. Have it call `reviewbot hook run {hook} || exit`."
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(os.fsencode(_SCRIPT.format(hook=hook, python=shlex.quote(sys.executable))))
        path.chmod(0o755)
        return path


def uninstall_hook(cwd: Path, hook: str) -> Path | None:
    with _hook_file(cwd, hook) as path:
        if _is_foreign(path, hook):
            raise SetupError(f"{path} is not as `reviewbot hook install` writes it, and was left alone.")
        if not path.exists():
            return None
        path.unlink()
        return path


def hooked_checkout(cwd: Path) -> Checkout:
    """The checkout that git runs a hook for. We find it by its folder, so GIT_DIR must name the same one."""
    checkout = Checkout.find(cwd)
    if (named := os.environ.get("GIT_DIR")) and (cwd / named).resolve() != checkout.git_dir.resolve():
        raise SetupError(f"git is working on {named}, which is not the repository of {cwd}.")
    return checkout


@contextmanager
def _hook_file(cwd: Path, hook: str) -> Iterator[Path]:
    path = _hooks_folder(Checkout.find(cwd)) / hook
    try:
        yield path
    except OSError as error:
        raise SetupError(
            f"Could not change {path}: {error.strerror}. Check it, and core.hooksPath."
        ) from None


def _hooks_folder(checkout: Checkout) -> Path:
    listing = checkout.git.run("config", "-z", "--type=path", "--get-all", "core.hooksPath")
    # The last value is our own, with which every git that we start runs no hooks.
    *configured, _ = os.fsdecode(listing).removesuffix("\0").split("\0")
    if not configured:
        return checkout.common_dir / "hooks"
    if not configured[-1]:
        raise SetupError("core.hooksPath is empty, so git runs no hooks here. Unset it first.")
    return (checkout.root or checkout.git_dir) / configured[-1]


def _is_foreign(path: Path, hook: str) -> bool:
    """A script of ours that someone has added to is theirs. One that names another Python is still ours."""
    if path.is_symlink():
        return True
    ours = _SCRIPT.format(hook=hook, python="")
    return path.exists() and _PYTHON.sub("", os.fsdecode(path.read_bytes())) != ours
