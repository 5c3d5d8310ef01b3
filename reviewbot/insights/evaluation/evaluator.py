"""Has labelled changes reviewed, several at once, and scores each review."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from reviewbot.core.errors import BudgetSpent, SetupError, Stopped, TransientError
from reviewbot.core.job_states import JobState, RunState
from reviewbot.core.plan import Source
from reviewbot.core.prompting.failed_jobs import with_failed_jobs
from reviewbot.core.review_state import ReviewState, Version
from reviewbot.git.checkout import Checkout, NotARepository
from reviewbot.git.local import snapshot
from reviewbot.git.repository import Repository
from reviewbot.git.subprocesses import GitError
from reviewbot.git.synthetic import write_change
from reviewbot.insights.evaluation.cases import Case
from reviewbot.insights.evaluation.run_folder import write_score
from reviewbot.insights.evaluation.scoring import Score, score
from reviewbot.insights.evaluation.spending import by_role
from reviewbot.insights.judge import Judge
from reviewbot.insights.parallel import run_each
from reviewbot.store import documents, jobs, runs
from reviewbot.store.database import Database
from reviewbot.store.ledger import call_rows
from reviewbot.store.schema import Job

# Runs one review to its end, and posts nothing.
RunReview = Callable[[Case, Source], Job]


@contextmanager
def sources_of(cases: list[Case], clones: Path) -> Iterator[list[tuple[Case, Source]]]:
    """All at once, so that every clone is checked before any money is spent."""
    with TemporaryDirectory(prefix="reviewbot-") as scratch:
        yield [(case, _source(case, clones, Path(scratch) / case.id)) for case in cases]


def _source(case: Case, clones: Path, scratch: Path) -> Source:
    if case.after:
        git_dir = scratch
        (base, head) = write_change(scratch, case.before, case.after)
    else:
        local = snapshot(_clone_of(case, clones), scratch, case.base, case.head)
        git_dir = local.git_dir
        base = local.base
        head = local.head
    return source_in(git_dir, case, Version(base=base, head=head))


def _clone_of(case: Case, clones: Path) -> Path:
    """`clones` may itself be the clone. It is asked first, as a project often has a folder of its own name."""
    with suppress(NotARepository, GitError):
        checkout = Checkout.find(clones) if clones.is_dir() else None
        if checkout and checkout.name == case.repo and checkout.resolve(case.head):
            return clones
    if not (clones / case.repo).is_dir():
        raise SetupError(
            f"Case {case.id} needs a clone of {case.repo} at {clones / case.repo}. Clone it, or set --repositories."
        )
    return clones / case.repo


def source_in(git_dir: Path, case: Case, version: Version) -> Source:
    """All that a review learns of a case. Its rules are those of the base."""
    source = Source(
        version=version,
        target_branch="",
        trusted=version.base,
        title=case.title,
        description=case.description,
        issues=[case.issue] if case.issue else [],
        background=case.background,
        threads=case.threads,
        git_dir=str(git_dir),
        withheld=case.withheld,
    )
    return with_failed_jobs(source, case.failed_jobs)


class Evaluator:
    def __init__(
        self, db: Database, run_review: RunReview, judge: Judge, out: Path, progress: Callable[[str], None]
    ) -> None:
        self._db = db
        self._run_review = run_review
        self._judge = judge
        self._out = out
        self._progress = progress
        self.short_of_money = False

    def run(self, sources: list[tuple[Case, Source]], parallel: int, stop: threading.Event) -> None:
        """Writes each score to the run's folder as it comes."""
        run_each(lambda pair: self._run_case(*pair), sources, parallel, stop)

    def _run_case(self, case: Case, source: Source) -> None:
        try:
            result = self._score(case, source, self._review(case, source))
        except (TransientError, Stopped) as error:
            self.short_of_money |= isinstance(error, BudgetSpent)
            self._progress(f"{case.id} is left for the next run: {error}")
            return
        write_score(self._out, result)
        self._progress(f"{case.id}: {result.verdict.replace('_', ' ')}")

    def _review(self, case: Case, source: Source) -> ReviewState:
        # A review that only lacks its judgement is not paid for again.
        job = jobs.last_finished(self._db, case.project, source.version.head)
        if job is None or self._was_short_of_money(job):
            job = self._run_review(case, source)
        if job.state != JobState.DONE:
            raise (SetupError if job.misconfigured else Stopped)(job.detail)
        if self._was_short_of_money(job):
            raise BudgetSpent
        state = documents.load(self._db, job.id, documents.OUTCOME, ReviewState)
        # An outage says nothing about the settings.
        if state.unfinished and not call_rows.answered(self._db, job.id):
            raise Stopped(state.unfinished[0])
        return state

    def _was_short_of_money(self, job: Job) -> bool:
        """A review that was cut short on less than its usual budget says nothing about the settings."""
        lowered = job.request.get("budget_usd") is not None
        return lowered and any(run.state != RunState.DONE for run in runs.of_job(self._db, job.id))

    def _score(self, case: Case, source: Source, state: ReviewState) -> Score:
        paths = sorted({finding.path for finding in state.open})
        assert source.git_dir, "a case is always on this disk"
        contents = Repository(Path(source.git_dir)).read([f"{source.version.head}:{path}" for path in paths])
        files = {
            path: (content or b"").decode(errors="replace")
            for path, content in zip(paths, contents, strict=True)
        }
        return score(case, state, files, by_role(self._db, state.receipt.job), self._judge)
