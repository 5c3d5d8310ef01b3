"""Works out what a job must review: the whole change, or what is new and what is owed."""

from dataclasses import dataclass, field

from reviewbot.core import novelty, parts
from reviewbot.core.config import ReviewConfig
from reviewbot.core.diff import FilePatch
from reviewbot.core.findings import Finding, Observed
from reviewbot.core.plan import Source
from reviewbot.core.selection import Privacy, secret_file_warnings
from reviewbot.core.state import Backlog, State, Version
from reviewbot.git.repository import Repository
from reviewbot.pipeline import history
from reviewbot.pipeline.reading import changed_files, reviewable, secret_copies
from reviewbot.pipeline.rules import Rules, read_rules


@dataclass(frozen=True)
class Scope:
    rules: Rules
    private: Privacy
    # The reviewable part of the entire change, and the patches that this job sends.
    whole: list[FilePatch]
    files: list[FilePatch]
    since: dict[str, Version | None]
    incremental: bool
    sensitive: bool
    state: State
    raised: list[Finding]
    observed: list[Observed]
    # Patches of earlier pushes that the security reviewer has not seen.
    backlog: list[FilePatch] = field(default_factory=list)


def find_scope(
    repository: Repository,
    source: Source,
    earlier: State,
    defaults: ReviewConfig,
    never_send: list[str],
    full: bool,
) -> Scope:
    base, head = source.version.base, source.version.head
    changed = changed_files(repository, base, head)
    compared = {
        version: history.delta(repository, version, source.version)
        for version in history.versions_in(earlier)
    }
    deltas = {version: delta for version, delta in compared.items() if delta}
    pushed = deltas.get(earlier.version) if earlier.version else None

    hidden = {*earlier.hidden, *secret_copies(repository, base, changed, Privacy(never_send))}
    was_private = Privacy(never_send, hidden)
    hidden |= {file.path for file in pushed.files if was_private(file.old_path)} if pushed else set()
    private = Privacy(never_send, hidden)
    touched = (*changed, *(pushed.files if pushed else ()))
    names = [name for file in touched for name in (file.old_path, file.path)]
    rules = read_rules(repository, source.trusted, names, defaults, private)
    whole = reviewable(repository, base, head, changed, rules.filters, private)
    skipped = {item.path for item in whole.skipped}

    new, news, backlog = novelty.everything(whole.files), changed, []
    incremental = bool(pushed) and not full and earlier.target_branch == source.target_branch
    if incremental and pushed and earlier.version:
        new = novelty.what_is_new(whole.files, skipped, earlier.version, earlier.owed, deltas, private)
        news = [*new.files, *(file for file in pushed.files if file.path in skipped)]
        unseen = novelty.everything(whole.files)
        if earlier.security.since in deltas and earlier.security.since:
            since = earlier.security.since
            unseen = novelty.what_is_new(whole.files, skipped, since, [], {since: deltas[since]}, private)
        backlog = [file for file in unseen.files if file.path in earlier.security.paths]
    files, unread = parts.riskiest(new.files, rules.filters.sensitive)

    findings, observed = history.follow_findings(repository, earlier, source.version, pushed)
    before = earlier.security if incremental else Backlog()
    state = State(
        version=source.version,
        target_branch=source.target_branch,
        reviews=earlier.reviews + 1,
        earlier_cost_usd=earlier.earlier_cost_usd + earlier.receipt.cost_usd,
        overview=earlier.overview if incremental else "",
        findings=findings,
        not_reviewed=[*unread, *whole.skipped],
        reviewable_files=len(whole.files),
        # A filtered file is owed in full, should it ever stop being filtered.
        owed=novelty.debts(
            dict.fromkeys(sorted(skipped)) | {item.path: new.since[item.path] for item in unread}
        ),
        owed_reviewers=earlier.owed_reviewers if incremental else [],
        security=Backlog(
            since=before.since,
            lines=before.lines + sum(file.changed for file in files),
            paths=sorted({*before.paths, *(file.path for file in files)}),
        ),
        hidden=sorted(hidden),
        notices=rules.notices,
        cast=earlier.cast,
    )
    return Scope(
        rules=rules,
        private=private,
        whole=whole.files,
        files=files,
        since={file.path: new.since[file.path] for file in files},
        incremental=incremental,
        # A sensitive file counts even if it is withheld.
        sensitive=bool(files) and any(map(rules.filters.sensitive, news)),
        state=state,
        raised=secret_file_warnings(changed),
        observed=observed,
        backlog=backlog,
    )
