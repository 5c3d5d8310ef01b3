"""A merge request that is pushed to and reviewed again, each time with an empty database."""

from reviewbot.core.config.routing import SMALL_AT_ANTHROPIC
from tests.support.world import finding, numbered_lines, rule

BUG = "total = price / count"
CLEAN = numbered_lines(90)


def code(line=BUG, at=45):
    lines = CLEAN.splitlines()
    lines.insert(at - 1, line)
    return "\n".join(lines) + "\n"


def bug(severity="warning", title="Divides by zero", quote=BUG, line=45, path="app.py"):
    return finding(path, line, quote, severity, title)


class Story:
    def __init__(self, world, folder):
        self.world, self._folder, self._jobs = world, folder, 0
        self.mr = world.merge_request({"app.py": code()}, {"app.py": CLEAN})

    def review(self, *findings, push=None, fixed=(), options=()):
        if push is not None:
            self.mr.push(push if isinstance(push, dict) else {"app.py": push})
        self._jobs += 1
        self.world.set(REVIEWBOT_DATA_DIR=self._folder / f"job{self._jobs}")
        self.world.script.findings, self.world.script.fixed = findings, fixed
        return self.world.review(self.mr, *options)

    def begin(self, severity="warning"):
        """The key of the first review's finding."""
        return self.review(bug(severity)).json["findings"][0]["key"]

    def coordinator_joins(self, key):
        """The next job's one new finding is ruled to be this earlier one."""
        answers = self.world.script.answers

        def once(request):
            # The first check cannot join findings, so the question comes again.
            if request.model != SMALL_AT_ANTHROPIC:
                del answers["coordinator"]
            return rule({"finding": 1, "ruling": "duplicate", "duplicate_of": key})

        answers["coordinator"] = once

    def member(self, name, level):
        user = self.world.forge.add_user(name)
        self.mr.project.add_member(user, level)
        return user

    @property
    def thread(self):
        (thread,) = self.mr.threads
        return thread

    @property
    def replies(self):
        return [note.body for note in self.thread.notes[1:] if note in self.mr.bot_notes]

    @property
    def summary(self):
        (note,) = (note for note in self.mr.bot_notes if not note.position)
        return note.body.rpartition("\n")[0]
