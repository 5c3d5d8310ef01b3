"""Draws or resumes an audit's sample, and has the judges label each finding."""

import threading
from collections.abc import Callable, Collection
from pathlib import Path

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.config.routing import Routing
from reviewbot.core.errors import Stopped, TransientError
from reviewbot.core.job_kinds import Kind
from reviewbot.core.notes.wording import count
from reviewbot.insights.audit import labels
from reviewbot.insights.audit.audit_folder import AuditFolder, AuditOptions, AuditRecord
from reviewbot.insights.audit.judge_endpoint import JudgeEndpoint
from reviewbot.insights.audit.sampling import draw
from reviewbot.insights.parallel import run_each
from reviewbot.insights.service_ledger import ServiceLedger
from reviewbot.resources import prompt
from reviewbot.settings import Settings
from reviewbot.store.database import open_database


class Auditor:
    """Nothing is written or spent before `judge`."""

    def __init__(
        self,
        options: AuditOptions,
        out: Path,
        settings: Settings,
        judges_for: Callable[[Collection[ChangeRef]], list[str]],
    ) -> None:
        self._catalogue = settings.catalogue
        self._ledger = ServiceLedger(Kind.AUDIT, settings)
        self._folder = AuditFolder(out)
        stored = self._folder.stored()
        self.sample = (
            stored.sample
            if stored
            else draw(open_database(settings.database), options.sides, options.reviews, options.seed)
        )
        self.options = options.model_copy(update={"judges": judges_for(self.sample.projects)})
        self.judges = [JudgeEndpoint(judge, settings) for judge in self.options.judges]
        self._record = self._folder.record(self.options) or AuditRecord(
            options=self.options, rules=prompt("auditor"), sample=self.sample
        )
        self._judgements = [self._folder.judgements(item) for item in range(len(self.sample.items))]

    def unsettled(self) -> list[int]:
        return [item for item, given in enumerate(self._judgements) if labels.next_judge(given) is not None]

    def estimate(self) -> tuple[float, float]:
        """The lowest and the highest cost of what is left."""
        prices = [self._catalogue.budget_price(judge.model) for judge in self.judges]
        return labels.estimate(self.sample, self._judgements, self._record.rules, prices)

    def connect(self, routing_of: Callable[[ChangeRef], Routing]) -> None:
        projects = self.sample.projects
        for judge in self.judges:
            judge.connect(lambda: map(routing_of, projects))

    def judge(self, parallel: int, stop: threading.Event, progress: Callable[[str], None]) -> None:
        self._folder.begin(self._record)
        run_each(lambda item: self._judge_item(item, stop, progress), self.unsettled(), parallel, stop)

    def report(self) -> labels.Report:
        # Figures from a part would favour the reviews with few findings.
        if left := self.unsettled():
            raise Stopped(
                f"{count(len(left), 'finding')} left to judge. Run the same command again to resume."
            )
        return labels.report(self.sample, self._judgements)

    def _judge_item(self, item: int, stop: threading.Event, progress: Callable[[str], None]) -> None:
        given = self._judgements[item]
        question = self.sample.items[item].question
        try:
            while (turn := labels.next_judge(given)) is not None:
                if stop.is_set():
                    return
                asked = labels.dispute(question, given) if turn == 2 else question
                judgement = self.judges[turn].ask(self._record.rules, asked, stop, self._ledger)
                self._folder.save(item, turn, judgement)
                given.append(judgement)
            progress(f"Finding {item + 1} of {len(self._judgements)} is judged.")
        except TransientError as error:
            progress(f"Finding {item + 1} is left for the next run: {error}")
