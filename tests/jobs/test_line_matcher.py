"""A model's pattern, line by line."""

import math

import pytest

from reviewbot.jobs.change.line_matcher import LineMatcher

LONG = b"a\n" * 32_766 + b"the needle\n" + b"x" * 65_533 + b"needle" + b"x" * 70_000 + b"\nneedle"


def numbers(pattern, text, deadline=math.inf):
    return [number for number, _ in LineMatcher(pattern, regex=True, deadline=deadline).lines(text)]


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("^$", b"a\n\nb\n", [2]),
        ("^b|a$", b"a\nab\nb", [1, 3]),
        (r"a\s+b", b"a\nb\n", []),
        ("needle", LONG, [32_767, 32_768, 32_769]),
        ("x$", b"x" * 70_000 + b"y", []),
    ],
    ids=["empty line", "anchors", "no match across lines", "across steps", "a step's end is no line's"],
)
def test_each_line_that_matches_is_found_once(pattern, text, expected):
    assert numbers(pattern, text) == expected


def test_a_search_ends_at_its_deadline():
    with pytest.raises(TimeoutError):
        numbers("a", b"b", deadline=0)


@pytest.mark.parametrize(("pattern", "reason"), [("a(?=b)", "lookaround"), (".{900}" * 9, "too complex")])
def test_a_pattern_that_cannot_run_in_bounded_time_is_refused(pattern, reason):
    with pytest.raises(ValueError, match=reason):
        numbers(pattern, b"")
