"""The user's checkout. Only commands that read its refs and settings ever run in it."""

import os
import re
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from reviewbot.core.errors import SetupError
from reviewbot.git.bare import create_bare
from reviewbot.git.pathspecs import decode_path
from reviewbot.git.subprocesses import Git, GitError

# What git needs to find the user's own settings.
_USER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
# Settings that say how files on disk become blobs. None of them names a program.
_FILE_SETTINGS = (
    "autocrlf",
    "eol",
    "filemode",
    "symlinks",
    "ignorecase",
    "precomposeunicode",
    "sparsecheckout",
)
# scheme://host/path, or host:path as scp writes it.
_REMOTE_PATH = re.compile(r"(?:(?:https?|ssh|git)://[^/]+/|[^/:]+:(?!//))([^?#]+)")
_USUAL_BRANCHES = ("main", "master", "trunk", "develop", "development", "default")


class NotARepository(SetupError):
    """The folder is in no git repository."""


@dataclass(frozen=True)
class Checkout:
    git: Git
    root: Path | None  # None in a bare repository.
    git_dir: Path
    common_dir: Path  # Differs from git_dir in a linked worktree.
    object_format: str
    settings: dict[str, str]

    @classmethod
    def find(cls, cwd: Path) -> "Checkout":
        env = {name: os.environ[name] for name in _USER_VARIABLES if name in os.environ}
        git = Git(cwd, env={"GIT_CONFIG_NOSYSTEM": "0", **env})
        questions = ("--git-dir", "--git-common-dir", "--show-object-format", "--is-inside-work-tree")
        try:
            answers = git.run("rev-parse", "--path-format=absolute", *questions, "--show-cdup")
        except GitError as error:
            if "not a git repository" not in error.detail:
                raise
            raise NotARepository(
                f"{cwd} is not in a git repository. Run this in a checkout, or give a merge or pull request's URL."
            ) from None
        git_dir, common_dir, object_format, inside, up, *_ = os.fsdecode(answers).split("\n")
        entries = (entry.partition("\n") for entry in os.fsdecode(git.run("config", "-zl")).split("\0"))
        settings = {key: value if has_value else "true" for key, has_value, value in entries}
        root = (cwd / up).resolve() if inside == "true" else None
        return cls(git, root, Path(git_dir), Path(common_dir), object_format, settings)

    @property
    def origin(self) -> str:
        return self.settings.get("remote.origin.url", "")

    @property
    def name(self) -> str:
        """The project's path on the server that it was cloned from, so that the operator's rules find it."""
        if remote := _REMOTE_PATH.fullmatch(self.origin):
            path = unquote(remote[1]).strip("/").removesuffix(".git")
            return os.fsencode(path).decode(errors="backslashreplace")
        folder = self.common_dir.parent if self.common_dir.name == ".git" else self.root or self.common_dir
        return os.fsencode(folder.name).decode(errors="backslashreplace").removesuffix(".git")

    @property
    def partial(self) -> bool:
        return any(key.endswith((".promisor", ".partialclone")) for key in self.settings)

    def resolve(self, ref: str) -> str:
        """The commit that a ref names, or "" if there is none."""
        verify = ("rev-parse", "-q", "--verify", "--end-of-options")
        # In two steps, since a search such as `:/text` would take the suffix for part of its text.
        named = self.git.text(*verify, ref, ok=(0, 1, 128))
        return self.git.text(*verify, f"{named}^{{commit}}", ok=(0, 1, 128)) if named.isalnum() else ""

    def branch(self) -> str:
        return self.git.text("branch", "--show-current") or "HEAD"

    def branch_of(self, commit: str, name: str) -> str:
        """The local branch that `name` is, or else one that holds the commit, this one first. "" if none does."""
        listing = self.git.text(
            "for-each-ref", "--format=%(refname:strip=2)", "--contains", commit, "refs/heads"
        )
        holders = listing.split("\n")
        return next(
            each for each in (name.removeprefix("refs/heads/"), self.branch(), *holders) if each in holders
        )

    def default_commit(self, otherwise: str = "") -> str:
        """The tip of the default branch. A remote's copy comes first, as a local one is often stale."""
        listing = self.git.text(
            "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes"
        )
        tips = dict(line.split(" ") for line in listing.split("\n") if line)
        others = sorted({ref.split("/")[2] for ref in tips if ref.startswith("refs/remotes/")})
        names = (*_USUAL_BRANCHES, self.settings.get("init.defaultbranch", "main"))
        candidates = ["refs/remotes/origin/HEAD"]
        candidates += [f"refs/{place}/{name}" for name in names for place in ("remotes/origin", "heads")]
        candidates += [f"refs/remotes/{remote}/{name}" for name in ("HEAD", *names) for remote in others]
        for ref in candidates:
            if ref in tips:
                return tips[ref]
        if otherwise:
            return otherwise
        raise SetupError("Found no default branch, such as main. Name what to compare with: --base REF.")

    def share_objects(self, git_dir: Path) -> None:
        """Makes a bare repository that reads this one's objects."""
        create_bare(git_dir, self.object_format)
        (git_dir / "objects/info/alternates").write_bytes(bytes(self.common_dir / "objects") + b"\n")
        _copy(self.common_dir / "shallow", git_dir / "shallow")

    def write_working_tree(
        self, root: Path, git_dir: Path, stage: Path, untracked: bool
    ) -> tuple[str, list[str]]:
        """Stores the files on disk as a tree in `git_dir`, by way of a copy of the index in `stage`.

        Returns the tree, and the untracked files that it leaves out.
        """
        git = self._on_copy(self.git_dir / "index", root, git_dir, stage)

        def listed(*kind: str) -> set[bytes]:
            return set(git.run("ls-files", "-z", *kind).split(b"\0")) - {b""}

        def update(paths: set[bytes], *how: str) -> None:
            if paths:
                # Sorted, so that a file goes before the folder that took its place comes.
                stdin = b"".join(path + b"\0" for path in sorted(paths))
                git.run("update-index", *how, "-z", "--stdin", stdin=stdin)

        belongs = partial(_belongs, root=root, ours=(git_dir, stage))
        # Not `git add`: that runs `git status` in each submodule, with the submodule's own filters.
        modified = listed("--modified")
        others = set(filter(belongs, listed("--others", "--exclude-standard")))
        taken = set(filter(belongs, modified)) | (others if untracked else set())
        update(modified - taken, "--force-remove")  # A symbolic link has taken their folder's place.
        update(taken, "--add", "--remove", "--replace")
        return git.text("write-tree", "--missing-ok"), sorted(map(decode_path, others - taken))

    def write_index(self, root: Path, git_dir: Path, stage: Path) -> str:
        """Stores what is staged as a tree in `git_dir`. `git commit -a` names another index for its hooks."""
        index = root / (os.environ.get("GIT_INDEX_FILE") or self.git_dir / "index")
        git = self._on_copy(index, root, git_dir, stage)
        if git.run("ls-files", "--unmerged"):
            raise SetupError("Some files have conflicts. Resolve them and `git add` them first.")
        return git.text("write-tree", "--missing-ok")

    def _on_copy(self, index: Path, root: Path, git_dir: Path, stage: Path) -> Git:
        """git with a copy of the index in `stage`, and with new objects going to `git_dir`."""
        create_bare(stage, self.object_format)
        _copy(index, stage / "index")
        for shared in self.git_dir.glob("sharedindex.*"):
            _copy(shared, stage / shared.name)
        for name in ("info/exclude", "info/attributes"):
            _copy(self.common_dir / name, stage / name)
        places = {"GIT_DIR": stage, "GIT_WORK_TREE": root, "GIT_OBJECT_DIRECTORY": git_dir / "objects"}
        return Git(root, env={name: str(path) for name, path in places.items()}, config=self._file_settings())

    def _file_settings(self) -> dict[str, str]:
        keys = (f"core.{name}" for name in _FILE_SETTINGS)
        config = {key: self.settings[key] for key in keys if key in self.settings}
        folder = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
        for key, name in (("core.excludesfile", "ignore"), ("core.attributesfile", "attributes")):
            path = self.settings.get(key, f"{folder}/git/{name}")
            config[key] = os.path.expanduser(path) or os.devnull  # noqa: PTH111 (Path's raises with no home)
        return config


def _copy(source: Path, target: Path) -> None:
    if source.is_file():
        shutil.copy2(source, target)  # git compares the index's own time with its entries'.


def _belongs(raw: bytes, root: Path, ours: tuple[Path, ...]) -> bool:
    """False for a nested repository, a path behind a symbolic link, and our own files."""
    if raw.endswith(b"/"):
        return False
    folder = (root / os.fsdecode(raw)).parent
    return os.path.realpath(folder) == str(folder) and not any(map(folder.is_relative_to, ours))
