import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewbot.core.findings.anchor import Locator, Sides, anchor
from reviewbot.core.findings.submissions import Reported
from tests.support.world import finding


def anchored(text, quote, fix="", line=1, base="", path="app.py"):
    reported = Reported(**finding(path, line, quote, suggestion=fix))
    return anchor(reported, "generalist", Sides(path, text.split("\n"), base.split("\n"), None))


@given(st.data(), st.integers(-5, 500), st.sampled_from(["", " ", "\t  "]))
def test_a_quote_is_found_whatever_its_line_number_and_spacing(data, line, gap):
    first = data.draw(st.integers(1, 120))
    last = data.draw(st.integers(first, 120))
    text = "\n".join(f"    total += {number}" for number in range(1, 121))
    quote = "\n".join(f"total{gap}+={gap}{number}" for number in range(first, last + 1))

    found = anchored(text, quote, line=line)

    assert (found.side, found.first, found.last) == ("head", first, last)
    assert first <= found.line <= last


@given(*[st.text("ab1 (\t\n\r:+", max_size=20)] * 3)
def test_any_text_gives_a_span_inside_the_file(text, quote, fix):
    found = anchored(text, quote, fix)
    assert 1 <= found.first <= found.last <= text.count("\n") + 1
    assert not found.one_click or found.suggestion.strip()


def test_a_quote_does_not_match_inside_a_word():
    assert Locator(["max = 1", "x = 10", "max = 1; x = 1"]).locate("x = 1") == [(3, 3)]
    assert anchored("limit = 10", "limit = 1", base="limit = 1").side == "base"


def test_a_quote_may_carry_the_marks_of_the_patch():
    assert Locator(["a = 1", "b = 2", "c = 3"]).locate("2+b = 2\n3 c = 3") == [(2, 3)]


@pytest.mark.parametrize(
    ("code", "quote", "fix", "expected"),
    [
        ("    go(a)", "    go(a)", "    go(b)", "    go(b)"),
        ("    go(a)", "go(a)", "go(b)", "    go(b)"),
        ("\tgo(a)", "go(a)", "go(b)\r\nstop()\r\n", "\tgo(b)\n\tstop()"),
        ("    go(a)", "go(a)", "if a:\n    go(a)", "    if a:\n        go(a)"),
        ("    go(a)", "go(a)", "```python\ngo(b)\n```", "    go(b)"),
        ("    if a:\n        go()", "if a:\n    go()", "if b:\n    go()", "    if b:\n        go()"),
        ("    if a:\n        go()", "if a:\n        go()", "if b:\n        go()", "    if b:\n        go()"),
        ("        return n", "        return n", "    return n", "    return n"),
        ("    if a > b:", "a > b", "a >= b", "    if a >= b:"),
        ("    if a > b:", "a > b", "if a >= b:", "    if a >= b:"),
        ("    go(a))", "go(a)", "go(b)", "    go(b))"),
    ],
)
def test_a_clear_fix_is_one_click(code, quote, fix, expected):
    found = anchored(code, quote, fix)
    assert (found.suggestion, found.one_click) == (expected, True)


@pytest.mark.parametrize(
    ("code", "quote", "fix"),
    [
        ("    return go(a) + 1", "go(a)", "return go(b)"),
        ("    x = go(a)", "go(a)", "y = go(a)"),
        ("    x = go(a)", "go(a)", "check(a)\nx = go(a)"),
        ("go(a) + go(a)", "go(a)", "go(b)"),
        ("    go(a)", "go(a)", "if a\n    go(a)"),
        ("\tgo(a)", "    go(a)", "    go(b)"),
        ("\tgo(a)", "go(a)", "if a {\n    go(a)\n}"),
        ("a = 1\nb = 2", "a = 1", "a = 3\nb = 2"),
        ("a = 1\nb = 2", "b = 2", "a = 1\nb = 3"),
        ("a = 1\ngo()\nb = 2\ngo()", "go()", "stop()"),
        ("a = 1", "1+a = 1", "1+a = 2"),
        ("a = 1", "a = 1", "a = '[masked credential]'"),
    ],
)
def test_a_doubtful_fix_stays_plain_code(code, quote, fix):
    found = anchored(code, quote, fix)
    assert (found.side, bool(found.suggestion), found.one_click) == ("head", True, False)


@pytest.mark.parametrize("fix", ["", " \n", "go(a)", "    go(a)"])
def test_a_fix_that_changes_nothing_is_left_out(fix):
    found = anchored("    go(a)", "go(a)", fix)
    assert (found.suggestion, found.one_click) == ("", False)
