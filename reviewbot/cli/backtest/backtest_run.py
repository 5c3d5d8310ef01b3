"""`reviewbot backtest`: confirms past bugs and has their changes reviewed, within one budget."""

import math
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from reviewbot.cli.backtest.backtest_options import Options
from reviewbot.cli.backtest.backtest_output import print_cases, print_results
from reviewbot.cli.backtest.backtest_page import write_page
from reviewbot.cli.backtest.past import Past, find_clone, search, settings_of_run
from reviewbot.cli.evaluate import eval_run
from reviewbot.cli.exits import Exit
from reviewbot.cli.interruptions import interruptions
from reviewbot.cli.terminal import say
from reviewbot.core.change_ref import local_project
from reviewbot.core.errors import BudgetSpent, SetupError
from reviewbot.core.job_kinds import Kind
from reviewbot.core.models.catalogue import Usage
from reviewbot.core.notes.wording import count, dollars
from reviewbot.core.plan import Source
from reviewbot.insights.backtest import folder
from reviewbot.insights.backtest.budget import Budget, Purpose
from reviewbot.insights.backtest.confirmation import (
    Answer,
    Confirmer,
    confirmed,
    counts_by_evidence,
    kept_answers,
    still_open,
)
from reviewbot.insights.backtest.likely_cost import LikelyCost
from reviewbot.insights.backtest.past_cases import clean_case, confirmed_case
from reviewbot.insights.backtest.results import CaseResult, Costs, Results, Stop
from reviewbot.insights.evaluation.cases import Case, write_cases
from reviewbot.insights.evaluation.evaluator import Evaluator, sources_of
from reviewbot.insights.evaluation.run_folder import read_scores, unscored
from reviewbot.insights.judge import MAX_TOKENS, Judge
from reviewbot.insights.records import write_record
from reviewbot.insights.service_ledger import ServiceLedger
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.store import setting_changes
from reviewbot.store.ledger import call_rows

if TYPE_CHECKING:
    from reviewbot.cli.evaluate.relaying import Relays

# The share of the budget that confirmations leave for the reviews.
_REVIEWS_SHARE = 0.5
# A job holds back for its dearest next call, so with less than this many times its likely cost it is cut short.
_LEAST_TIMES_LIKELY = 3
_LARGEST_MATCHING = Usage(write_5m_tokens=15_000, output_tokens=MAX_TOKENS)


def run_backtest(options: Options) -> Exit:
    checkout = find_clone(options.clone)
    project = checkout.name
    operator = load_settings()
    options.window()
    out = options.out or operator.data_dir / "backtests" / re.sub(r"[^\w-]+", "-", project)
    folder.make_folder(out)
    with ExitStack() as stack:
        stack.enter_context(folder.alone_in(out))
        settings = settings_of_run(out, operator, options.settings).in_clone_of(checkout.origin)
        judge = eval_run.choose_judge(options.judge, [project], settings)
        folder.keep_to_judge(out, judge, relayed=bool(options.relay))
        relays = None
        if options.relay:
            from reviewbot.cli.evaluate.relaying import Relays

            eval_run.require_relayable([project], settings, judge)
            relays = Relays(options.relay, ["confirm", *([] if options.cases_only else ["reviews", "judge"])])
            settings = relays.serve(stack, settings)
        services = eval_run.services_for(settings, options.parallel)
        _require_models(services, project, judge, reviews=not options.cases_only)
        found = search(checkout, options, out)
        write_record(out / folder.SEARCH, found)
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="reviewbot-")))
        past = Past(checkout, found, services, judge, scratch)
        ledger = ServiceLedger(Kind.BACKTEST, operator, relayed=bool(relays))
        stop = stack.enter_context(interruptions())
        run = _Run(options, out, found, past, services, judge, relays, ledger, stop)
        results = run.results(past.notices(operator))
    cases_file = out / folder.CASES
    evaluate = options.eval_command(out, cases_file)
    if options.cases_only:
        print_cases(results, cases_file, evaluate, options.format)
    else:
        print_results(results, cases_file, evaluate, write_page(results, out), options.format)
    return Exit.NO_VERDICT if results.stopped else Exit.OK


def _require_models(services: Services, project: str, judge: str, *, reviews: bool) -> None:
    """Before the search, and before anything is paid for."""
    client = services.model_for(local_project(project))
    try:
        client.require(judge)
        if reviews:
            client.require(
                services.routing(local_project(project)).main_model(setting_changes.overrides(services.db))
            )
    except SetupError as error:
        raise SetupError(str(error).replace("review --dry-run", "backtest --dry-run")) from None


