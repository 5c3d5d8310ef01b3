"""Has a judge confirm candidates, from the likeliest down, until there are enough bugs."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import BaseModel

from reviewbot.core.errors import Stopped, TransientError
from reviewbot.git.repository import Repository
from reviewbot.insights.backtest.candidates import Candidate, Evidence
from reviewbot.insights.backtest.question import Bug, Judgement, Question, misplaced
from reviewbot.insights.backtest.results import Confirmations
from reviewbot.insights.judge import Judge
from reviewbot.insights.parallel import run_each
from reviewbot.insights.records import find_record, write_record
from reviewbot.resources import prompt

_WAIT_SECONDS = 0.2
# After so many failures in a row, the provider is taken to be down.
_MOST_FAILURES = 3


class Answer(BaseModel):
    candidate: Candidate
    # None if nothing of the candidate could be shown to a model.
    judgement: Judgement | None
    # Why a bug that the judge confirmed does not count.
    problem: str = ""

    @property
    def bug(self) -> Bug | None:
        return (
            self.judgement.bug if self.judgement and self.judgement.confirmed and not self.problem else None
        )


def kept_answers(out: Path, candidates: Sequence[Candidate]) -> list[Answer]:
    """In the candidates' order."""
    return [answer for each in candidates if (answer := find_record(_file(out, each), Answer))]


def confirmed(answers: Sequence[Answer]) -> list[Answer]:
    """One for each change."""
    first: dict[str, Answer] = {}
    for answer in answers:
        if answer.bug:
            first.setdefault(answer.candidate.change.head, answer)
    return list(first.values())


def counts_by_evidence(answers: Sequence[Answer]) -> dict[Evidence, Confirmations]:
    asked = Counter(answer.candidate.evidence for answer in answers)
    bugs = Counter(answer.candidate.evidence for answer in answers if answer.bug)
    return {evidence: Confirmations(asked[evidence], bugs[evidence]) for evidence in asked}


def still_open(candidates: Sequence[Candidate], answers: Sequence[Answer]) -> list[Candidate]:
    """Those without an answer, whose change and fix are not part of a confirmed bug."""
    answered = {_name(answer.candidate) for answer in answers}
    taken = {key for answer in answers if answer.bug for key in _keys(answer.candidate)}
    return [each for each in candidates if _name(each) not in answered and taken.isdisjoint(_keys(each))]


def _keys(candidate: Candidate) -> set[str]:
    """One fix counts once, since two cases of one bug would count it twice."""
    return {f"change {candidate.change.head}", f"fix {candidate.fix.head}"}


def _name(candidate: Candidate) -> str:
    return f"{candidate.change.head[:12]}-{candidate.fix.head[:12]}"


def _file(out: Path, candidate: Candidate) -> Path:
    return out / "confirmations" / f"{_name(candidate)}.json"


class Confirmer:
    def __init__(
        self,
        repository: Repository,
        question_for: Callable[[Candidate], Question],
        judge: Judge,
        out: Path,
        progress: Callable[[str], None],
    ) -> None:
        self._repository = repository
        self._question_for = question_for
        self._judge = judge
        self._out = out
        self._progress = progress
        self._changed = threading.Condition()
        self._answers: list[Answer] = []
        self._waiting: list[Candidate] = []
        self._wanted = 0
        self._asking: list[Candidate] = []
        self._failures = 0
        self._ended = False

    def run(self, candidates: Sequence[Candidate], wanted: int, parallel: int, stop: threading.Event) -> bool:
        """Writes each answer to the run's folder as it comes. True if there are enough bugs, or no more to ask."""
        self._answers = kept_answers(self._out, candidates)
        self._waiting = list(candidates)
        self._wanted = wanted
        run_each(lambda _: self._work(stop), range(parallel), parallel, stop)
        return len(confirmed(self._answers)) >= wanted or not still_open(candidates, self._answers)

    def _work(self, stop: threading.Event) -> None:
        while candidate := self._next(stop):
            try:
                self._keep(self._ask(candidate))
            except Stopped:
                self._ended = True
            except TransientError as error:
                self._failures += 1
                self._ended = self._ended or self._failures >= _MOST_FAILURES
                self._progress(f"{candidate.change.head[:10]} is left for the next run: {error}")
            finally:
                with self._changed:
                    self._asking.remove(candidate)
                    self._changed.notify_all()

    def _next(self, stop: threading.Event) -> Candidate | None:
        """Nothing is asked that an answer on its way could make needless."""
        with self._changed:
            while not (stop.is_set() or self._ended):
                self._waiting = still_open(self._waiting, self._answers)
                busy = {key for each in self._asking for key in _keys(each)}
                free = next((each for each in self._waiting if busy.isdisjoint(_keys(each))), None)
                if free and len(confirmed(self._answers)) + len(self._asking) < self._wanted:
                    self._waiting.remove(free)
                    self._asking.append(free)
                    return free
                if not self._asking:
                    break
                self._changed.wait(_WAIT_SECONDS)
        return None

    def _ask(self, candidate: Candidate) -> Answer:
        question = self._question_for(candidate)
        if not question.text:
            return Answer(candidate=candidate, judgement=None)
        judgement, _ = self._judge.ask(prompt("confirmer"), question.text, Judgement)
        problem = ""
        if judgement.confirmed and judgement.bug:
            problem = misplaced(self._repository, candidate.change.head, question, judgement.bug)
        return Answer(candidate=candidate, judgement=judgement, problem=problem)

    def _keep(self, answer: Answer) -> None:
        change = answer.candidate.change
        outcome = "confirmed" if answer.bug else "not confirmed" if answer.judgement else "withheld"
        with self._changed:
            # What is withheld depends on the operator's list, which may be another in the next run.
            if answer.judgement:
                write_record(_file(self._out, answer.candidate), answer)
                self._failures = 0
            self._answers.append(answer)
            found = len(confirmed(self._answers))
        self._progress(f"[{found}/{self._wanted}] {change.head[:10]} {outcome}: {change.title}")
