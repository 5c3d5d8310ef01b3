import os
import subprocess

import pytest

from tests.git.support import Store

HOSTILE_CONFIG = """
[diff]
noprefix = true
context = 0
renames = false
algorithm = patience
suppressBlankEmpty = true
orderFile = /missing
external = {trap}
[color]
ui = always
[grep]
column = true
[log]
showSignature = true
[commit]
gpgSign = true
[gpg]
program = {trap}
[filter "trap"]
clean = {trap}
[core]
abbrev = 4
bigFileThreshold = 1
fsmonitor = {trap}
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test runs as a user whose git set-up would break us, and none of whose programs may run."""
    home = tmp_path / "home"
    (home / ".config/git").mkdir(parents=True)
    trap = home / "trap"
    trap.write_text(f"#!/bin/sh\ntouch {home}/sprung\n")
    trap.chmod(0o755)
    (home / ".gitconfig").write_text(HOSTILE_CONFIG.format(trap=trap))
    (home / ".config/git/attributes").write_text("* -diff filter=trap\n")
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_")) or name.lower().endswith(("_proxy", "_ca_bundle", "_cert_file")):
            monkeypatch.delenv(name)
    hostile = {"HOME": home, "GIT_DIR": "/missing", "GIT_DIFF_OPTS": "-u0", "GIT_EXTERNAL_DIFF": trap}
    for name, value in hostile.items():
        monkeypatch.setenv(name, str(value))
    yield home
    assert not (home / "sprung").exists()


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store.git")


@pytest.fixture
def started(monkeypatch):
    """The arguments and environment of each process that starts from now on."""
    calls = []

    class Recorded(subprocess.Popen):
        def __init__(self, args, **options):
            calls.append((args, options.get("env")))
            super().__init__(args, **options)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return calls
