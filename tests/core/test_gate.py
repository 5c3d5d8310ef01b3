import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Snapshot, User
from reviewbot.core.review_state import BreakGlass, MissingReview, ReviewState, Skipped, Version
from reviewbot.core.verdict.gate import Gate, GateState, Progress, gate_of, queue_gate, shared_gate
from reviewbot.jobs.strangers import BY_A_STRANGER

NOW = Version(base="b", head="h")
CHANGE = Snapshot(
    ref=ChangeRef("github", "acme/shop", 1),
    title="A change",
    state="open",
    author=User(id=1),
    target_branch="main",
    source_branch="feature",
    head="h",
    version=NOW,
)
CLEAN = ReviewState(version=NOW, target_branch="main", reviewable_files=1)
GLASS = BreakGlass(by="mia", reason="", head="h", target_branch="main", base="b")
# Each is enough to withhold a pass.
FLAWS = [
    {"version": None},
    {"version": Version(base="b", head="older")},
    {"version": Version(base="other", head="h")},
    {"target_branch": "release"},
    {"unfinished": ["security"]},
    {"not_reviewed": [Skipped(path="a.bin", reason="binary")]},
    {"reviewable_files": 0},
    {"missing_review": MissingReview(failed=True, reason="")},
    {"missing_review": MissingReview(failed=False, reason="")},
]


def gate(state=CLEAN, change=CHANGE, progress=Progress.IDLE, skipped=None):
    return gate_of(state, change, progress, skipped, "reviewbot")


def test_a_clean_review_passes_even_where_it_had_to_be_asked_for():
    assert gate().state is gate(skipped=BY_A_STRANGER).state is GateState.PASS


@pytest.mark.parametrize("flaw", FLAWS)
@given(progress=st.sampled_from(Progress), skipped=st.sampled_from([None, BY_A_STRANGER, "it is paused"]))
def test_only_break_glass_passes_a_flawed_review(flaw, progress, skipped):
    flawed = gate(CLEAN.model_copy(update=flaw), progress=progress, skipped=skipped)
    assert flawed.state is not GateState.PASS
    assert len(flawed.text) <= 140
    overridden = CLEAN.model_copy(update=flaw | {"break_glass": GLASS})
    assert gate(overridden, progress=progress).state is GateState.PASS


@pytest.mark.parametrize("elsewhere", [{"head": "older"}, {"target_branch": "release"}, {"base": "other"}])
def test_break_glass_on_another_version_does_not_count(elsewhere):
    state = CLEAN.model_copy(
        update={"unfinished": ["lead"], "break_glass": GLASS.model_copy(update=elsewhere)}
    )
    assert gate(state).state is GateState.FAIL


def test_an_earlier_pass_does_not_outlast_a_new_job_or_a_return_to_draft():
    assert gate(progress=Progress.UNDER_WAY).state is gate(progress=Progress.HELD).state is GateState.PENDING
    assert gate(progress=Progress.FAILED).state is GateState.FAIL
    assert gate(change=CHANGE.model_copy(update={"is_draft": True})).state is GateState.PENDING


@given(st.lists(st.sampled_from(GateState), min_size=1, max_size=4))
def test_several_changes_pass_only_together(states):
    gates = {f"#{number}": Gate(state, "Why.") for number, state in enumerate(states)}
    assert shared_gate(gates).state is min(states)
    assert queue_gate(gates).state is (GateState.PASS if min(states) is GateState.PASS else GateState.FAIL)


def test_a_queue_that_cannot_be_read_fails():
    assert queue_gate({}).state is GateState.FAIL
