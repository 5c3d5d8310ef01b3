"""The lists of cases that ship with the benchmarks."""

from collections import Counter
from pathlib import Path

from reviewbot.insights.evaluation.cases import read_cases

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def test_no_change_is_in_two_lists():
    names = ("regressions", "large", "hard", "tuning", "untuned")
    heads = Counter(case.head for name in names for case in read_cases(BENCHMARKS / f"{name}.json"))
    assert set(heads.values()) == {1}
