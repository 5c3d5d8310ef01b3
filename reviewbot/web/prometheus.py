"""Prometheus metrics. They come from the database, so any `serve` speaks for the whole fleet."""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from reviewbot.core.job_kinds import REVIEWS
from reviewbot.core.job_states import ENDED, JobState
from reviewbot.intake.admission import Conditions
from reviewbot.jobs.services import Services
from reviewbot.store.ledger import metrics
from reviewbot.store.scheduling import breakers, workers
from reviewbot.web.token_expiry import TokenExpiry

_QUANTILES = (0.5, 0.95, 1)


class Metrics(Collector):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._tokens = {name: TokenExpiry(services, name) for name in services.settings.forges}

    def collect(self) -> Iterator[Metric]:
        yield from self._queue()
        yield from self._last_hour()
        yield self._breakers()
        yield from self._token_lives()

    def _token_lives(self) -> Iterator[Metric]:
        for name, token in self._tokens.items():
            if (days := token.days_left()) is not None:
                metric = f"{name.replace('-', '_')}_token_days_left"
                yield _single(metric, f"Days until the token of {name} expires.", days)

    def _queue(self) -> Iterator[Metric]:
        db = self._services.db
        active = metrics.active_jobs(db)
        counts = {state: count for state, (count, _) in active.items()}
        ages = {state: age for state, (_, age) in active.items()}
        yield _by("state", "jobs", "Jobs that have not ended.", counts)
        yield _by("state", "queue_age_seconds", "The age of the oldest such job.", ages)
        yield _single("events_waiting", "Events not yet looked into.", metrics.waiting_events(db))
        yield _single("workers", "Processes that run jobs.", len(workers.alive(db)))

    def _last_hour(self) -> Iterator[Metric]:
        jobs = metrics.ended_last_hour(self._services.db)
        outcomes = Counter(job.state for job in jobs)
        reviews = [job for job in jobs if job.kind in REVIEWS]
        verdicts = Counter(job.verdict for job in reviews if job.verdict)
        yield _by(
            "outcome", "last_hour_jobs", "Jobs that ended.", {state: outcomes[state] for state in ENDED}
        )
        yield _by("verdict", "last_hour_verdicts", "The verdicts of reviews.", verdicts)

        times = sorted(
            job.finished_at - job.created_at
            for job in reviews
            if job.state == JobState.DONE and job.finished_at
        )
        ranks = {str(share): times[ceil(share * len(times)) - 1] for share in _QUANTILES if times}
        yield _by(
            "quantile", "last_hour_job_seconds", "From request to end, for reviews that are done.", ranks
        )

        hits = metrics.shared_hits_last_hour(self._services.db)
        results = {"hit": hits[True], "miss": hits[False]}
        yield _by("cache", "last_hour_first_calls", "First calls that share a prefix.", results)

    def _breakers(self) -> Metric:
        settings = self._services.settings
        states = dict.fromkeys(settings.catalogue.chain(settings.model), "closed")
        states |= breakers.states(self._services.db)
        gauge = GaugeMetricFamily(
            "reviewbot_breaker", "1 for the state that a model's breaker is in.", labels=("model", "state")
        )
        for model, current in states.items():
            for state in ("closed", "half_open", "open"):
                gauge.add_metric((model, state), state == current)
        return gauge


class MoneyMetrics(Collector):
    """These name projects, and tell a stranger how much more would use a budget up."""

    def __init__(self, services: Services) -> None:
        self._services = services

    def collect(self) -> Iterator[Metric]:
        cost = sum(job.cost_usd for job in metrics.ended_last_hour(self._services.db))
        yield _single("last_hour_cost_usd", "What the jobs that ended cost.", cost)
        conditions = Conditions(self._services)
        labels = ("period", "scope", "name")
        limit = GaugeMetricFamily("reviewbot_budget_usd", "A budget.", labels=labels)
        used = GaugeMetricFamily("reviewbot_budget_used_usd", "How much of it is spent.", labels=labels)
        for budget in conditions.budgets(conditions.spent("month")):
            values = (budget.period, budget.scope, budget.name)
            limit.add_metric(values, budget.usd)
            used.add_metric(values, budget.spent(conditions.spent(budget.period)))
        yield from (limit, used)


def _single(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"reviewbot_{name}", meaning, value)


def _by(label: str, name: str, meaning: str, values: Mapping[Any, float]) -> Metric:
    gauge = GaugeMetricFamily(f"reviewbot_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
