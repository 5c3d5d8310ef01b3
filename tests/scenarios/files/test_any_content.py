"""A finding lands on its line in the forge, whatever the path and the bytes around it."""

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from reviewbot.core.quoting import shown
from tests.support.world import finding

AWKWARD_NAMES = [*" \t\n\r\"'\\*?[:#%`-é購😀\u2028", "e\u0301", " b", "..", "@@"]
AWKWARD_BYTES = [b"\r", b"\f", b"\v", b"\xff", b"\xef\xbb\xbf", b"\xc2\x85", b"\xe2\x80\xa8", b"\t", b"```"]
PATCH_SYNTAX = [
    b"@@ -1 +1 @@",
    b"+++ b/x",
    b"--- a/x",
    b"diff --git a/x b/x",
    b"\\ No newline at end of file",
]

names = st.lists(
    st.sampled_from(AWKWARD_NAMES) | st.characters(codec="utf-8", exclude_characters="\0/"), max_size=4
).map("".join)
# Git takes a file with a NUL for binary, and such a file has no lines.
noise = st.sampled_from(AWKWARD_BYTES + PATCH_SYNTAX) | st.binary(max_size=4).map(
    lambda raw: raw.replace(b"\0", b"")
)
stretches = st.lists(st.lists(noise, max_size=3).map(lambda bits: b"".join(bits) + b"\n"), max_size=4).map(
    b"".join
)
files = st.tuples(
    st.tuples(names, st.sampled_from(["", "/x"]), names),
    st.sampled_from(["added", "removed", "kept"]),
    st.tuples(stretches, stretches, stretches),
    st.sampled_from([b"", b"\n", b"\r\n", b"\nend"]),
)


# Each example is a whole review, so there are few, of many files each, and they are not shrunk.
@settings(max_examples=4, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(st.lists(files, min_size=8, max_size=8))
def test_a_finding_lands_on_its_line(world, drawn):
    before, after, expected, world.script.findings = {}, {}, set(), []
    for number, ((start, folder, end), kind, (old_top, new_top, shared), ending) in enumerate(drawn):
        path, quote = f"{start}f{number}{folder}{end}", f"target_{number}()"
        # The run of common lines leaves git one way to align the two sides.
        common = b"".join(b"common_%d\n" % line for line in range(12))
        old, new = old_top + shared + common, b"changed\n" + new_top + shared + common
        target = quote.encode() + ending
        before[path] = old + (b"" if kind == "added" else target)
        after[path] = new + (b"" if kind == "removed" else target)
        old_line = None if kind == "added" else old.count(b"\n") + 1
        new_line = None if kind == "removed" else new.count(b"\n") + 1
        expected.add((path, old_line, new_line))
        echo = shown(path) if number % 2 or path.isprintable() else shown(path)[1:-1]
        world.script.findings.append(finding(echo, 1, quote, title=f"Bug {number}"))
    mr = world.merge_request(after, before)

    world.review(mr)

    keys = ("new_path", "old_line", "new_line")
    places = {tuple(map(thread.position.get, keys)): thread.body for thread in mr.threads}
    for path, old_line, new_line in expected:
        on_file = world.forge.kind == "github" and old_line and new_line
        if on_file:
            # GitHub takes no comment outside a hunk, so the thread names its line.
            assert f":{new_line}" in places[path, None, None]
        else:
            assert (path, old_line, new_line) in places
    assert len(mr.threads) == len(expected)


def test_a_finding_on_a_name_that_is_not_utf8_is_kept(world):
    mr = world.merge_request({"caf\udce9.py": "first = 1\ntarget()\n"})
    world.script.findings = [bug := finding("caf\\xe9.py", 1, "target()")]

    assert [item["line"] for item in world.review(mr).json["findings"]] == [2]
    assert any(bug["explanation"] in note.body for note in mr.bot_notes)
