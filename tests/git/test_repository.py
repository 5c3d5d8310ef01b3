import pytest

from reviewbot.core.errors import SetupError, TransientError
from reviewbot.git import search
from tests.git.support import git, numbered


def nothing(_):
    return False


def test_read_answers_each_name_in_one_process(store, started):
    rev = store.commit({"a/b": "content", "sub": ("160000", "1" * 40)})
    blob = git(store.git_dir, "rev-parse", f"{rev}:a/b")
    absent = ["a", "sub", "", "../x", "./a/b", "/a/b", "a\0b", f"x\n{blob} blob 3\ny", "\\x61/b"]
    started.clear()
    found = store.read([blob, *(f"{rev}:{path}" for path in absent), rev, "", f"{rev}:a/b"], limit=4)
    assert found == [b"cont", *[None] * (len(absent) + 2), b"cont"]
    assert len(started) == 1


def test_a_path_cannot_name_another_object(store):
    secret = git(store.git_dir, "rev-parse", store.commit({".env": "secret"}) + ":.env")[:8]
    rev = store.commit({f"real-g{secret}": "real"})
    names = [f"{rev}:real-g{secret}", f"{rev}:x-g{secret}", f"{rev}:x-g{secret}^{{blob}}"]
    assert store.read(names) == [b"real", None, None]


def test_folders_and_commits(store):
    rev = store.commit({"a/b/c": "same", "a/d\n": "same", "e": "other"})
    assert store.list_folder(rev, "") == store.list_folder(rev, ".") == ["a/", "e"]
    assert store.list_folder(rev, "a/") == ["b/", "d\n"]
    assert store.list_folder(rev, "e") == store.list_folder(rev, "../a") == store.list_folder(rev, "*") == []
    blob = git(store.git_dir, "rev-parse", f"{rev}:a/b/c")
    assert store.has(rev) and not store.has(blob) and not store.has("1" * 40)


def test_search_bounds_and_hides(store):
    rev = store.commit(
        {".env": "key\n" * 9, "a\n:b": "no\nkey " + "x" * 9000, "c": "keys\nkey\n", "d": "\0key"}
    )

    def find(*patterns, **options):
        matches = store.search(rev, patterns, hidden=lambda path: path == ".env", **options)
        assert not matches.problem
        assert all(len(hit.text) <= search.HIT_BYTES for hit in matches.hits)
        return [(hit.path, hit.line) for hit in matches.hits], matches.more

    assert find("key", limit=3) == ([("a\n:b", 2), ("c", 1), ("c", 2)], False)
    assert find("key", limit=1) == ([("a\n:b", 2)], True)
    assert find("key", per_file=1) == ([("a\n:b", 2), ("c", 1)], True)
    assert find("key", word=True) == ([("a\n:b", 2), ("c", 2)], False)
    assert find("^k.ys$", regex=True) == ([("c", 1)], False)
    assert find("k.y", "--help") == ([], False)


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("*.py", "a.py x/src/c.py"),
        ("src", "src/b.go x/src/c.py"),
        ("x/src/", "x/src/c.py"),
        ("./*.py", "a.py"),
    ],
)
def test_search_globs(store, glob, expected):
    rev = store.commit(dict.fromkeys(["a.py", "src/b.go", "x/src/c.py"], "hit\n"))
    assert [
        hit.path for hit in store.search(rev, ["hit"], globs=[glob], hidden=nothing).hits
    ] == expected.split()


@pytest.mark.parametrize(
    ("pattern", "glob"),
    [("(", "*"), ("", "*"), ("a\0", "*"), ("a", "../*"), ("a" * 30_000, "*")],
    ids=range(5),
)
def test_a_bad_search_is_a_problem(store, pattern, glob):
    matches = store.search(store.commit({"a": "a"}), [pattern], regex=True, globs=[glob], hidden=nothing)
    assert matches.problem and not matches.hits


def fake_git(folder, monkeypatch, script):
    (folder / "git").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))


def test_a_slow_search_is_stopped_and_keeps_its_hits(store, tmp_path, monkeypatch):
    fake_git(tmp_path, monkeypatch, r"printf 'rev:a\0001\000hit\nrev:b\000'; exec /bin/sleep 60")
    monkeypatch.setattr(search, "SEARCH_SECONDS", 1)
    matches = store.search("rev", ["hit"], hidden=nothing)
    assert matches.hits == [("a", 1, "hit")]
    assert "stopped" in matches.problem


def test_git_missing_or_old(store, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match="none was found"):
        store.diff("a", "b")
    fake_git(tmp_path, monkeypatch, '[ "$1" = version ] && echo git version 2.30.1')
    with pytest.raises(SetupError, match=r"this is git 2\.30"):
        store.read(["a:b"])


def test_a_failure_is_not_an_empty_diff(store):
    with pytest.raises(TransientError):
        store.diff(store.commit({}), "1" * 40)


def test_replay_needs_no_history(store, started):
    text = numbered(30)
    old_base = store.commit({"a": text, "b\n": "base\n"})
    old_head = store.commit({"a": text + "ours\n", "b\n": "ours\n"})
    new_base = store.commit({"moved": "theirs\n" + text, "b\n": "theirs\n"})
    replay = store.replay(old_base, old_head, new_base)
    merged, conflicted = store.read([f"{replay.tree}:moved", f"{replay.tree}:b\n"])
    assert merged.decode() == f"theirs\n{text}ours\n"
    assert replay.conflicts == {"b\n"} and conflicted.startswith(b"<<<<<<<")
    assert store.replay(old_base, old_head, new_base) == replay
    started.clear()
    assert store.replay(old_base, old_head, old_base) == (old_head, frozenset())
    assert not started


def test_a_git_without_perl_syntax_can_search(store, tmp_path, monkeypatch):
    refusal = "echo 'fatal: not compiled with USE_LIBPCRE' >&2; exit 128"
    fake_git(tmp_path, monkeypatch, f'case "$*" in *--perl-regexp*) {refusal};; grep*) exit 1;; esac')
    assert not store.search("rev", ["[0-9]+"], regex=True, hidden=nothing).problem
