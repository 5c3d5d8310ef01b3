import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reviewbot.core.files.text import decode_losslessly
from reviewbot.core.limits import FILE_BYTES, PATCH_BYTES
from reviewbot.git import patches, subprocesses
from tests.git.support import numbered

quick = settings(
    max_examples=80, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
AWKWARD_NAMES = [b"a b", b'"', b"\n", b"\t", b"\\", b"*", b":(top)", b"-x", b"\xff", b"\xc3\xa9", b" missing"]
AWKWARD_LINES = [
    b"",
    b"\r",
    b"diff --git a/x b/x",
    b"@@ -1 +1 @@",
    b"-- a/x",
    b"\\ No newline",
    b"\xe2\x80\xa8",
]
names = st.lists(st.sampled_from(AWKWARD_NAMES) | st.binary(min_size=1, max_size=3), min_size=1, max_size=3)
parts = names.map(b"".join).filter(lambda n: not set(n) & set(b"/\0") and n not in (b".", b".."))
paths = st.lists(parts, min_size=1, max_size=2).map(b"/".join)
rows = st.sampled_from(AWKWARD_LINES) | st.binary(max_size=8).map(lambda row: row.replace(b"\0", b""))


@st.composite
def versions(draw):
    """Two versions of a file, with unchanged stretches long enough to part the hunks."""
    old, new = [], []
    for index in range(draw(st.integers(0, 4))):
        same = [b"same %d.%d" % (index, n) for n in range(draw(st.sampled_from([0, 1, 4, 9])))]
        old += same + draw(st.lists(rows, max_size=3))
        new += same + draw(st.lists(rows, max_size=3))
    return tuple(b"\n".join(side) + draw(st.sampled_from([b"", b"\n"])) for side in (old, new))


def lines_of(content, encoding):
    text = decode_losslessly(content) if encoding == "utf-8" else content.decode(encoding)
    return text.removesuffix("\n").split("\n") if content else []


def check_mapping(patch, old, new):
    lines = [line for hunk in patch.hunks for line in hunk.lines]
    assert all(old[line.old - 1] == line.text for line in lines if line.kind != "+")
    assert all(new[line.new - 1] == line.text for line in lines if line.kind != "-")
    if not lines:
        assert old == new
        assert patch.position("head", 1) is None
        return
    removed = {line.old for line in lines if line.kind == "-"}
    added = {line.new for line in lines if line.kind == "+"}
    kept_old = [n for n in range(1, len(old) + 1) if n not in removed]
    kept_new = [n for n in range(1, len(new) + 1) if n not in added]
    for before, after in zip(kept_old, kept_new, strict=True):
        assert old[before - 1] == new[after - 1]
        assert patch.position("base", before) == patch.position("head", after) == (before, after)
        assert patch.follow(before) == after
    for number in removed:
        assert patch.position("base", number) == (number, None)
        assert 1 <= patch.follow(number) <= max(1, len(new))
        assert patch.touches(number, number)
    assert all(patch.position("head", number) == (None, number) for number in added)
    assert (patch.added, patch.removed, patch.changed) == (
        len(added),
        len(removed),
        len(added) + len(removed),
    )


@quick
@given(
    st.lists(
        st.tuples(paths, versions(), st.sampled_from(["edit", "move", "add", "delete", "link"])), max_size=3
    ),
    st.sampled_from([3, 1 << 16]),
)
def test_any_path_and_content_reads_back_and_maps(store, monkeypatch, files, chunk):
    monkeypatch.setattr(subprocesses, "_CHUNK_BYTES", chunk)
    old, new, modes = {}, {}, {}
    for index, (path, (before, after), action) in enumerate(files):
        path += b"%d" % index
        if action != "add":
            old[path] = before
        if action != "delete":
            new[b"moved/" + path if action == "move" else path] = after
        if action == "link":
            modes[path] = ("120000", after)
    base, head = store.commit(old), store.commit(new | modes)
    changed = {path for path in old | new if old.get(path) != new.get(path) or path in modes}
    old, new = ({path.decode(errors="backslashreplace"): v for path, v in s.items()} for s in (old, new))

    found = store.diff(base, head)

    named = {name for patch in found for name in (patch.path, patch.old_path)}
    assert named == {path.decode(errors="backslashreplace") for path in changed}
    for patch in found:
        check_mapping(
            patch,
            lines_of(old.get(patch.old_path, b""), patch.encodings[0]),
            lines_of(new.get(patch.path, b""), patch.encodings[1]),
        )
        assert store.diff(base, head, paths=[patch.path, patch.old_path]) == [patch]
    asked = [f"{head}:{path}{ending}" for path in new for ending in ("\nnot there", "")]
    assert store.read(asked) == [value for content in new.values() for value in (None, content)]


def test_every_kind_of_entry(store, started):
    old = {"mode": "x\n", "link": ("120000", "a"), "sub": ("160000", "1" * 40), "retyped": "a\nb\n", "z": "1"}
    new = {"mode": ("100755", "x\n"), "link": ("120000", "b"), "sub": ("160000", "2" * 40), "empty": ""}
    base, head = store.commit(old), store.commit(new | {"retyped": ("120000", "c"), "z": "1\n"})
    started.clear()
    found = {patch.path: patch for patch in store.diff(base, head)}
    assert len(started) == 1
    assert (found["mode"].old_mode, found["mode"].new_mode, found["mode"].hunks) == ("100644", "100755", ())
    assert (found["empty"].status, found["empty"].old_blob, found["empty"].hunks) == ("added", "", ())
    assert found["sub"].hunks[0].lines[1].text == "Subproject commit " + "2" * 40
    assert [line[:4] for line in found["retyped"].hunks[0].lines] == [
        ("-", 1, 1, "a"),
        ("-", 2, 1, "b"),
        ("+", 3, 1, "c"),
    ]
    assert found["link"].changed == found["z"].changed == 2


def test_renames_are_found_at_gitlabs_threshold(store):
    (patch,) = store.change({"a": numbered(100)}, {"b": numbered(40) + numbered(60, "else")}).values()
    assert (patch.status, patch.old_path, patch.path) == ("renamed", "a", "b")


def test_a_change_cannot_hide_behind_its_own_attributes(store):
    assert store.change({}, {".gitattributes": "* binary\n", "a.py": "x\n"})["a.py"].added == 1


def test_large_and_binary_files_are_told_apart(store):
    huge = ("x" * 999 + "\n") * (FILE_BYTES // 1000 + 1)
    old = {"old name": "moved\n" + huge}
    new = {"new name": "moved!\n" + huge, "huge.bin": "\0" * (FILE_BYTES + 1), "huge": huge.upper()}
    new |= {"long": "y" * PATCH_BYTES, "nul.js": "a\0\n", "z": "z\n"}
    base, head = store.commit(old), store.commit(new)
    for text in (False, True):
        assert {p.path: (p.binary, p.too_large, p.added) for p in store.diff(base, head, text=text)} == {
            "new name": (False, True, 0),
            "huge.bin": (True, True, 0),
            "huge": (False, True, 0),
            "long": (False, True, 0),
            "nul.js": (False, False, 1) if text else (True, False, 0),
            "z": (False, False, 1),
        }


@pytest.mark.parametrize(("limit", "value"), [("KEPT_BYTES", 1500), ("KEPT_LINES", 150)])
def test_skipped_files_cost_nothing_of_the_total(store, monkeypatch, limit, value):
    monkeypatch.setattr(patches, limit, value)
    found = store.change({}, {name: numbered(100) for name in "abc"}, skip=lambda _, path: path == "a")
    assert [(patch.added, patch.too_large) for patch in found.values()] == [
        (0, False),
        (100, False),
        (0, True),
    ]


def test_paths_are_literal_and_may_be_many(store):
    files = {"*": "1\n", "a": "2\n"}
    assert list(store.change({}, files, paths=["*"])) == ["*"]
    assert store.change({}, files, paths=[]) == {}
    assert list(store.change({}, files, paths=["a", *(f"{n:0200}" for n in range(20_000))])) == ["a"]


def test_headings_know_the_language(store):
    old = "class A:\n    def method(self):\n" + numbered(20, "        x =")
    versions = {"a.py": old}, {"a.py": old.replace("= 10", "= ten")}
    assert store.change(*versions)["a.py"].hunks[0].heading.strip() == "def method(self):"


@pytest.mark.parametrize(
    ("replacement", "touched"),
    [("", [10]), ("ten\n", [10]), ("line 10\nnew\n", [10, 11]), ("guard\nten\n", [9, 10, 11])],
)
def test_touches(store, replacement, touched):
    patch = store.change({"a": numbered(20)}, {"a": numbered(20).replace("line 10\n", replacement)})["a"]
    assert [number for number in range(1, 21) if patch.touches(number, number)] == touched
    assert patch.touches(1, 20)
