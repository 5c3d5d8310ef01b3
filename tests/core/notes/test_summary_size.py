"""The summary always fits a note, and forgets nothing that withholds an approval."""

from random import Random

import pytest

from reviewbot.core import limits
from reviewbot.core.findings.finding import Finding
from reviewbot.core.notes.markers import read_marker
from reviewbot.core.notes.summary_layout import lay_out
from reviewbot.core.review_state import Backlog, OutstandingFiles, ReviewState, Skipped, Version
from reviewbot.core.verdict.outcome import earns_approval, verdict_of
from reviewbot.forge.gitlab.flavored_markdown import MARKUP


def names(count, length=200):
    """They do not compress."""
    random = Random(count)
    return [random.randbytes(length // 2).hex() for _ in range(count)]


def findings(count, severity, length=2_000, **fields):
    return [
        Finding(key=f"{severity}{number}", severity=severity, title="A bug", path=path, line=1, **fields)
        for number, path in enumerate(names(count, length))
    ]


def carried(**fields):
    state = ReviewState(version=Version(base="a", head="b"), reviewable_files=1, **fields)
    note = lay_out(state, {}, MARKUP).first({})
    assert len(note.encode()) <= limits.NOTE_CHARS
    later = read_marker(note, ReviewState)
    assert (verdict_of(later), earns_approval(later)) == (verdict_of(state), earns_approval(state))
    return later


@pytest.mark.parametrize(
    "paths",
    [names(12_000), [f"{'a' * 4_000}{number}" for number in range(5_000)]],
    ids=["too long packed", "too long unpacked"],
)
def test_too_many_owed_files_become_everything(paths):
    later = carried(
        outstanding=[OutstandingFiles(paths=paths)],
        security=Backlog(paths=paths),
        not_reviewed=[Skipped(path=path, reason="binary") for path in paths],
        hidden=["copy.txt"],
    )

    assert later.overflow.outstanding
    assert (later.hidden, later.overflow.hidden) == (["copy.txt"], False)
    assert len(later.not_reviewed) + later.unlisted == len(paths)


def test_a_withheld_file_is_remembered_behind_any_number_of_unread_ones():
    unread = [Skipped(path=path, reason=path, kind="unread") for path in names(300, 8_000)]
    later = carried(not_reviewed=[*unread, Skipped(path=".env", reason="secret", kind="withheld")])

    assert {item.kind for item in later.not_reviewed} == {"unread", "withheld"}


def test_too_many_hidden_files_hide_all():
    assert carried(hidden=names(12_000)).overflow.hidden


def test_long_notices_are_cut():
    assert carried(notices=names(2_000, 1_000), unfinished=["é" * 600_000]).unfinished


def test_suggestions_and_closed_findings_make_room_for_a_warning():
    [warning] = findings(1, "warning")
    rest = [*findings(600, "suggestion"), *findings(600, "critical", status="fixed")]
    later = carried(findings=[*rest, warning])

    assert warning in later.findings
    assert not later.overflow.findings


def test_serious_findings_with_no_room_withhold_approval_after_the_others_are_fixed():
    later = carried(findings=[*findings(900, "warning"), *findings(900, "critical")])

    assert len(later.findings) + later.overflow.findings == 1_800
    later.findings = []
    assert not earns_approval(later)
