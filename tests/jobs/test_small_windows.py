"""Random changes and windows, planned against real git."""

import re

from hypothesis import example, given, settings
from hypothesis import strategies as st

from reviewbot.core.errors import SetupError
from reviewbot.core.models.catalogue import CHARS_PER_TOKEN
from reviewbot.core.plan import Source
from reviewbot.core.review_state import ReviewState, Version
from reviewbot.core.verdict.outcome import earns_approval
from reviewbot.git.bare import create_bare
from reviewbot.git.repository import Repository
from reviewbot.jobs.change.scope import find_scope
from reviewbot.jobs.review.planning import plan_change
from reviewbot.jobs.review.waking import reviewer_run
from reviewbot.sandbox.forge.origin import Repository as Origin
from reviewbot.settings import Settings

# Runs of lines: how many, how wide, and of which letter.
RUNS = st.tuples(st.integers(1, 60), st.sampled_from([0, 30, 30, 200]), st.sampled_from("a語"))
LONG_LINE = st.tuples(st.just(1), st.integers(500, 9_000), st.just("a"))
CHANGES = st.dictionaries(
    st.sampled_from(["a.py", "auth/b.py", "x/c.go", "docs/d.md", "tests/test_e.py"]),
    st.lists(st.one_of(RUNS, RUNS, LONG_LINE), min_size=1, max_size=3),
    min_size=1,
)


def lines_of(path, runs):
    return [
        f"{path}_{run}_{row} {letter * width}."
        for run, (count, width, letter) in enumerate(runs)
        for row in range(count)
    ]


def plan(folder, files, guide, description, windows):
    origin = Origin(folder / "origin.git", borrow=None, fork_of=None)
    create_bare(folder / "ours.git", "sha1")
    (folder / "ours.git/objects/info/alternates").write_text(f"{folder}/origin.git/objects\n")
    before = {"AGENTS.md": "Be kind.\n" * guide}
    after = {path: "\n".join(lines) + "\n" for path, lines in files.items()}
    version = Version(base=origin.commit([], before, "Base"), head=origin.commit([], before | after, "Head"))
    source = Source(
        version=version,
        target_branch="main",
        trusted=version.base,
        title="A",
        description="Why. " * description,
    )
    config = Settings(
        model="lead",
        reviewers={"security": {"model": "other"}},
        models={name: {"context_tokens": tokens} for name, tokens in windows.items()},
    )
    repository = Repository(folder / "ours.git")
    return plan_change(
        repository, source, find_scope(repository, source, ReviewState(), config, [], full=False), config
    )


@settings(max_examples=25)
@given(
    change=CHANGES,
    guide=st.sampled_from([1, 300, 9_000]),
    description=st.sampled_from([0, 3_000]),
    lead=st.integers(6_000, 70_000),
    other=st.sampled_from([16_000, 1_000_000]),
)
@example(change={"a.py": [(9, 30, "a"), (1, 9_000, "a")]}, guide=1, description=0, lead=10_000, other=16_000)
@example(change={"auth/b.py": [(60, 200, "語")]}, guide=9_000, description=3_000, lead=70_000, other=16_000)
def test_every_changed_line_is_in_a_request_that_fits_or_nothing_is_approved(
    tmp_path_factory, change, guide, description, lead, other
):
    files = {path: lines_of(path, runs) for path, runs in change.items()}
    windows = {"lead": lead, "other": other}
    try:
        planned = plan(tmp_path_factory.mktemp("window"), files, guide, description, windows)
    except SetupError as error:
        assert lead < 8_192
        assert "context_tokens" in str(error)
        return

    sent = set()
    prefixes = {run.assignment.part: run.prefix for run in planned.first_round if run.shares_prefix}
    woken = [reviewer_run(member, prefixes[member.part]) for member in planned.plan.standby]
    for run in [*planned.first_round, *woken]:
        prefix = run.prefix
        text = prefix.first_block + prefix.guidance + prefix.change + run.assignment.brief
        assert len(text.encode()) / CHARS_PER_TOKEN <= 0.8 * windows[run.assignment.model]
    for prefix in prefixes.values():
        sent |= set(re.findall(r"(?m)^\d+\+(.*)$", prefix.change))
    state = planned.plan.state
    missed = {path for path, lines in files.items() if not sent.issuperset(lines)}
    assert missed == {item.path for item in state.unread}
    assert missed <= {path for group in state.outstanding for path in group.paths}
    assert earns_approval(state) == (not missed)
    if any("Be kind." not in prefix.guidance for prefix in prefixes.values()):
        assert any("Guidance was left out" in notice for notice in state.notices)
