"""What each release left in databases and on merge requests must still open, with nothing lost.

To add a release, set its version, run `pytest tests/releases/record.py`, and commit the new folder.
Until that version is out, delete its folder and record it again after a change to what is stored.
Never edit an older folder: if it stops opening, add a migration or keep reading the old field.
"""

import json

import pytest

from reviewbot.core.errors import SetupError
from reviewbot.core.notes.markers import FORMAT, Answer, Raised, Update, marked, read_marker
from reviewbot.core.plan import JobPlan, Plan, Prefix, Starting, StoredRunSpec
from reviewbot.core.review_state import ReviewState
from reviewbot.llm.anthropic.blocks import message_of
from reviewbot.llm.conversation import Conversation, Result
from reviewbot.store import documents
from tests.releases.dumps import dump_of

pytestmark = pytest.mark.xdist_group("fleet")
MARKERS = {"summary": ReviewState, "finding": Raised, "update": Update, "answer": Answer}
# Of the project whose jobs have all ended.
REPORT = ("report", "--project", "acme/shop1", "--since", "36500d", "--format", "json")
DOCUMENTS = {
    "plan": Plan,
    "starting": Starting,
    "outcome": ReviewState,
    "prefix": Prefix,
    "assignment": StoredRunSpec,
    "conversation": Conversation,
    "result": Result,
}


def known_to(old, new):
    """`new` without the fields that were added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: known_to(old[name], value) for name, value in new.items() if name in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [known_to(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_the_commands_read_its_jobs(world, release, database_url, stored):
    jobs = {job["id"]: job["verdict"] for job in stored["jobs"]}
    assert {job["id"]: job["verdict"] for job in world.cli("jobs", "--format", "json").json} == jobs
    shown = {job: world.cli("show", job) for job in jobs}
    assert {ran.status for ran in shown.values()} == {0}
    assert "Divides by zero" in shown[1].out
    assert "dev broke glass (hotfix)" in world.cli("jobs").out

    totals = json.loads(dump_of(release, database_url).with_suffix(".json").read_text(encoding="utf-8"))
    # It is a share of the reviewers that are built in today.
    del totals["gate_skip_rate"]
    report = world.cli(*REPORT).json
    assert {name: report[name] for name in totals} == pytest.approx(totals)
    cost = sum(call["cost_usd"] for call in stored["calls"])
    assert world.cli("report", "--format", "json").json["cost_usd"] == pytest.approx(cost)
    arms = world.cli("experiment", "report", "trial", "--format", "json").json["arms"]
    assert {arm["name"] for arm in arms} == {"control", "new"}


def test_its_documents_open_whole(world, stored):
    db = world.db
    rows = [(row["job_id"], row["name"], row["body"]) for row in stored["documents"]]
    assert {name.partition(":")[0] for _, name, _ in rows} >= {"plan", "prefix", "conversation", "outcome"}
    for job, name, body in rows:
        old = json.loads(body)
        # Only a review's plan says what it casts.
        shape = JobPlan if name == "plan" and "casts" not in old else DOCUMENTS[name.partition(":")[0]]
        new = documents.load(db, job, name, shape)
        opened = new.model_dump(mode="json")
        if isinstance(new, Conversation) and any("content" in turn for turn in old["turns"]):
            # Release 0.1 stored the messages as they were sent.
            opened["turns"] = [message_of(turn) for turn in new.turns]
        assert known_to(old, opened) == old, f"{name} of job {job}"


def test_its_markers_open_whole(release):
    files = release.glob("*-notes.json")
    notes = [
        note for file in files for note in json.loads(file.read_text(encoding="utf-8")) if "kind" in note
    ]
    assert {note["kind"] for note in notes} >= {"summary", "finding", "update", "answer"}
    for note in notes:
        content = read_marker(note["body"], MARKERS[note["kind"]]).model_dump(mode="json")
        assert known_to(note["content"], content) == note["content"]


def test_a_later_release_s_marker_is_refused():
    written = marked("Done.", Answer(to=1, kind="done"))
    with pytest.raises(SetupError, match="A newer reviewbot"):
        read_marker(written.replace(f" v{FORMAT} ", f" v{FORMAT + 1} "), Answer)
