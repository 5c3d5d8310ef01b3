"""Turns a change into a plan, prefixes and assignments. It calls no model and stores nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewbot.core import parts, paths, reviewers
from reviewbot.core.diff import FilePatch
from reviewbot.core.findings import Finding
from reviewbot.core.plan import Assignment, Plan, Prefix, Source
from reviewbot.core.prefix import change_block, sections
from reviewbot.core.secrets import mask
from reviewbot.core.selection import Privacy, secret_file_warnings
from reviewbot.core.state import State
from reviewbot.git.repository import Repository
from reviewbot.llm.tools import definitions
from reviewbot.pipeline.reading import changed_files, reviewable, secret_copies
from reviewbot.pipeline.rules import read_rules
from reviewbot.resources import prompt
from reviewbot.settings import Settings

_DOCS = ("*.md", "*.mdx", "*.rst", "*.adoc")
_NAMES_SEARCHED = 50


@dataclass(frozen=True)
class Planned:
    plan: Plan
    prefixes: dict[int, Prefix]
    assignments: list[Assignment]


def plan_change(repository: Repository, source: Source, earlier: State, settings: Settings) -> Planned:
    source = source.model_copy(update={"title": mask(source.title), "description": mask(source.description)})
    base, head = source.version.base, source.version.head
    changed = changed_files(repository, base, head)
    hidden = secret_copies(repository, base, changed, Privacy(settings.never_send))
    private = Privacy(settings.never_send, hidden)
    names = [name for file in changed for name in (file.old_path, file.path)]
    rules = read_rules(repository, source.trusted, names, settings, private)
    whole = reviewable(repository, base, head, changed, rules.filters, private)
    files, unread = parts.riskiest(whole.files, rules.filters.sensitive)
    # A sensitive file counts even if it is withheld.
    sensitive = bool(files) and any(map(rules.filters.sensitive, changed))
    tier = reviewers.tier_of(whole.files, sensitive)
    state = State(
        version=source.version,
        target_branch=source.target_branch,
        findings=[finding.changed(event=None) for finding in earlier.findings],
        not_reviewed=[*unread, *whole.skipped],
        reviewable_files=len(whole.files),
        notices=rules.notices,
        cast=earlier.cast,
    )

    split = parts.split(files)
    tools = definitions("read_files", "search_code", "submit_findings")
    prefixes, assignments = {}, []
    for number, part in enumerate(split):
        shown = {file.path for file in part}
        sizes = {file.path: file.size for file in part}
        others = [file for file in files if sizes.get(file.path) != file.size]
        prefixes[number] = Prefix(
            tools=tools,
            rules=prompt("shared"),
            rules_ttl=settings.rules_ttl,
            guidance=rules.guidance(shown),
            change=change_block(
                source, part, others, state.not_reviewed, _findings_for(number, split, state)
            ),
        )
        signals = reviewers.Signals(
            tier=tier,
            files=part,
            has_agent_guide=any(map(paths.is_agent_guide, rules.guides)),
            documented=tier != "trivial" and _documented(repository, head, part, private),
        )
        assignments += _briefed(reviewers.assign(signals, rules.config, number))
    if files and not assignments:
        state.unfinished.append(
            "Nothing was read: both the code quality reviewer and the generalist are turned off."
        )

    plan = Plan(
        source=source,
        config=rules.config,
        tier=tier,
        parts=[[file.path for file in part] for part in split],
        lines=sum(file.changed for file in files),
        never_send=settings.never_send,
        hidden=sorted(hidden),
        raised=secret_file_warnings(changed),
        state=state,
        gated_out=sorted(set(reviewers.REVIEWERS) - {assignment.reviewer for assignment in assignments}),
    )
    return Planned(plan, prefixes, assignments)


def _findings_for(number: int, split: Sequence[Sequence[FilePatch]], state: State) -> list[Finding]:
    """An earlier finding goes to the part that has its file, or else to the first."""
    home = {file.path: index for index, part in enumerate(split) for file in part}
    standing = (finding for finding in state.findings if finding.status in ("open", "dismissed"))
    return [finding for finding in standing if home.get(finding.path, 0) == number]


def _documented(repository: Repository, head: str, files: Sequence[FilePatch], private: Privacy) -> bool:
    names = reviewers.interface_names(files)[:_NAMES_SEARCHED]

    def ignored(path: str) -> bool:
        return private(path) or paths.is_release(path) or paths.is_vendored(path)

    return bool(
        names and repository.search(head, names, word=True, globs=_DOCS, limit=1, hidden=ignored).hits
    )


def _briefed(team: list[Assignment]) -> list[Assignment]:
    present = {assignment.reviewer for assignment in team}
    lead = [
        "addenda/lead",
        *(f"addenda/cover_{name}" for name in ("security", "performance") if name not in present),
    ]
    for assignment in team:
        assignment.brief = sections(
            *map(prompt, [assignment.reviewer, *(lead if assignment is team[0] else ())])
        )
    return team
