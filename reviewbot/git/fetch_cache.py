"""A bounded cache of fetched commits that threads and processes share.

Each URL has a bare repository, KEY.git, and two lock files. Readers share KEY.use, and eviction needs it
alone. One writer at a time holds KEY.fetch. The system frees both when their holders die.
"""

import fcntl
import hashlib
import logging
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.forge_config import GitLogin
from reviewbot.core.limits import FETCH_SECONDS
from reviewbot.git.bare import create_bare, git_in, kept_ref
from reviewbot.git.remote import BORROWED_REFS, Remote
from reviewbot.git.repository import OBJECT_ID, Repository
from reviewbot.git.subprocesses import Git, GitError

MOST_PACKS = 20
UNUSED_COMMIT_SECONDS = 14 * 24 * 3600
_LEFTOVERS = (
    "*.lock",
    "refs/kept/*.lock",
    "objects/pack/tmp_*",
    "objects/pack/.tmp-*",
    "objects/pack/*.keep",
)

log = logging.getLogger(__name__)


class FetchCache:
    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._folder = folder.absolute()
        self._max_bytes = max_bytes

    @contextmanager
    def open(
        self,
        url: str,
        login: Callable[[], GitLogin],
        commits: Sequence[str],
        *,
        optional: Sequence[str] = (),
        refs: Sequence[str] = (),
    ) -> Iterator[Repository]:
        """A repository with `commits`, and those of `optional` that the server still has."""
        if "@" in urlsplit(url).netloc:
            raise SetupError("Take the user name and password out of the forge's address, and set its token.")
        if not commits or not all(map(OBJECT_ID.fullmatch, commits)):
            raise ValueError(f"Expected full commit ids, not {commits!r}")
        optional = [commit for commit in optional if OBJECT_ID.fullmatch(commit) and commit not in commits]
        git_dir = self._folder / f"{hashlib.sha256(url.encode()).hexdigest()[:32]}.git"
        self._make_folder()
        _touch(git_dir)
        if _missing(git_dir, commits):
            self._evict()  # Before we use it, so that a repository that outgrew the cache starts afresh.
        with _locked(git_dir.with_suffix(".use"), fcntl.LOCK_SH, FETCH_SECONDS):
            if _missing(git_dir, [*commits, *optional]):
                self._fetch(git_dir, url, login, commits, optional, refs)
                self._evict()
            yield Repository(git_dir)

    def _make_folder(self) -> None:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise SetupError(
                f"Cannot write to the cache folder {self._folder}: {error.strerror}. "
                "Set REVIEWBOT_CACHE_DIR to a writable one."
            ) from None

    def _fetch(
        self,
        git_dir: Path,
        url: str,
        login: Callable[[], GitLogin],
        commits: Sequence[str],
        optional: Sequence[str],
        refs: Sequence[str],
    ) -> None:
        with _locked(git_dir.with_suffix(".fetch"), fcntl.LOCK_EX, FETCH_SECONDS) as lock:
            needed = _missing(git_dir, commits)
            wanted = _missing(git_dir, optional)
            if not needed and not wanted:  # They came while we waited.
                return
            create_bare(git_dir, "sha256" if len(commits[0]) == 64 else "sha1")
            _remove_leftovers(git_dir)
            git = replace(git_in(git_dir), lock=lock)
            try:
                Remote(git, url, login()).fetch(needed, wanted, refs)
                _repack(git)
            finally:
                (git_dir / "size").write_text(str(_measure(git_dir)))
                _touch(git_dir)

    def _evict(self) -> None:
        sizes = {}
        for git_dir in self._folder.glob("*.git"):
            with suppress(FileNotFoundError):  # Someone else is evicting too.
                sizes[git_dir.stat().st_mtime_ns, git_dir] = _recorded_size(git_dir)
        total = sum(sizes.values())
        for (_, git_dir), size in sorted(sizes.items()):
            if total <= self._max_bytes:
                break
            with suppress(TransientError, OSError), _locked(git_dir.with_suffix(".use"), fcntl.LOCK_EX, 0):
                # Renamed first, so that a crash leaves no half of a repository in use.
                with suppress(FileNotFoundError):
                    git_dir.rename(git_dir.with_suffix(f".{time.time_ns()}.evicted"))
                total -= size
        for evicted in self._folder.glob("*.evicted"):
            shutil.rmtree(evicted, ignore_errors=True)


@contextmanager
def _locked(path: Path, mode: int, seconds: float) -> Iterator[int]:
    retrying = Retrying(
        retry=retry_if_exception_type(BlockingIOError),
        stop=stop_after_delay(seconds),
        wait=wait_fixed(0.02),
        reraise=True,
    )
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        try:
            retrying(fcntl.flock, descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TransientError("Another job is still fetching this repository.") from None
        yield descriptor
    finally:
        os.close(descriptor)


def _touch(path: Path) -> bool:
    """Marks a path as just used, and says whether it exists."""
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    return True


def _missing(git_dir: Path, commits: Sequence[str]) -> list[str]:
    return [commit for commit in dict.fromkeys(commits) if not _touch(git_dir / kept_ref(commit))]


def _remove_leftovers(git_dir: Path) -> None:
    """We hold the writer's lock, so any of these is left from a fetch that was killed."""
    for pattern in _LEFTOVERS:
        for path in git_dir.glob(pattern):
            path.unlink()
    shutil.rmtree(git_dir / BORROWED_REFS, ignore_errors=True)


def _repack(git: Git) -> None:
    if len(list(git.cwd.glob("objects/pack/*.pack"))) <= MOST_PACKS:
        return
    for ref in git.cwd.glob(kept_ref("*")):
        if ref.stat().st_mtime < time.time() - UNUSED_COMMIT_SECONDS:
            ref.unlink()
    try:
        git.run("repack", "-a", "-d", "-q", "-n", "--no-write-bitmap-index", "--threads=1")
        git.run("prune", "--expire=1.day.ago")  # A running job may be reading a younger replay.
    except GitError as error:
        log.warning("Could not repack %s: %s", git.cwd, error.detail)


def _recorded_size(git_dir: Path) -> int:
    try:
        return int((git_dir / "size").read_text())
    except (FileNotFoundError, ValueError):
        return _measure(git_dir)


def _measure(git_dir: Path) -> int:
    total = 0
    for folder, _, names in os.walk(git_dir):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(folder, name).stat().st_size
    return total
