"""The three changes of a recording. Their commits and their projects' ids come out the same each time."""

import json

from tests.support.talk import BUG

LEAK = "log = open(name)"
SIGNING_KEY = "the key that signed the recorded notes"


def open_changes(world, first):
    first.push({"log.py": f"{LEAK}\n"})
    return first, world.merge_request({"cart.py": f"{BUG}\n"}), world.merge_request({"tax.py": "rate = 20\n"})


def fix_the_leak(first):
    first.push({"log.py": "log = Path(name).read_text()\n"})


def notes_file(release, forge):
    return release / f"{forge}-notes.json"


def replay(world, changes, file):
    """Puts the recorded notes back, as their authors wrote them."""
    notes = json.loads(file.read_text(encoding="utf-8"))
    threads = {}

    def author(note):
        return note["author"] or world.forge.site.bot

    for note in notes:
        if note["place"]:
            opened = changes[note["change"]].comment_on_line(author(note), note["body"], *note["place"])
            threads[note["thread"]] = opened.discussion
    fix_the_leak(changes[0])
    for note in notes:
        if not note["place"]:
            changes[note["change"]].comment(author(note), note["body"], threads.get(note["thread"]))
    for note in notes:
        if note["place"] and note["resolved"]:
            changes[note["change"]].resolve(author(note), threads[note["thread"]])
