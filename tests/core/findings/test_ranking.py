from itertools import combinations
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from reviewbot.core import limits
from reviewbot.core.findings.finding import RANK, Finding, Position, Statement
from reviewbot.core.findings.ranking import in_order, ranked
from reviewbot.core.findings.threads import given_threads, without_room
from reviewbot.core.notes.markers import read_marker
from reviewbot.core.notes.summary_layout import lay_out
from reviewbot.core.review_state import ReviewState
from reviewbot.forge.gitlab.flavored_markdown import MARKUP

MUST = Statement(id="S1", level="MUST", enforced=True, text="Do so.")
PLACE = Position(old_path="a.py", new_path="a.py", new_line=1)
FINDINGS = st.lists(
    st.builds(
        Finding,
        reviewer=st.sampled_from("abc"),
        severity=st.sampled_from(["critical", "warning", "warning", "warning", "suggestion"]),
        title=st.just("A bug"),
        path=st.just("a.py"),
        line=st.integers(1, 99),
        standard=st.sampled_from([None, None, None, MUST]),
        also_by=st.sampled_from([[], [], ["d"]]),
        position=st.sampled_from([PLACE, PLACE, PLACE, None]),
    ),
    min_size=20,
    max_size=40,
).map(
    lambda given: ranked(
        [each.rated(each.severity).changed(key=f"{number:02}") for number, each in enumerate(given)]
    )
)
quick = settings(max_examples=25, deadline=None, derandomize=True)


def keys(findings):
    return [finding.key for finding in findings]


def weight(finding):
    return RANK[finding.severity], not finding.breaks_must, not finding.also_by


@quick
@given(FINDINGS)
def test_reviewers_take_turns_in_their_own_order_and_the_marker_keeps_it(findings):
    def turn(finding):
        own = (
            each for each in findings if (each.reviewer, weight(each)) == (finding.reviewer, weight(finding))
        )
        return keys(own).index(finding.key)

    ordered = in_order(findings)
    for first, second in combinations(ordered, 2):
        assert (weight(first), turn(first)) <= (weight(second), turn(second))
    later = read_marker(lay_out(ReviewState(findings=findings), {}, MARKUP).first({}), ReviewState)
    assert keys(in_order(reversed(later.findings))) == keys(ordered)


@quick
@given(FINDINGS, st.integers(0, 12))
def test_only_the_best_warnings_fill_the_room_and_what_binds_needs_none(findings, open_threads):
    placed = [finding for finding in in_order(findings) if finding.serious and finding.position]
    binding = [finding for finding in placed if finding.binding]
    warnings = [finding for finding in placed if not finding.binding]

    assert given_threads(findings) == [*binding, *warnings[:8]]
    assert without_room(reversed(placed), open_threads) == warnings[max(8 - open_threads, 0) :]


def test_two_hundred_of_the_longest_warnings_fit_and_the_best_stay_whole():
    def text(seed):
        return Random(seed).randbytes(limits.FINDING_CHARS // 2).hex()

    findings = [
        Finding(key=str(rank), severity="warning", title="A bug", path="a.py", line=1).changed(
            rank=rank, waiting=rank >= 8, explanation=text(rank), suggestion=text(rank + 200)
        )
        for rank in range(200)
    ]
    note = lay_out(
        ReviewState(findings=findings[::-1]), {str(rank): rank for rank in range(8)}, MARKUP
    ).first({})
    later = read_marker(note, ReviewState)

    assert len(note.encode()) <= limits.NOTE_CHARS
    assert keys(in_order(later.open)) == keys(findings)
    assert in_order(later.open)[8:32] == findings[8:32]
    assert findings[8].explanation in note
