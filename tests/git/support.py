"""Builds test repositories with plain git, apart from the code under test."""

import os
import subprocess

from reviewbot.git.bare import create_bare
from reviewbot.git.repository import Repository

ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}


def git(cwd, *args, stdin=None):
    command = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com", *map(str, args)]
    done = subprocess.run(command, cwd=cwd, env=ENV, input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip()


def as_bytes(value):
    return value if isinstance(value, bytes) else value.encode()


def numbered(count, word="line"):
    return "".join(f"{word} {number}\n" for number in range(1, count + 1))


class Store(Repository):
    def __init__(self, git_dir):
        create_bare(git_dir, "sha1")
        super().__init__(git_dir)

    def commit(self, files, parent=None, ref="refs/heads/main"):
        """A commit of exactly these files. Each is its content, or (mode, content)."""
        script = f"commit {ref}\nmark :1\ncommitter Ada <ada@example.com> 1 +0000\ndata 0\n".encode()
        script += f"from {parent}\ndeleteall\n".encode() if parent else b""
        for path, value in files.items():
            mode, content = map(as_bytes, value if isinstance(value, tuple) else ("100644", value))
            quoted = b"".join(b"\\%03o" % byte for byte in as_bytes(path))
            if mode == b"160000":
                script += b'M 160000 %s "%s"\n' % (content, quoted)
            else:
                script += b'M %s inline "%s"\ndata %d\n%s\n' % (mode, quoted, len(content), content)
        return git(self.git_dir, "fast-import", "--quiet", "--force", stdin=script + b"\nget-mark :1\n")

    def change(self, old, new, **options):
        return {patch.path: patch for patch in self.diff(self.commit(old), self.commit(new), **options)}
