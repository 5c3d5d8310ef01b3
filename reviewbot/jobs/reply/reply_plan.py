"""Plans the answer to a comment. It calls no model and stores nothing."""

from typing import NamedTuple

from reviewbot.core import limits, reviewers
from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Discussion
from reviewbot.core.errors import JobObsolete
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.findings.finding import Finding
from reviewbot.core.masking.secrets import mask
from reviewbot.core.notes.agent_prompt import without_agent_prompt
from reviewbot.core.notes.bot_notes import BotNotes, Thread
from reviewbot.core.plan import JobPlan, Prefix, Question, RunSpec, Source, Starting
from reviewbot.core.prompting import prefix, shortening, team, window
from reviewbot.core.prompting.background import background_block
from reviewbot.core.prompting.window import Window
from reviewbot.core.quoting import quoted, sections, shown
from reviewbot.core.roles import RESPONDER
from reviewbot.jobs import coordinator
from reviewbot.jobs.change.ci_results import log_tools, with_ci
from reviewbot.jobs.change.scope import Scope
from reviewbot.jobs.posting.lookups import read_notes
from reviewbot.jobs.rules.standards_folder import load_standards
from reviewbot.jobs.services import Services
from reviewbot.jobs.starting import open_change, posted_state
from reviewbot.llm.tools import definitions
from reviewbot.resources import prompt
from reviewbot.settings import Settings
from reviewbot.store import setting_changes

_NOTES_SHOWN = 20
_PATCH_BYTES = 40_000
# Of a small window.
_THREAD_SHARE = 0.25


class Subject(NamedTuple):
    """Where a comment is, and the finding that it is about, if any."""

    discussion: Discussion
    thread: Thread | None
    finding: Finding | None


def subject_of(question: Question, bot_notes: BotNotes, plan: JobPlan) -> Subject:
    discussion = next((each for each in bot_notes.discussions if each.id == question.discussion), None)
    if discussion is None:
        raise JobObsolete("the comment was deleted")
    if any(note.internal for note in discussion.notes):
        raise JobObsolete("the comment is internal")
    thread = next((each for each in bot_notes.threads.values() if each.discussion is discussion), None)
    findings = (each for each in plan.state.findings if thread and each.key == thread.raised.finding.key)
    return Subject(discussion, thread, next(findings, None))


def plan_reply(services: Services, ref: ChangeRef, question: Question) -> tuple[JobPlan, RunSpec]:
    change = services.change(ref)
    bot = change.forge.bot.id
    bot_notes = read_notes(change)
    *_, snapshot = change.until_settled(None)
    change.require_posting()
    earlier = posted_state(change, bot_notes, snapshot)
    start = Starting(source=change.source(snapshot), earlier=earlier)
    start.source = with_ci(start.source, change, linted=False)
    overrides = setting_changes.overrides(services.db)
    standards = load_standards(services.settings.standards_dir, services.settings.standards_url)
    with open_change(services, ref, start, overrides, standards, full=True) as (_, source, scope):
        plan = JobPlan(
            source=source,
            config=scope.rules.config,
            state=scope.state,
            tier=reviewers.tier_of(scope.files, scope.sensitive),
            lines=0,
            parts=[[file.path for file in scope.files]],
            since=scope.since,
            never_send=scope.private.never_send,
            prompts=overrides.prompts,
            standards=reviewers.in_scope(standards, [*scope.whole, *scope.files]),
            oversize_guides=scope.rules.oversize,
            possible_runs=[coordinator.possible_run(team.coordinator(scope.rules.config))],
        )
    subject = subject_of(question, bot_notes, plan)
    notes = _notes(subject.discussion, question, bot, source.author)
    return plan, _responder(services.settings, plan, scope, subject.finding, notes, question)


def _responder(
    settings: Settings,
    plan: JobPlan,
    scope: Scope,
    finding: Finding | None,
    notes: list[str],
    question: Question,
) -> RunSpec:
    about = [file for file in scope.whole if finding is None or file.path == finding.path]
    shown = about if sum(file.size for file in about) <= _PATCH_BYTES else []
    standing = [finding] if finding else [other for other in plan.state.findings if other.standing]
    documents = scope.rules.documents(file.path for file in about)
    assignment = team.coordinator(plan.config)
    assignment.reviewer = RESPONDER
    assignment.part = 0
    assignment.brief = (
        f"The thread is about finding {finding.key}." if finding else "The thread is not about one finding."
    )
    if question.wants_fix:
        assignment.brief = sections(assignment.brief, prompt("addenda/fix"))
    block = Prefix(
        tools=[*log_tools(plan.source), *definitions("read_files", "search_code", "submit_reply")],
        rules=prompt(RESPONDER),
        guidance=prefix.guidance_block(documents),
        change=_change(plan.source, scope, shown, standing, notes),
    )
    its_window = Window.smallest(settings.catalogue, [assignment.model], settings.max_tokens)
    if its_window.spare(block, assignment.brief) >= 0:
        return RunSpec(assignment, block)
    room = its_window.required_room(block, assignment.brief)
    block.guidance = prefix.guidance_block(shortening.guidance(documents, room))
    source = shortening.description(plan.source, room)
    standing = standing if finding else shortening.findings(standing, room)
    notes = _latest(notes, int(room * _THREAD_SHARE))
    for patches in (shown, []):
        block.change = _change(source, scope, patches, standing, notes, int(room * window.LISTING_SHARE))
        if its_window.spare(block, assignment.brief) >= 0:
            break
    return RunSpec(assignment, block)


def _change(
    source: Source,
    scope: Scope,
    patches: list[FilePatch],
    findings: list[Finding],
    notes: list[str],
    listing_room: int | None = None,
) -> str:
    others = [prefix.describe(file) for file in scope.whole if file not in patches]
    return sections(
        prefix.change_block(source, patches, [], scope.state.not_reviewed, findings, listing_room),
        prefix.listing("Also changed; read them if you need to", others, listing_room),
        background_block(source, listing_room or limits.BACKGROUND_CHARS, 0).text
        if source.failed_jobs
        else "",
        "## The thread, whose last comment you answer",
        *notes,
    )


def _latest(notes: list[str], room: int) -> list[str]:
    """The last is the one to answer, so it is kept even if it has to be cut."""
    last = [window.clip(note, room) for note in notes[-1:]]
    return [*reversed(window.those_that_fit(reversed(notes[:-1]), room - window.size(*last), str)), *last]


def _notes(discussion: Discussion, question: Question, bot: int, author: int | None) -> list[str]:
    notes = [note for note in discussion.notes if not note.system and note.id <= question.note]
    texts = []
    for note in notes[:1] + notes[1:][-_NOTES_SHOWN:]:
        ours = note.author.id == bot
        who = "You" if ours else "The change's author" if note.author.id == author else "A colleague"
        body = without_agent_prompt(note.body.rpartition("\n")[0]) if ours else note.body
        place = f" at {shown(note.position.place)}" if note.position and note is notes[0] else ""
        texts.append(f"### {who}{place}\n{quoted(limits.clip(mask(body), limits.FINDING_CHARS))}")
    return texts
