from codecs import BOM_UTF8

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewbot.core.findings.edits import Edit, NotApplied

LINES = st.lists(st.text("ab é\t\f\u2028", min_size=1, max_size=3), min_size=1, max_size=8)


@given(LINES, st.sampled_from(["\n", "\r\n"]), st.booleans(), st.sampled_from([b"", BOM_UTF8]), st.data())
def test_edits_in_any_order_change_their_own_lines_and_nothing_else(lines, ending, final, mark, data):
    if len(lines) == 1 and not final:
        ending = "\n"  # Such a file shows no ending to keep.

    def file(lines):
        return mark + (ending.join(lines) + ending * final).encode()

    content = file(lines)
    slots = [[line] for line in lines]
    taken = set()
    made = []
    number = st.integers(1, len(lines))
    for one, other, new in data.draw(st.lists(st.tuples(number, number, LINES), max_size=4)):
        first, last = sorted((one, other))
        # Unlike any line of the file, or the edit could pass for one that is made already.
        new = [*new[:-1], f"{new[-1]}{len(made)}"]
        edit = Edit("a", first, "\n".join(lines[first - 1 : last]), "\n".join(new))
        if taken.intersection(range(first, last + 1)):
            with pytest.raises(NotApplied, match="overlaps"):
                edit.after(made)
            continue
        content = edit.after([*made, Edit("other", 1, "a", "b\nc")]).applied_to(content)
        made.append(edit)
        taken.update(range(first, last + 1))
        slots[first - 1 : last] = [new] + [[]] * (last - first)
        assert content == file([line for slot in slots for line in slot])


@pytest.mark.parametrize(
    "content", [b"", b"a\n", b"a\nb \n", b"\na\nb\n", b"a\rb\n", "a\nb".encode("utf-16")]
)
def test_lines_must_match_exactly(content):
    with pytest.raises(NotApplied, match="no longer"):
        Edit("a", 1, "a\nb", "c").applied_to(content)
