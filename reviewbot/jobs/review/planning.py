"""Turns a job's scope into a plan, prefixes and assignments. It calls no model and stores nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from reviewbot.core import limits, reviewers
from reviewbot.core.change import parts
from reviewbot.core.change.increments import group_outstanding
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.findings.citations import Standard, index
from reviewbot.core.findings.finding import Finding
from reviewbot.core.plan import Assignment, Plan, Prefix, RunSpec, Source, Starting, ToolDefinition
from reviewbot.core.prompting import window
from reviewbot.core.prompting.prefix import patch
from reviewbot.core.quoting import sections
from reviewbot.core.review_state import UNTRACKED, Skipped
from reviewbot.git.repository import Repository
from reviewbot.jobs import coordinator
from reviewbot.jobs.change.ci_results import log_tools
from reviewbot.jobs.change.scope import Scope
from reviewbot.jobs.review import waking
from reviewbot.jobs.review.drafting import Draft, Drafter
from reviewbot.jobs.review.remarks import with_remarks
from reviewbot.jobs.rules.standards_folder import load_standards
from reviewbot.llm.tools import definitions
from reviewbot.resources import prompt
from reviewbot.settings import Settings

# A part is cut a little smaller than seems needed, since each piece gets headings of its own.
_SPLIT_MARGIN = 0.9


@dataclass(frozen=True)
class Planned:
    plan: Plan
    first_round: list[RunSpec]
    # What the job's shadows start from, by experiment id.
    shadows: dict[int, Starting] = field(default_factory=dict)

    @property
    def assignments(self) -> list[Assignment]:
        return [spec.assignment for spec in self.first_round]


def reviewers_prefix(
    settings: Settings,
    standards: Sequence[Standard],
    guidance: str,
    change: str,
    *,
    issues: bool = False,
    remarks: bool = False,
    more_tools: Sequence[ToolDefinition] = (),
) -> Prefix:
    """Its first block is the same for every repository, but for `issues`, `remarks` and `more_tools`."""
    return Prefix(
        tools=[
            *more_tools,
            *definitions(
                "read_files",
                "search_code",
                *(["read_standard"] if standards else []),
                "submit_findings",
                issues=issues,
                remarks=remarks,
            ),
        ],
        rules=sections(prompt("shared"), index(standards) if standards else ""),
        rules_ttl=settings.rules_ttl,
        guidance=guidance,
        change=change,
    )


def plan_change(
    repository: Repository,
    source: Source,
    scope: Scope,
    settings: Settings,
    casts: bool = False,
    prompts: Mapping[str, str] | None = None,
    usable: Callable[[str], str] = str,
    *,
    unreviewed: bool = False,
) -> Planned:
    """`usable` gives the model that runs in place of one. An `unreviewed` change need not fit any window."""
    state = scope.state
    rules = scope.rules
    state.notices += rules.reviewer_notices()
    tier = reviewers.tier_of(scope.files, scope.sensitive)
    standards = load_standards(settings.standards_dir, settings.standards_url)
    source, remarks = with_remarks(repository, source, scope)
    bare = reviewers_prefix(
        settings,
        standards,
        "",
        "",
        issues=bool(source.issues),
        remarks=bool(remarks),
        more_tools=log_tools(source),
    )
    drafter = Drafter(repository, source, scope, settings, standards, bare, tier, prompts or {}, usable)
    drafts, too_large = _drafts(drafter, unreviewed=unreviewed)
    first_round = [spec for draft in drafts for spec in _runs_of(draft, prompts or {})]
    if first_round and not unreviewed:
        coordinator.require_room(settings, rules.config, prompts or {})
    state.notices += dict.fromkeys(notice for draft in drafts for notice in draft.notices)
    _leave_unread(too_large, scope)
    if drafts and not first_round:
        state.unfinished.append(
            "Nothing was read: both the code quality reviewer and the generalist are turned off."
        )
    # After the prefixes, since even the name of an untracked file is not sent.
    state.not_reviewed += [Skipped(path=path, reason=UNTRACKED, kind="withheld") for path in source.untracked]
    state.notices += source.notices

    plan = Plan(
        source=source,
        config=rules.config,
        casts=casts,
        prompts=dict(prompts or {}),
        tier=tier,
        parts=[[file.path for file in draft.files] for draft in drafts],
        since=scope.since,
        incremental=scope.incremental,
        lines=sum(file.changed for file in scope.files),
        never_send=scope.private.never_send,
        raised=scope.raised,
        remarks=remarks,
        observed=scope.observed,
        state=state,
        standards=reviewers.in_scope(standards, [*scope.whole, *scope.files]),
        guidance=list(rules.documents(file.path for file in scope.files)) if scope.files else [],
        oversize_guides=rules.oversize,
        standby=[member for draft in drafts for member in draft.team.standby],
        possible_runs=[
            *(waking.possible_run(member, draft.prefix) for draft in drafts for member in draft.team.standby),
            *coordinator.possible_runs(rules.config),
        ],
    )
    return Planned(plan, first_round)


def _runs_of(draft: Draft, prompts: Mapping[str, str]) -> list[RunSpec]:
    specs = [waking.reviewer_run(member, draft.prefix) for member in draft.team.reviewers]
    router = draft.team.router
    return [*specs, waking.router_run(router, draft.files, prompts)] if router else specs


def _drafts(drafter: Drafter, *, unreviewed: bool) -> tuple[list[Draft], list[FilePatch]]:
    """Parts that fit their reviewers' windows, and the pieces that fit in none."""
    scope = drafter.scope
    drafts: list[Draft] = []
    too_large: list[FilePatch] = []
    waiting = parts.split(scope.files, limits.PART_BYTES)
    # How many at the end of `waiting` have not been split again.
    uncut = len(waiting)
    while waiting:
        is_uncut = len(waiting) == uncut
        uncut -= is_uncut
        part = waiting.pop(0)
        earlier = _findings_for(part, waiting, scope, is_first=not drafts)
        draft = drafter.whole(len(drafts), part, earlier) if is_uncut else None
        if draft is None or (draft.spare < 0 and not unreviewed):
            draft = drafter.short(len(drafts), part, earlier)
        if draft.spare >= 0 or unreviewed:
            drafts.append(drafter.with_background(draft, is_first=not drafts))
            continue
        written = window.size(*(patch(file) for file in part if not file.grouped))
        smaller = parts.split_again(part, (1 + draft.spare / max(written, 1)) * _SPLIT_MARGIN)
        if len(smaller) > 1:
            waiting[:0] = smaller
        else:
            too_large += part
    return drafts, too_large


def _leave_unread(pieces: Sequence[FilePatch], scope: Scope) -> None:
    """A grouped file is seen only through another's note, which may be among these."""
    paths = {piece.path for piece in pieces}
    kinds = {piece.digest.kind for piece in pieces if piece.digest}
    unread = [
        file
        for file in scope.files
        if file.path in paths or (file.digest and file.grouped and file.digest.kind in kinds)
    ]
    reason = "it has a line or a digest that is too long for the model's window"
    scope.state.not_reviewed += [scope.rules.filters.over_limit(file, reason) for file in unread]
    scope.state.outstanding += group_outstanding({file.path: scope.since[file.path] for file in unread})


def _findings_for(
    part: Sequence[FilePatch], later: Sequence[Sequence[FilePatch]], scope: Scope, *, is_first: bool
) -> list[Finding]:
    """An earlier finding goes to the last part that has its file, or else to the first part."""
    here = {file.path for file in part}
    still_to_come = {file.path for files in later for file in files}
    return [
        finding
        for finding in scope.state.findings
        if _worth_showing(finding)
        and finding.path not in still_to_come
        and (is_first or finding.path in here)
    ]


def _worth_showing(finding: Finding) -> bool:
    return finding.standing or (finding.serious and finding.status == "fixed")
