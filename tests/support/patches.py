"""Applies the patch in a note as its reader would."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.core.notes.test_github_markdown import Page


def applied(note, files):
    """The files after `git apply`. Copying may drop the last line break."""
    patch = Page(note).fences[-1][1].rstrip("\n")
    with TemporaryDirectory() as folder:
        for path, text in files.items():
            Path(folder, path).parent.mkdir(exist_ok=True)
            Path(folder, path).write_bytes(text.encode())
        done = subprocess.run(["git", "apply"], input=patch.encode(), cwd=folder, capture_output=True)
        assert done.returncode == 0, done.stderr
        return {path: Path(folder, path).read_bytes().decode() for path in files}
