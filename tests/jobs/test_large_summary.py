"""A summary that takes more than one comment."""

import base64
import zlib
from dataclasses import replace
from itertools import count
from random import Random

import pytest

from reviewbot.core import limits
from reviewbot.core.findings.finding import Finding
from reviewbot.core.notes.markers import (
    BLANK,
    Continuation,
    SplitState,
    has_marker,
    read_marker,
    with_signature,
)
from reviewbot.core.notes.summary_layout import SPARE
from reviewbot.core.review_state import OutstandingFiles, ReviewState, Version
from reviewbot.core.verdict.outcome import earns_approval
from reviewbot.forge.github.server import GitHubForge
from reviewbot.forge.gitlab.server import GitLabForge
from reviewbot.jobs.posting.lookups import read_notes
from reviewbot.jobs.posting.summary_writer import write_summary
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from tests.support.world import finding, numbered_lines, ref_of

GITHUB_BYTES = 65_536


def noise(seed, length):
    """Words that hardly compress."""
    random = Random(seed)
    return " ".join("".join(random.choices("ghijklmnopqrstuvwxyz", k=9)) for _ in range(length // 10))


def long_paths(number):
    return [f"data/{noise(seed, 200).replace(' ', '_')}.bin" for seed in range(number)]


def long_findings(path, name, number, length):
    return [
        finding(path, line, f"{name}_{line} = {line}", title=noise(f"{name} {line}", 60))
        | {"explanation": noise(f"{line} {name}", length)}
        for line in range(1, number + 1)
    ]


@pytest.fixture
def note_bytes(monkeypatch):
    def use(most):
        for forge in (GitLabForge, GitHubForge):
            monkeypatch.setattr(forge, "markup", replace(forge.markup, note_bytes=most))

    return use


@pytest.fixture
def mr(world):
    return world.merge_request({"app.py": numbered_lines(200)})


def change_of(mr):
    return Services(load_settings()).change(ref_of(mr))


def state_with(number, seed=0, length=1_000, paths=0):
    findings = [
        Finding(
            key=f"{seed}-{rank}", severity="warning", title=f"Bug {rank}.", path="app.py", line=1
        ).changed(rank=rank, explanation=noise(f"{seed} {rank}", length))
        for rank in range(number)
    ]
    names = long_paths(paths)
    return ReviewState(
        version=Version(base="a", head=str(seed)),
        reviewable_files=1,
        findings=findings,
        outstanding=[OutstandingFiles(paths=names)] if names else [],
        unlisted=paths,
        hidden=names[:100],
    )


def write(change, state):
    write_summary(change, read_notes(change), state)


def outstanding(state):
    return [path for group in state.outstanding for path in group.paths]


def continuations(mr):
    return [note for note in mr.bot_notes if has_marker(note.body, Continuation)]


@pytest.mark.only_on("github", reason="All of it fits one note on GitLab.")
def test_two_hundred_long_findings_and_three_thousand_long_paths_over_several_pushes(world):
    world.set(REVIEWBOT_APPROVE="true")
    files = dict.fromkeys(long_paths(3_000), b"\0")
    mr = world.merge_request(files)
    keys = set()
    # One reply of a model has room for about fifty such findings.
    for push in range(5):
        calls = len(world.api.calls)
        mr.push({f"part{push}.py": numbered_lines(41, f"part{push}")})
        world.script.findings = long_findings(f"part{push}.py", f"part{push}", 40, 2_000)
        before = keys
        keys = {each["key"] for each in world.review(mr).json["findings"]}

        assert keys > before
        assert len(keys) == 40 * (push + 1)
        sent = "".join(call.request.text for call in world.api.calls[calls:])
        assert [part for part in range(5) if f"part{part}_41 = 41" in sent] == [push]
        state = read_notes(change_of(mr)).state
        assert {each.key for each in state.open} == keys
        assert sorted(outstanding(state)) == sorted(files)
        assert max(len(note.body.encode()) for note in mr.bot_notes) <= GITHUB_BYTES
        assert not mr.approvals

    world.script.findings, world.script.fixed = [], keys
    mr.push({f"part{push}.py": "mended = 1\n" for push in range(5)} | dict.fromkeys(files))
    assert world.review(mr).json["verdict"] == "approved"
    assert mr.approvals


def test_every_finding_is_shown_once_and_the_summary_links_to_its_pages(mr, note_bytes):
    note_bytes(16_000)
    state = state_with(40)
    write(change_of(mr), state)

    summary, *pages = mr.bot_notes
    assert pages == continuations(mr) != []
    assert all(f"(#note_{page.id})" in summary.body for page in pages)
    shown = "".join(note.body for note in mr.bot_notes)
    assert all(shown.count(each.explanation) == 1 for each in state.findings)


@pytest.mark.both_forges
def test_comments_are_reused_and_go_when_the_summary_fits_again(mr, note_bytes):
    note_bytes(16_000)
    change = change_of(mr)
    write(change, state_with(40, 1))
    write(change, state_with(40, 2))
    ids = [note.id for note in mr.bot_notes]

    write(change, state_with(40, 3))
    assert [note.id for note in mr.bot_notes] == ids
    assert read_notes(change).state.findings == state_with(40, 3).findings
    assert sum(with_signature(note.body, BLANK) == SPARE for note in mr.bot_notes) == len(ids) // 2

    write(change, state_with(2, 4))
    (summary,) = mr.bot_notes
    assert read_marker(summary.body, SplitState).continuations == []


class Crash(Exception):
    pass


class Crashing:
    """A change request that takes only so many writes."""

    def __init__(self, change, writes):
        self._change, self._writes = change, writes

    def __getattr__(self, name):
        if name in ("add_comment", "replace_comment", "delete_note"):
            if not self._writes:
                raise Crash
            self._writes -= 1
        return getattr(self._change, name)


def test_a_crash_between_any_two_writes_leaves_the_old_state_or_the_new(mr, note_bytes):
    note_bytes(16_000)
    change = change_of(mr)
    seen = set()
    for writes in count():
        old, new = state_with(20, 2 * writes, paths=110), state_with(25, 2 * writes + 1, paths=120)
        write(change, old)
        try:
            write(Crashing(change, writes), new)
            break
        except Crash:
            state = read_notes(change).state
        meant = new if state.version == new.version else old
        seen.add(meant is new)
        assert (state.findings, state.hidden, state.overflow) == (
            meant.findings,
            meant.hidden,
            meant.overflow,
        )
        assert outstanding(state) == outstanding(meant)
    assert seen == {False, True}


def test_each_lost_continuation_makes_the_state_stricter(mr, note_bytes):
    note_bytes(16_000)
    change = change_of(mr)
    whole = state_with(20, paths=110)
    write(change, whole)
    assert len(continuations(mr)) > 3
    for note in continuations(mr):
        body = note.body
        mr.edit(note, "Gone")
        state = read_notes(change).state
        mr.edit(note, body)

        assert len(state.findings) + state.overflow.findings == 20
        assert state.overflow.outstanding
        assert state.overflow.hidden == (state.hidden != whole.hidden)
        assert not earns_approval(state)


@pytest.mark.both_forges
def test_findings_lost_with_a_comment_withhold_approval_until_a_full_review(world, mr, note_bytes):
    note_bytes(16_000)
    world.set(REVIEWBOT_APPROVE="true")
    world.script.findings = long_findings("app.py", "value", 30, 1_000)
    world.script.fixed = [each["key"] for each in world.review(mr).json["findings"]]
    world.script.findings = []
    change = change_of(mr)
    change.delete_note(read_notes(change).continuations[-1].notes[0].id)

    mr.push({"app.py": numbered_lines(200, "mended")})
    assert world.review(mr).json["verdict"] == "no_verdict"
    assert not mr.approvals
    assert any("`full review`" in note.body for note in mr.bot_notes)

    assert world.review(mr, "--full").json["verdict"] == "approved"
    assert mr.approvals


def test_past_the_limit_on_comments_findings_lose_their_text_and_all_still_count(mr, note_bytes):
    note_bytes(GITHUB_BYTES)
    change = change_of(mr)
    write(change, state_with(200, length=limits.FINDING_CHARS, paths=3_000))

    state = read_notes(change).state
    assert (len(state.open), len(outstanding(state))) == (200, 3_000)
    assert state.open[0].explanation
    assert not state.open[-1].explanation
    assert len(mr.bot_notes) <= limits.NOTE_CHARS // GITHUB_BYTES


def test_a_continuation_that_unpacks_to_too_much_is_not_read():
    def body(length):
        data = zlib.compress(b'{"hidden":["%s"]}' % (b"a" * length))
        return f"<!-- reviewbot:continuation v2 {base64.b64encode(data).decode()} -->"

    assert read_marker(body(1_000_000), Continuation)
    assert read_marker(body(3_000_000), Continuation) is None