class _Run:
    def __init__(
        self,
        options: Options,
        out: Path,
        found: folder.Search,
        past: Past,
        services: eval_run.CaseServices,
        judge: str,
        relays: "Relays | None",
        ledger: ServiceLedger,
        stop: threading.Event,
    ) -> None:
        self._options = options
        self._out = out
        self._found = found
        self._past = past
        self._services = services
        self._judge = judge
        self._relays = relays
        self._ledger = ledger
        self._stop = stop
        reviews_usd = partial(call_rows.charged, services.db)
        self._budget = Budget(options.budget, out / folder.CHARGES, reviews_usd, stop)
        self._matching_usd = services.settings.catalogue.budget_price(judge).cost(_LARGEST_MATCHING)
        self._reviews_ended = False

    def results(self, notices: list[str]) -> Results:
        """Does what is left of the work."""
        self._announce()
        complete = self._confirm()
        cases = self._cases()
        # By id, since a relay numbers its folders in this order, which must not show the labels.
        listed = sorted((each.case for each in cases), key=lambda case: case.id)
        write_cases(self._out / folder.CASES, listed)
        short_of_money = False
        if not self._options.cases_only:
            short_of_money = self._review(listed)
            cases = self._cases()
            complete = complete and all(each.score for each in cases)
        stopped = None
        if not complete:
            money = short_of_money or self._budget.ran_out
            stopped = Stop.INTERRUPTED if self._stop.is_set() else Stop.BUDGET if money else Stop.FAILURES
        models = call_rows.models_called(self._services.db)
        return Results(
            project=self._found.project,
            since=self._found.since,
            until=self._found.until,
            review_models=models,
            judge=self._judge,
            relayed=bool(self._relays),
            cases=cases,
            confirmations=counts_by_evidence(self._answers()),
            costs=Costs(
                confirming=self._billed(self._budget.spent_on("confirmation"), [self._judge]),
                reviewing=self._billed(self._budget.reviews_usd(), models),
                matching=self._billed(self._budget.spent_on("matching"), [self._judge]),
            ),
            budget_usd=self._budget.limit,
            stopped=stopped,
            notices=[self._budget_advice(), *notices] if stopped is Stop.BUDGET else notices,
        )

    def _billed(self, usd: float, models: list[str]) -> float | None:
        catalogue = self._services.settings.catalogue
        return None if usd and any(catalogue[model].price is None for model in models) else usd

    def _answers(self) -> list[Answer]:
        return kept_answers(self._out, self._found.history.candidates)

    def _likely_cost(self) -> LikelyCost:
        """Of the work that is left."""
        history = self._found.history
        answers = self._answers()
        waiting = {each.case.head for each in self._cases() if not each.score}
        changes = [*(each.candidate.change for each in confirmed(answers)), *history.never_fixed]
        return self._past.likely_cost(
            still_open(history.candidates, answers),
            self._options.bugs - len(confirmed(answers)),
            [change for change in changes if change.head in waiting],
            reviews=not self._options.cases_only,
        )

    def _budget_advice(self) -> str:
        needed = (self._budget.spent + self._likely_cost().usd + self._matching_usd) / _REVIEWS_SHARE
        enough = math.ceil(max(needed, self._budget.limit + 1))
        return (
            "A call starts only if its worst case fits, so some of the budget is left. "
            f"--budget {enough} is likely to finish the run."
        )

    def _announce(self) -> None:
        cost = self._likely_cost()
        spent = f", of which {dollars(self._budget.spent)} is spent" if self._budget.spent else ""
        work = {"confirmation": cost.confirmations, "review": cost.reviews}
        counts = " and ".join(count(number, name) for name, number in work.items() if number)
        likely = (
            f"Likely cost: {dollars(cost.usd)}, for about {counts}." if counts else "Nothing is left to do."
        )
        say(f"Budget: {dollars(self._budget.limit)}{spent}. {likely}")
        say(f"The run is kept in {self._out}. Ctrl-C stops it, and the same command resumes it.")

    def _judge_for(self, purpose: Purpose, keep: float) -> Judge:
        client = self._services.model_for(local_project(self._found.project))
        meter = partial(self._budget.call, purpose, keep)
        return Judge(client, self._services.settings, self._judge, self._stop, meter, self._ledger)

    def _confirm(self) -> bool:
        """Whether it found enough bugs, or all that there are."""
        options = self._options
        for_reviews = 0 if options.cases_only else self._budget.limit * _REVIEWS_SHARE
        judge = self._judge_for("confirmation", max(for_reviews - self._budget.reviews_usd(), 0))
        confirmer = Confirmer(self._past.repository, self._past.question, judge, self._out, say)
        complete = confirmer.run(self._found.history.candidates, options.bugs, options.parallel, self._stop)
        if self._relays:
            self._relays.finish("confirm")
        return complete

    def _cases(self) -> list[CaseResult]:
        project = self._found.project
        scores = {score.case: score for score in read_scores(self._out)}
        bugs = confirmed(self._answers())[: self._options.bugs]
        clean = self._found.history.never_fixed[: self._options.clean]
        cases = [
            *((confirmed_case(project, answer), answer.candidate) for answer in bugs),
            *((clean_case(project, change), None) for change in clean),
        ]
        return [
            CaseResult(self._past.with_withheld(case), candidate, scores.get(case.id))
            for case, candidate in cases
        ]

    def _review(self, cases: list[Case]) -> bool:
        """Whether any review was left for want of money."""
        left = unscored(self._out, cases)
        if not left or self._stop.is_set():
            return False
        # In turns, so that a run which stops early has measured both bugs and noise.
        turns = zip_longest(
            (case for case in left if case.defects), (case for case in left if not case.defects)
        )
        with (
            sources_of([case for case in chain(*turns) if case], self._options.clone) as sources,
            eval_run.reviewing(
                self._services, cases, self._stop, self._relays, self._ledger, self._allowance
            ) as run_review,
        ):
            matcher = self._judge_for("matching", 0)
            evaluator = Evaluator(self._services.db, run_review, matcher, self._out, say)
            evaluator.run(sources, self._options.parallel, self._stop)
        return evaluator.short_of_money

    @contextmanager
    def _allowance(self, case: Case, _source: Source) -> Iterator[float | None]:
        # To go on with the cheaper changes alone would skew the result.
        if self._reviews_ended:
            raise BudgetSpent
        usual = self._services.policy(local_project(case.project)).defaults.job_budget_usd
        least = min(self._past.review_usd(case) * _LEAST_TIMES_LIKELY, usual)
        try:
            with self._budget.hold(usual, least, self._matching_usd) as usd:
                yield usd if usd < usual else None
        except BudgetSpent:
            self._reviews_ended = True
            raise
