"""A clone's past, as both a dry run and a real one read it: its candidates, their questions and their cost."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from reviewbot.cli.backtest.backtest_options import Options
from reviewbot.cli.estimate.estimate_run import plan_review
from reviewbot.cli.terminal import say
from reviewbot.core.change.selection import Privacy
from reviewbot.core.change_ref import LOCAL, ChangeRef, local_project
from reviewbot.core.errors import SetupError
from reviewbot.core.review_state import Version
from reviewbot.git.checkout import Checkout, NotARepository
from reviewbot.git.repository import Repository
from reviewbot.git.subprocesses import GitError
from reviewbot.insights.backtest.candidates import Candidate, PastChange
from reviewbot.insights.backtest.folder import Period, Search, kept_search
from reviewbot.insights.backtest.history.search import search_history
from reviewbot.insights.backtest.likely_cost import LikelyCost, likely_cost
from reviewbot.insights.backtest.past_cases import clean_case
from reviewbot.insights.backtest.question import CHANGE_CHARS, Question, question_for
from reviewbot.insights.evaluation.cases import Case
from reviewbot.insights.evaluation.evaluator import source_in
from reviewbot.insights.evaluation.run_folder import settings_for
from reviewbot.jobs.change.past_secrets import PastSecrets
from reviewbot.jobs.services import Services
from reviewbot.settings import Settings


def find_clone(path: Path) -> Checkout:
    if not path.is_dir():
        raise SetupError(f"{path} is not a folder. Name a clone on this machine.")
    try:
        return Checkout.find(path)
    except NotARepository:
        raise SetupError(
            f"{path.resolve()} is not in a git repository. Run this in a clone, or name one."
        ) from None
    except GitError as error:
        raise SetupError(f"git could not read the repository at {path}: {error.detail}") from None


def settings_of_run(out: Path, settings: Settings, file: Path | None) -> Settings:
    """Without the operator's standards, which may have been written after the very bugs."""
    return settings_for(out, settings, file).model_copy(update={"standards_dir": None})


def search(checkout: Checkout, options: Options, out: Path | None) -> Search:
    """The search that `out` holds, if it was made with these options."""
    period = Period(since=options.since, until=options.until, branch=options.branch)
    kept = kept_search(out, checkout.name) if out else None
    if kept and not checkout.resolve(kept.tip):
        raise SetupError(
            f"{out} holds a backtest of commit {kept.tip[:12]}, which this clone lacks. Give this one another --out."
        )
    if kept and kept.period == period:
        return kept
    since, until = options.window()
    tip = _tip(checkout, options.branch)
    history = search_history(options.clone, tip, since, until, say)
    return Search(project=checkout.name, period=period, tip=tip, since=since, until=until, history=history)


def _tip(checkout: Checkout, branch: str | None) -> str:
    if branch:
        if tip := checkout.resolve(branch) or checkout.resolve(f"origin/{branch}"):
            return tip
        raise SetupError(f"There is no branch named {branch!r} here. Check --branch, or fetch it first.")
    try:
        return checkout.default_commit()
    except SetupError:
        if tip := checkout.resolve("HEAD"):
            return tip
        raise SetupError("This repository has no commits yet, so it has no past bugs.") from None


class Past:
    def __init__(
        self, checkout: Checkout, found: Search, services: Services, judge: str, scratch: Path
    ) -> None:
        """The clone is read through a repository of our own, which is made in `scratch`."""
        self.project = found.project
        self._found = found
        self._services = services
        self._judge = judge
        checkout.share_objects(scratch / "past.git")
        self.repository = Repository(scratch / "past.git")
        never_send = services.policy(local_project(self.project)).never_send
        # A resumed search is older than the clone, and a branch may be.
        tips = {found.tip, _tip(checkout, None)}
        self._secrets = PastSecrets(self.repository, tips, never_send)
        self._privacy = cache(self._secrets.privacy)
        self._earlier_names = cache(self._secrets.earlier_names)

    def question(self, candidate: Candidate) -> Question:
        def privacy_of(change: PastChange) -> Privacy:
            return self._privacy(change.base, change.head)

        window = self._services.settings.catalogue[self._judge].context_tokens
        # As many characters as the window has tokens: with the fix, that fills about half of it.
        return question_for(self.repository, candidate, privacy_of, min(CHANGE_CHARS, window))

    def with_withheld(self, case: Case) -> Case:
        return case.model_copy(update={"withheld": self._earlier_names(case.base, case.head)})

    def review_usd(self, case: Case) -> float:
        source = source_in(self.repository.git_dir, case, Version(base=case.base, head=case.head))
        priced = plan_review(self._services, ChangeRef(LOCAL, case.project, None), source)
        return min(priced.cost_usd, priced.plan.config.job_budget_usd)

    def likely_cost(
        self, candidates: Sequence[Candidate], wanted: int, known: Sequence[PastChange], *, reviews: bool
    ) -> LikelyCost:
        def review_usd(change: PastChange) -> float:
            return self.review_usd(clean_case(self.project, change))

        price = self._services.settings.catalogue.budget_price(self._judge)
        return likely_cost(
            candidates,
            wanted,
            known,
            price,
            lambda each: len(self.question(each).text),
            review_usd if reviews else None,
        )

    def notices(self, operator: Settings) -> list[str]:
        settings = self._services.settings
        defaults = self._services.policy(local_project(self.project)).defaults
        notices = list(self._found.history.notices)
        if operator.standards_dir:
            notices.append("Your standards are left out, since they may have been written after these bugs.")
        if defaults.instructions or defaults.path_instructions:
            notices.append(
                "Reviewers read the instructions in your settings of today. "
                "Any that were written after these bugs flatter the result."
            )
        return notices + [
            f"No price is set for {name}, so it counts against the budget at the dearest known one."
            for name in dict.fromkeys((defaults.model, self._judge))
            if settings.catalogue[name].price is None
        ]
