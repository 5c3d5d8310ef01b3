"""`reviewbot backtest --dry-run`: the candidates and the likely cost, with no key and nothing kept."""

from pathlib import Path
from tempfile import TemporaryDirectory

from reviewbot.cli.backtest.backtest_options import Options
from reviewbot.cli.backtest.backtest_output import print_dry_run
from reviewbot.cli.backtest.past import Past, find_clone, search, settings_of_run
from reviewbot.cli.evaluate.eval_run import choose_judge
from reviewbot.insights.backtest.past_cases import suspected_cases
from reviewbot.insights.backtest.results import DryRun
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings


def print_plan(options: Options) -> None:
    checkout = find_clone(options.clone)
    operator = load_settings()
    with TemporaryDirectory(prefix="reviewbot-") as scratch:
        settings = settings_of_run(Path(scratch) / "run", operator, options.settings).in_clone_of(
            checkout.origin
        )
        judge = choose_judge(options.judge, [checkout.name], settings)
        # An unknown provider should show now, and not in the real run.
        settings.provider_of(judge)
        found = search(checkout, options, None)
        history = found.history
        past = Past(checkout, found, Services(settings), judge, Path(scratch))
        clean = history.never_fixed[: options.clean]
        cost = past.likely_cost(history.candidates, options.bugs, clean, reviews=not options.cases_only)
        notices = past.notices(operator)
    cases = suspected_cases(found.project, history.candidates)
    dry = DryRun(
        project=found.project,
        since=found.since,
        until=found.until,
        history=history,
        bugs=min(options.bugs, len(cases)),
        clean=len(clean),
        likely_cost_usd=cost.usd,
        budget_usd=options.budget,
        notices=notices,
    )
    print_dry_run(dry, cases, options.command(), options.format)
