"""Writes this release's fixtures from real jobs. The suite does not collect it: see test_releases.py."""

import json
import re
import sqlite3
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import pytest

from reviewbot import __version__
from reviewbot.core.notes.markers import read_marker
from reviewbot.sandbox.messages import Reply
from reviewbot.store import jobs
from tests.releases.dumps import dump_of
from tests.releases.story import LEAK, SIGNING_KEY, fix_the_leak, notes_file, open_changes
from tests.releases.test_releases import MARKERS, REPORT
from tests.support.servers import find_program
from tests.support.service import wait_until
from tests.support.world import finding, submit

FOLDER = Path(__file__).with_name(".".join(__version__.split(".")[:2]))


def dump(url):
    if url.startswith("sqlite"):
        with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection:
            connection.execute("BEGIN")
            return "\n".join(connection.iterdump()) + "\n"
    command = [find_program("pg_dump"), "--inserts", "--no-owner", "--no-privileges", url]
    # Leaves out the commands that only psql knows, and the versions of this machine's programs.
    return re.sub(r"(?m)^(\\(un)?restrict|-- Dumped) .*\n", "", subprocess.check_output(command, text=True))


def review_twice_reply_and_override(world, talk):
    world.script.findings.append(finding("log.py", 1, LEAK, "warning", "Leaks a file"))
    talk.open()
    [leak] = [row for row in jobs.findings_of(talk.service.db, 1) if row.path == "log.py"]
    world.script.findings, world.script.fixed = [], [leak.key]
    fix_the_leak(talk.mr)
    talk.post(talk.mr.hook("update"))
    talk.responder_says("hold", "An empty cart has none.")
    talk.say("author", "The count is never zero.", talk.mr.threads[0])
    talk.say("dev", "Break glass: hotfix")


def leave_jobs_unfinished(world, talk, mr, held):
    """A pause, a review between two calls, a queued shadow and reply, overrides, and a held review."""
    bot = f"@{talk.mr.bot_notes[0].author.username}"
    talk.say("dev", f"{bot} pause")
    shadow = ("next", "--shadow", "model=claude-sonnet-5-6", "--project", "acme/shop2")
    assert world.cli("experiment", "start", *shadow).status == 0
    in_flight = threading.Event()

    def reviewer(request):
        if request.turn == 0:
            window = {"path": "cart.py", "first_line": 1, "last_line": 1}
            return Reply(tool_calls=[("read_files", {"files": [window]})])
        in_flight.set()
        request.wait(60)
        return submit()

    world.script.answers["generalist"] = reviewer
    talk.post(mr.hook("open"), settle=False)
    wait_until(in_flight.is_set)
    talk.post(mr.note_hook(mr.comment("author", f"{bot} Can the count be zero?")), settle=False)
    wait_until(lambda: talk.service.jobs[-1].kind == "reply")
    for key, value in (("model", "claude-opus-5-5"), ("day_budget_usd", "0")):
        assert world.cli("config", "set", key, value).status == 0
    talk.post(held.hook("open"), settle=False)
    wait_until(lambda: held.bot_notes)


def described(changes):
    for change, mr in enumerate(changes):
        for note in mr.notes:
            thread = next((each for each in mr.threads if note in each.notes), None)
            opens = thread and note is thread.notes[0]
            entry = {
                "change": change,
                "author": None if note in mr.bot_notes else note.author.username,
                "thread": mr.threads.index(thread) if thread else None,
                "place": None,
                "resolved": bool(opens and thread.resolved),
                "body": note.body,
            }
            for kind, shape in MARKERS.items():
                if content := read_marker(note.body, shape):
                    entry |= {"kind": kind, "content": content.model_dump(mode="json")}
                    if opens:
                        entry["place"] = (content.finding.path, content.finding.line)
            yield entry


def write(file, text):
    assert not file.exists(), "A release's fixtures never change."
    FOLDER.mkdir(exist_ok=True)
    file.write_text(text, encoding="utf-8")


def write_notes(changes, forge):
    notes = list(described(changes))
    assert {note["kind"] for note in notes if "kind" in note} == set(MARKERS)
    write(notes_file(FOLDER, forge), json.dumps(notes, indent=2) + "\n")


@pytest.fixture(autouse=True)
def no_names_of_this_machine(monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "host")
    monkeypatch.setattr("getpass.getuser", lambda: "operator")


def test_record_an_installation(world, database_url, talking, tmp_path):
    begun = world.cli("experiment", "start", "trial", "--reviewer", "generalist", "--arm", "new:effort=max")
    assert begun.status == 0, begun.err
    talk = talking(REVIEWBOT_SIGNING_KEY=SIGNING_KEY)
    changes = open_changes(world, talk.mr)
    review_twice_reply_and_override(world, talk)
    leave_jobs_unfinished(world, talk, *changes[1:])
    sql = dump(database_url)

    assert str(tmp_path.parent) not in sql
    file = dump_of(FOLDER, database_url)
    write(file, sql)
    totals = {
        name: value for name, value in world.cli(*REPORT).json.items() if isinstance(value, int | float)
    }
    write(file.with_suffix(".json"), json.dumps(totals, indent=2) + "\n")
    if database_url.startswith("sqlite"):
        write_notes(changes, "gitlab")


@pytest.mark.only_on("github", reason="The recorded installation is on GitLab.")
def test_record_notes_on_github(world, talking):
    talk = talking(REVIEWBOT_SIGNING_KEY=SIGNING_KEY)
    changes = open_changes(world, talk.mr)
    review_twice_reply_and_override(world, talk)
    write_notes(changes, "github")
