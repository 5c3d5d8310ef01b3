"""`reviewbot eval`: gives the evaluator a worker in this process to run its reviews."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from reviewbot.cli.interruptions import interruptions
from reviewbot.cli.shared_options import JUDGE
from reviewbot.cli.terminal import say
from reviewbot.core.change_ref import LOCAL, ChangeRef, local_project
from reviewbot.core.config.routing import default_judge, models_of
from reviewbot.core.errors import SetupError
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.core.job_states import Origin
from reviewbot.core.models.catalogue import DEFAULT_PROVIDER
from reviewbot.core.plan import Source
from reviewbot.insights.evaluation.cases import Case
from reviewbot.insights.evaluation.evaluator import Evaluator, RunReview, sources_of
from reviewbot.insights.evaluation.run_folder import scores_of, unscored
from reviewbot.insights.evaluation.scoring import Score
from reviewbot.insights.judge import Judge
from reviewbot.insights.service_ledger import ServiceLedger
from reviewbot.jobs.services import Services
from reviewbot.llm.model_client import ModelClient
from reviewbot.settings import Settings
from reviewbot.store import jobs, setting_changes
from reviewbot.store.schema import Job
from reviewbot.worker.celery.embedded import embedded_worker, run_job

if TYPE_CHECKING:
    from reviewbot.cli.evaluate.relaying import Relays

_THREADS_FOR_A_CASE = 12
# Each tick of each waiting case queries the database.
_RELAYED_TICK_SECONDS = 2

# Is entered before each review, which it may refuse, and gives the job's budget if that must be lower.
Allowance = Callable[[Case, Source], AbstractContextManager[float | None]]


class CaseServices(Services):
    """A relayed case's calls go to an endpoint of its own."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._clients: dict[tuple[str, ...], ModelClient] = {}

    @contextmanager
    def relayed(self, project: str, relays: "Relays", number: int) -> Iterator[None]:
        with relays.reviewing(number, self.settings) as settings:
            self._clients[project,] = ModelClient(settings)
            try:
                yield
            finally:
                del self._clients[project,]

    def model_for(self, *projects: ChangeRef) -> ModelClient:
        shared = super().model_for(*projects)
        own = self._clients.get(tuple(each.project for each in projects))
        return own.restricted(shared.refusal) if own else shared


def choose_judge(given: str | None, projects: list[str], settings: Settings) -> str:
    services = Services(settings)
    routings = [services.routing(local_project(project)) for project in projects or [""]]
    overrides = setting_changes.overrides(services.db)
    judge = given or overrides.usable(
        default_judge(JUDGE, routings, overrides, "--judge"), settings.catalogue
    )
    overrides.require_judge(judge, "--judge")
    return judge


def services_for(settings: Settings, parallel: int) -> CaseServices:
    return CaseServices(settings.model_copy(update={"threads": parallel * _THREADS_FOR_A_CASE}))


def run_cases(
    cases: list[Case],
    settings: Settings,
    out: Path,
    clones: Path,
    parallel: int,
    judge: str,
    relays: "Relays | None",
    ledger: ServiceLedger,
) -> list[Score]:
    if left := unscored(out, cases):
        services = services_for(settings, parallel)
        matching = services.model_for(*(local_project(case.project) for case in left))
        matching.require(judge)
        with (
            sources_of(left, clones) as sources,
            interruptions() as stop,
            reviewing(services, cases, stop, relays, ledger) as run_review,
        ):
            matcher = Judge(matching, settings, judge, stop, ledger=ledger)
            Evaluator(services.db, run_review, matcher, out, say).run(sources, parallel, stop)
    return scores_of(out, cases)


@contextmanager
def reviewing(
    services: CaseServices,
    cases: list[Case],
    stop: threading.Event,
    relays: "Relays | None",
    ledger: ServiceLedger,
    allowance: Allowance = lambda _case, _source: nullcontext(),
) -> Iterator[RunReview]:
    """A case's place in `cases` is the number of its folder in the relay."""
    with embedded_worker(services) as worker:

        def run_review(case: Case, source: Source) -> Job:
            relayed = (
                services.relayed(case.project, relays, cases.index(case) + 1) if relays else nullcontext()
            )
            with relayed, allowance(case, source) as budget_usd:
                ref = ChangeRef(LOCAL, case.project, None)
                request = ReviewRequest(post=False, local=source, budget_usd=budget_usd)
                job = jobs.start(services.db, ref, Origin.CLI, request, services.settings.lease_seconds)
                if relays:
                    return run_job(worker.canvas, job, stop, tick_seconds=_RELAYED_TICK_SECONDS)
                try:
                    return run_job(worker.canvas, job, stop)
                finally:
                    ledger.add_review(services.db, job, case.id)

        yield run_review


def require_relayable(projects: list[str], settings: Settings, judge: str) -> None:
    """The relay stands in for Anthropic alone. A call to another provider would really be sent, and paid for."""
    services = Services(settings)
    overrides = setting_changes.overrides(services.db)
    configs = [overrides.over(services.policy(local_project(project)).defaults) for project in projects]
    named = {model for config in configs for model in models_of(config).values()}
    for model in sorted({name for first in (judge, *named) for name in settings.catalogue.chain(first)}):
        if settings.catalogue[model].provider != DEFAULT_PROVIDER:
            raise SetupError(f"--relay takes only Anthropic's models, and {model} is not one.")
