"""Writes one part of a change as its reviewers get it: the prefix, and each one's brief."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from reviewbot.core import reviewers
from reviewbot.core.change.selection import Privacy
from reviewbot.core.files import paths
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.findings.citations import Standard
from reviewbot.core.findings.finding import Finding
from reviewbot.core.plan import Assignment, Prefix, Source
from reviewbot.core.prompting import prefix, shortening, window
from reviewbot.core.prompting.background import background_block
from reviewbot.core.prompting.team import Team, assign
from reviewbot.core.prompting.window import Window
from reviewbot.core.quoting import quoted, sections
from reviewbot.core.review_state import Tier
from reviewbot.core.reviewers import ROUTED
from reviewbot.core.roles import STANDARDS
from reviewbot.git.repository import Repository
from reviewbot.jobs.change import surroundings
from reviewbot.jobs.change.scope import Scope
from reviewbot.resources import prompt
from reviewbot.settings import Settings

_DOCS = ("*.md", "*.mdx", "*.rst", "*.adoc")
_NAMES_SEARCHED = 50


@dataclass(frozen=True)
class Draft:
    files: Sequence[FilePatch]
    prefix: Prefix
    team: Team
    # The bytes that it leaves of its room in the smallest window of its team. Negative if it does not fit.
    spare: int = 0
    # What was left out to make it fit.
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Drafter:
    repository: Repository
    source: Source
    scope: Scope
    settings: Settings
    standards: Sequence[Standard]
    # The tools and the rules, which all parts share.
    bare: Prefix
    tier: Tier
    # Briefs that replace ours, by reviewer.
    prompts: Mapping[str, str]
    # The model that runs in place of one that is turned off.
    usable: Callable[[str], str]

    def whole(self, number: int, files: Sequence[FilePatch], earlier: Sequence[Finding]) -> Draft:
        """With nothing left out."""
        guidance = self.scope.rules.guidance(file.path for file in files)
        change = self._change(self.source, files, earlier, context=True)
        block = self._prefix(guidance, change)
        team = self._team(number, files)
        spare = self._window(team).spare(block, _longest_brief(team)) if team.members else 0
        return Draft(files, block, team, spare)

    def short(self, number: int, files: Sequence[FilePatch], earlier: Sequence[Finding]) -> Draft:
        """With the patches whole, and all else within its share. It raises SetupError if the window is too small."""
        team = self._team(number, files)
        smallest = self._window(team)
        listing_room = int(smallest.room(self.bare, "") * window.LISTING_SHARE)
        room = smallest.required_room(self.bare, _longest_brief(team))
        documents = self.scope.rules.documents(file.path for file in files)
        kept = shortening.guidance(documents, room)
        source = shortening.description(self.source, room)
        findings = shortening.findings(earlier, room)
        guidance = prefix.guidance_block(kept)

        why = f"the window of {smallest.model} is too small"
        notices = [f"Guidance was left out, since {why}: `{name}`." for name in documents if name not in kept]
        if source != self.source:
            notices.append(f"Only the start of the description was read, since {why}.")
        if any(finding.standing and finding not in findings for finding in earlier):
            notices.append(f"Some open findings were not checked again, since {why}.")

        def draft(*, context: bool) -> Draft:
            change = self._change(source, files, findings, context=context, listing_room=listing_room)
            block = self._prefix(guidance, change)
            return Draft(files, block, team, room - window.size(guidance, change), notices)

        plain = draft(context=False)
        if plain.spare < 0:
            return plain
        wide = draft(context=True)
        return wide if wide.spare >= 0 else plain

    def with_background(self, draft: Draft, *, is_first: bool) -> Draft:
        """It gets only the room that all else leaves. The first part's lead compares the change with its issues."""
        if not draft.team.reviewers:
            return draft
        request = prompt("addenda/issues") if is_first else ""
        written = background_block(self.source, draft.spare, window.size(request, "\n\n"))
        if written.has_issues:
            lead = draft.team.reviewers[0]
            lead.brief = sections(lead.brief, request)
        notices = list(draft.notices)
        if not written.is_whole:
            why = f"the window of {self._window(draft.team).model} is too small"
            notices.append(f"Background, such as issues and commit messages, was left out, since {why}.")
        block = self._prefix(draft.prefix.guidance, sections(draft.prefix.change, written.text))
        return replace(draft, prefix=block, notices=notices)

    def _prefix(self, guidance: str, change: str) -> Prefix:
        return self.bare.model_copy(update={"guidance": guidance, "change": change})

    def _window(self, team: Team) -> Window:
        models = [member.model for member in team.members]
        return Window.smallest(self.settings.catalogue, models, self.settings.max_tokens)

    def _change(
        self,
        source: Source,
        part: Sequence[FilePatch],
        earlier: Sequence[Finding],
        *,
        context: bool,
        listing_room: int | None = None,
    ) -> str:
        scope = self.scope
        sizes = {file.path: file.size for file in part}
        others = [file for file in scope.files if sizes.get(file.path) != file.size]
        uses = ""
        if context and scope.rules.config.context:
            uses = surroundings.uses(self.repository, source.version.head, scope, part)
        skipped = scope.state.not_reviewed
        block = sections(prefix.change_block(source, part, others, skipped, earlier, listing_room), uses)
        if not scope.incremental:
            return block
        entire = prefix.listing(
            "The entire change, from its base", [prefix.describe(file) for file in scope.whole], listing_room
        )
        overview = scope.state.overview
        if listing_room is not None:
            overview = window.clip(overview, listing_room)
        overview = overview and f"## The last review's summary\n{quoted(overview)}"
        return sections(block, prompt("addenda/later_push"), entire, overview)

    def _team(self, number: int, part: Sequence[FilePatch]) -> Team:
        scope = self.scope
        rules = scope.rules
        signals = reviewers.Signals(
            tier=self.tier,
            files=part,
            has_agent_guide=any(paths.is_agent_guide(guide.name) for guide in rules.guides),
            documented=self.tier != "trivial"
            and _documented(self.repository, self.source.version.head, part, scope.private),
            sensitive=scope.sensitive,
            outstanding=scope.state.outstanding_reviewers,
            locked=rules.locked,
            standards=reviewers.in_scope(self.standards, part),
            extras=rules.prompts,
        )
        team = assign(signals, rules.config, number)
        for member in team.members:
            member.model = self.usable(member.model)
            member.brief = self._brief(member, team, part)
        return team

    def _brief(self, member: Assignment, team: Team, part: Sequence[FilePatch]) -> str:
        if member is team.router:
            return prompt("addenda/route")
        own = {**self.scope.rules.prompts, **self.prompts}
        texts = [own.get(member.reviewer) or prompt(member.reviewer)]
        if member is team.reviewers[0]:
            present = {each.reviewer for each in team.reviewers}
            texts.append(prompt("addenda/lead"))
            texts += [prompt(f"addenda/cover_{name}") for name in ROUTED if name not in present]
        if member.reviewer == STANDARDS:
            ids = (standard.id for standard in reviewers.in_scope(self.standards, part))
            texts.append(f"The standards in scope: {', '.join(ids)}.")
        return sections(*texts)


def _longest_brief(team: Team) -> str:
    return max((member.brief for member in team.members), key=window.size)


def _documented(repository: Repository, head: str, files: Sequence[FilePatch], private: Privacy) -> bool:
    names = reviewers.interface_names(files)[:_NAMES_SEARCHED]

    def ignored(path: str) -> bool:
        return private(path) or paths.is_release(path) or paths.is_vendored(path)

    return bool(
        names and repository.search(head, names, word=True, globs=_DOCS, limit=1, hidden=ignored).hits
    )
