"""What the bot's own notes on a merge request say."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewbot.core.findings import Finding
from reviewbot.core.markers import Raised, Update, has_marker, read_marker
from reviewbot.core.merge_request import Discussion, Note
from reviewbot.core.state import State


@dataclass(frozen=True)
class Thread:
    """A discussion that the bot opened for a finding."""

    discussion: Discussion
    raised: Raised
    # The bot's replies, by note id.
    updates: dict[int, Update]

    @property
    def opening(self) -> Note:
        return self.discussion.notes[0]

    @property
    def latest(self) -> Finding:
        return self.updates[max(self.updates)].finding if self.updates else self.raised.finding


@dataclass(frozen=True)
class Board:
    discussions: Sequence[Discussion]
    summaries: list[Note]
    state: State | None
    threads: dict[str, Thread]


def read_board(discussions: Sequence[Discussion], bot: int) -> Board:
    summaries, threads = [], {}
    for discussion in discussions:
        if not discussion.notes or (opening := discussion.notes[0]).author.id != bot:
            continue
        if has_marker(opening.body, State):
            summaries.append(opening)
        elif raised := read_marker(opening.body, Raised):
            own = (note for note in discussion.notes[1:] if note.author.id == bot)
            updates = {note.id: update for note in own if (update := read_marker(note.body, Update))}
            threads[raised.finding.key] = Thread(discussion, raised, updates)
    summaries.sort(key=lambda note: note.id)
    return Board(
        discussions, summaries, read_marker(summaries[0].body, State) if summaries else None, threads
    )


def recall(board: Board) -> State:
    """The summary's state, with the threads of any job that ended before it could write the summary."""
    state = board.state or State()
    return state.model_copy(update={"findings": with_strays(state.findings, board)})


def _gist(finding: Finding) -> tuple[bool, str]:
    return finding.standing, finding.severity


def with_strays(findings: Sequence[Finding], board: Board) -> list[Finding]:
    known = {finding.key: finding for finding in findings}
    for key, thread in board.threads.items():
        latest = thread.latest
        if key not in known:
            known[key] = latest.changed(event=None, needs_check=True, stray=True)
        elif thread.updates and not known[key].event and _gist(latest) != _gist(known[key]):
            known[key] = known[key].changed(status=latest.status, severity=latest.severity)
    return list(known.values())
