"""Random histories, planned against real git, and compared with a model that knows only sets of lines."""

import re
from itertools import count

from hypothesis import example, given, settings
from hypothesis import strategies as st

from reviewbot.core.change.increments import group_outstanding
from reviewbot.core.plan import Source
from reviewbot.core.review_state import ReviewState, Version
from reviewbot.git.bare import create_bare
from reviewbot.git.repository import Repository
from reviewbot.jobs.change.scope import find_scope
from reviewbot.jobs.review.planning import plan_change
from reviewbot.sandbox.forge.origin import Repository as Origin
from reviewbot.settings import load_settings

KINDS = ("add", "remove", "create", "delete", "rename", "revert", "rebase", "conflict")
STEPS = st.tuples(st.sampled_from(KINDS), st.integers(0, 11), st.sampled_from(("done", "failed", "skipped")))


def lines_of(files):
    return {line for lines in files.values() for line in lines}


class History:
    """Every line is unique, so its text says which one it is."""

    def __init__(self, folder):
        self.origin = Origin(folder / "origin.git", borrow=None, fork_of=None)
        create_bare(folder / "ours.git", "sha1")
        (folder / "ours.git/objects/info/alternates").write_text(f"{folder}/origin.git/objects\n")
        self.repository, self.numbers = Repository(folder / "ours.git"), count()
        self.base = {self.name(): [self.line() for _ in range(6)] for _ in range(2)}
        self.head, self.past, self.state = self.base, [self.base], ReviewState()
        self.base_commit = self.commit(self.base)
        # The lines that the head would have, had nothing been pushed since the last finished review.
        self.known = lines_of(self.base)

    def name(self):
        return f"file{next(self.numbers)}.py"

    def line(self):
        return f"line_{next(self.numbers)} = 0"

    def commit(self, files):
        texts = {path: "".join(f"{line}\n" for line in lines) for path, lines in files.items()}
        return self.origin.commit([], texts, "Step")

    def push(self, kind, pick):
        head = {path: list(lines) for path, lines in self.head.items()}
        path = sorted(head)[pick % len(head)] if head else None
        if kind == "revert":
            head = self.past[pick % len(self.past)]
        elif kind in ("rebase", "conflict"):
            self.move_base(head, path, kind == "conflict")
        elif kind == "create" or path is None:
            head[self.name()] = [self.line() for _ in range(4)]
        elif kind == "add":
            head[path].insert(pick % 7, self.line())
        elif kind == "remove" and len(head[path]) > 1:
            del head[path][pick % len(head[path])]
        elif kind == "rename":
            head[self.name()] = head.pop(path)
        else:
            del head[path]
        self.head = head
        self.past.append(head)

    def move_base(self, head, path, conflict):
        """The target gains a line. In a conflict, the author writes another in its place."""
        theirs = self.line()
        if path not in self.base:
            path = self.name()
        self.base = {**self.base, path: [theirs, *self.base.get(path, [])]}
        head[path] = [self.line() if conflict else theirs, *head.get(path, [])]
        self.base_commit, self.past = self.commit(self.base), [self.base]
        self.known.add(theirs)

    def review(self, finished):
        version = Version(base=self.base_commit, head=self.commit(self.head))
        source = Source(version=version, target_branch="main", trusted=version.base, title="A change")
        config = load_settings()
        scope = find_scope(self.repository, source, self.state, config, [], full=False)
        planned = plan_change(self.repository, source, scope, config)
        text = "\n".join(run.prefix.change for run in planned.first_round if run.shares_prefix)
        now = lines_of(self.head)
        due = {f"+{line}" for line in now - self.known} | {f"-{line}" for line in self.known - now}
        assert due <= set(re.findall(r"(?m)^\d+([+-].*)$", text))
        self.state = planned.plan.state
        if finished:
            self.known = now
        else:
            self.state.outstanding += group_outstanding(planned.plan.since)


@settings(max_examples=25)
@given(steps=st.lists(STEPS, min_size=3, max_size=7))
@example(steps=[("add", 0, "done"), ("revert", 0, "done")])
@example(steps=[("add", 0, "done"), ("rename", 1, "failed"), ("delete", 1, "done")])
@example(steps=[("add", 0, "done"), ("conflict", 0, "failed"), ("rename", 0, "done")])
def test_every_line_that_a_push_added_removed_or_took_back_is_sent(tmp_path_factory, steps):
    history = History(tmp_path_factory.mktemp("history"))
    for kind, pick, outcome in steps:
        history.push(kind, pick)
        if outcome != "skipped":
            history.review(finished=outcome == "done")
    history.review(finished=True)
