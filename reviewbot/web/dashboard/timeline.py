"""Lays a job's runs and calls out on one time axis."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewbot.core.notes.wording import run_label
from reviewbot.llm.reply import Ending, Fault
from reviewbot.store.schema import Call, Job, Run
from reviewbot.store.spend import WARM_UP

_THINNEST_PERCENT = 0.4
_SOUND: dict[str, str] = {
    "sent": "Under way",
    "warmed": "Warmed the cache",
    Ending.TOOL_CALLS: "Used tools",
    Ending.TEXT: "Answered",
}
_FAULTY: dict[str, str] = {
    "interrupted": "Interrupted",
    "unparsed_call": "Wrote an unreadable tool call",
    Ending.LENGTH: "Reached the output limit",
    Ending.CONTEXT_FULL: "Filled the model's window",
    Ending.REFUSAL: "The model declined",
    Ending.OTHER: "Ended early",
    Fault.PROVIDER: "The provider failed",
    Fault.STALLED: "The provider went silent",
    Fault.UNAVAILABLE: "The model was unavailable",
    Fault.BARRED: "Not sent: the model was off or paused",
    Fault.SETUP: "A key or setting is wrong",
    Fault.NO_PER_MESSAGE_EFFORT: "The effort setting was refused",
    Fault.OVERFLOW: "Too large for the model",
    Fault.PROMPT_CUT: "The server cut the prompt",
    Fault.REJECTED: "The request was refused",
    Fault.DEADLINE: "Ran out of time",
    Fault.STOPPED: "Stopped with the job",
}


def outcome_words(call: Call) -> str:
    """A provider may give a reason of its own for ending."""
    return _SOUND.get(call.outcome) or _FAULTY.get(call.outcome) or f"Ended early ({call.outcome})"


def is_fault(call: Call) -> bool:
    return call.outcome not in _SOUND


@dataclass(frozen=True)
class Lane:
    name: str
    # None for the calls that warm the cache.
    run: Run | None
    calls: list[Call]


@dataclass(frozen=True)
class Timeline:
    start: float
    end: float
    lanes: list[Lane]

    @property
    def seconds(self) -> float:
        return max(self.end - self.start, 0.1)

    def span(self, start: float, end: float | None) -> dict[str, str]:
        """The attributes of an SVG rectangle. What has no end yet reaches the edge."""
        width = max(100 * ((end or self.end) - start) / self.seconds, _THINNEST_PERCENT)
        return {"x": f"{100 * (start - self.start) / self.seconds:.2f}%", "width": f"{width:.2f}%"}


def timeline_of(job: Job, runs: Sequence[Run], calls: Sequence[Call], now: float) -> Timeline:
    lanes = []
    if warming := [call for call in calls if call.run_id is None]:
        lanes.append(Lane(WARM_UP, None, warming))
    for run in runs:
        name = run_label(run.reviewer, run.part, (other.part for other in runs))
        lanes.append(Lane(name, run, [call for call in calls if call.run_id == run.id]))
    start = min([job.started_at or job.created_at, *(call.started_at for call in calls)])
    end = max([job.finished_at or now, *(call.started_at + call.seconds for call in calls)])
    return Timeline(start, end, lanes)
