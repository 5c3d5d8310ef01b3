"""Keeps what a local review read, so that the next can tell what is new. The user's repository holds none of it."""

import tempfile
import time
from contextlib import suppress
from pathlib import Path

from reviewbot.core.line_of_work import LineOfWork
from reviewbot.git.bare import git_in
from reviewbot.git.subprocesses import GitError

_KEPT_SECONDS = 14 * 24 * 3600
_PACK_BYTES = 20_000_000


class Snapshots:
    """One pack for each line of work. It only saves cost, so no failure here stops a review."""

    def __init__(self, cache_dir: Path, git_dir: Path) -> None:
        self._folder = cache_dir / "snapshots"
        self._git = git_in(git_dir)

    def keep(self, line: LineOfWork, base: str) -> None:
        with suppress(GitError, OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for old in self._folder.iterdir():
                if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    old.unlink()
            wanted = f"{self._commit(line, base)}\n^{base}\n".encode()
            with self._git.stream("pack-objects", "-q", "--revs", "--stdout", stdin=wanted) as output:
                pack = output.take(_PACK_BYTES, _PACK_BYTES)
                if output.more():
                    return
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(pack)
            Path(file.name).replace(self._path(line))

    def restore(self, line: LineOfWork, base: str) -> str | None:
        """A commit with the line's tree. None if any of its files is gone."""
        with suppress(GitError, OSError):
            self._git.run("index-pack", "--stdin", stdin=self._path(line).read_bytes())
        try:
            commit = self._commit(line, base)
            self._git.run("rev-list", "--quiet", "--objects", commit, f"^{base}")
        except GitError:
            return None
        return commit

    def _commit(self, line: LineOfWork, base: str) -> str:
        return self._git.text("commit-tree", "-m", "Reviewed", "-p", base, line.tree)

    def _path(self, line: LineOfWork) -> Path:
        return self._folder / f"{line.key}-{line.taken.replace(' ', '-')}.pack"
