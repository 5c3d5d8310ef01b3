"""Works out what a job must review: the whole change, or what is new and what earlier jobs left outstanding."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from reviewbot.core.change import increments, parts
from reviewbot.core.change.filters import Filters
from reviewbot.core.change.increments import Delta, NewPatches
from reviewbot.core.change.path_filter import within
from reviewbot.core.change.selection import Privacy, Selection, left_unread, secret_file_warnings
from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.digests.digesters import loses_digest
from reviewbot.core.files import paths
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.files.globs import Globs
from reviewbot.core.findings.citations import Standard
from reviewbot.core.findings.finding import Finding, Observed
from reviewbot.core.plan import Source
from reviewbot.core.prompting import prefix
from reviewbot.core.review_state import OUTSIDE_PATHS, ReviewState, Skipped, Version
from reviewbot.git.repository import Repository
from reviewbot.jobs.change import earlier_versions
from reviewbot.jobs.change.digesting import digested
from reviewbot.jobs.change.reading import changed_files, read_as_new, reviewable, secret_copies
from reviewbot.jobs.rules.repository_rules import Rules, read_rules


@dataclass(frozen=True)
class Scope:
    rules: Rules
    private: Privacy
    # The reviewable part of the entire change, and the patches that this job sends.
    whole: list[FilePatch]
    files: list[FilePatch]
    since: dict[str, Version | None]
    # The tree that each of those versions stands for.
    trees: dict[Version | None, str]
    incremental: bool
    sensitive: bool
    state: ReviewState
    raised: list[Finding]
    observed: list[Observed]


def find_scope(
    repository: Repository,
    source: Source,
    earlier: ReviewState,
    defaults: ReviewConfig,
    never_send: list[str],
    full: bool,
    standards: Sequence[Standard] = (),
) -> Scope:
    base = source.version.base
    head = source.version.head
    changed = changed_files(repository, base, head)
    compared = {
        version: earlier_versions.delta(repository, version, source.version)
        for version in earlier_versions.versions_in(earlier)
    }
    deltas = {version: delta for version, delta in compared.items() if delta}
    pushed = deltas.get(earlier.version) if earlier.version else None

    hidden = {*earlier.hidden, *secret_copies(repository, base, changed, Privacy(never_send))}
    if earlier.overflow.hidden:
        hidden |= {file.path for file in changed}
    if pushed:
        hidden |= secret_copies(repository, pushed.tree, pushed.files, Privacy(never_send, hidden))
    private = Privacy(never_send, hidden)
    touched = (*changed, *(pushed.files if pushed else ()))
    names = [name for file in touched for name in (file.old_path, file.path)]
    # A copy of a secret that a push took back must not keep the trusted file of that name from counting.
    still_hidden = Privacy(never_send, hidden.intersection(file.path for file in changed))
    rules = read_rules(repository, source.trusted, names, defaults, still_hidden, standards)
    outside = []
    if source.paths:
        everything = changed
        changed = within(source.paths, everything)
        chosen = {file.path for file in changed}
        outside = [file.path for file in everything if file.path not in chosen]
        deltas = {
            version: replace(
                delta,
                files=within(source.paths, delta.files, chosen),
                restored=within(source.paths, delta.restored, chosen),
            )
            for version, delta in deltas.items()
        }
    whole = reviewable(repository, base, head, changed, rules.filters, private)
    skipped = {item.path for item in whole.skipped}

    new = increments.all_patches(whole.files)
    newly_changed = changed
    same_target = earlier.target_branch == source.target_branch
    incremental = bool(pushed) and same_target and not (full or earlier.overflow.outstanding)
    if incremental and pushed and earlier.version:
        outstanding = earlier_versions.outstanding_since(repository, earlier, earlier.version, deltas)
        outstanding |= dict.fromkeys(_to_read_again(pushed.files, whole.files, rules, standards))
        unpaired_deltas = {
            version: replace(
                delta, files=read_as_new(repository, delta.tree, head, delta.files, rules.filters, private)
            )
            for version, delta in deltas.items()
        }
        new = _new_and_outstanding(
            repository, source.version, earlier.version, whole, outstanding, unpaired_deltas, private
        )
        newly_changed = [*new.files, *(file for file in pushed.files if file.path in skipped)]
    waived = {item.path for item in whole.skipped if item.waived}
    files, unread = _sendable(repository, head, new.files, rules.filters, private)

    findings, observed = earlier_versions.follow_findings(repository, earlier, source.version, pushed)
    state = ReviewState(
        version=source.version,
        target_branch=source.target_branch,
        reviews=earlier.reviews + 1,
        earlier_cost_usd=earlier.earlier_cost_usd + earlier.receipt.cost_usd,
        overview=earlier.overview if incremental else "",
        unmet=earlier.unmet if incremental else [],
        findings=findings,
        not_reviewed=[
            *unread,
            *whole.skipped,
            *(Skipped(path=path, reason=OUTSIDE_PATHS) for path in outside),
        ],
        reviewable_files=len(whole.files),
        # A file that is left out stays outstanding in full, should it ever have to be read.
        outstanding=increments.group_outstanding(
            dict.fromkeys(sorted(skipped)) | {item.path: new.since[item.path] for item in unread}
        ),
        outstanding_reviewers=earlier.outstanding_reviewers if incremental else [],
        hidden=sorted(hidden),
        notices=[*rules.notices, *prefix.description_notices(source)],
        cast=earlier.cast,
        overflow=earlier.overflow.after_review(full=full),
    )
    return Scope(
        rules=rules,
        private=private,
        whole=whole.files,
        files=files,
        since={file.path: new.since[file.path] for file in files},
        trees={None: base, **{version: delta.tree for version, delta in deltas.items()}},
        incremental=incremental,
        # A sensitive file counts even if it is withheld.
        sensitive=bool(files)
        and any(rules.filters.sensitive(file) for file in newly_changed if file.path not in waived),
        state=state,
        raised=secret_file_warnings(changed),
        observed=observed,
    )


def _to_read_again(
    pushed: Sequence[FilePatch], whole: Sequence[FilePatch], rules: Rules, standards: Sequence[Standard]
) -> list[str]:
    """Files that the patch of one push does not account for, so that they start from the base."""
    # Earlier edits got less of a review than a move to such a place calls for.
    stricter: list[Callable[[str], bool]] = [
        paths.is_sensitive,
        lambda path: not rules.filters.can_waive(path),
        lambda path: not paths.is_prose(path),
        lambda path: not paths.is_test(path),
        *(Globs(standard.paths) for standard in standards),
        *(Globs(extra.paths) for extra in rules.config.extra_reviewers.values()),
    ]
    edited = {file.path: file for file in whole if file.old_blob != file.new_blob}
    again = [file.path for file in pushed if loses_digest(file)]
    for file in pushed:
        if not (entire := edited.get(file.path)):
            continue
        if entire.old_blob and (file.status == "added" or paths.is_lock_file(file.path)):
            # One push could clear a file, and the next have it sampled as new. Its names stay a pair.
            again += [entire.old_path, file.old_path, file.path]
        elif file.status == "renamed" and any(
            test(file.path) and not test(file.old_path) for test in stricter
        ):
            again.append(file.path)
    return again


def _sendable(
    repository: Repository, head: str, files: Sequence[FilePatch], filters: Filters, private: Privacy
) -> tuple[list[FilePatch], list[Skipped]]:
    """The patches and digests that one job can send, and the files that stay unread."""
    views = digested(repository, head, files, filters, private)
    unread = {file.path: item for file in views if (item := left_unread(file, filters))}
    fitting, left = parts.riskiest([file for file in views if file.path not in unread], filters)
    return fitting, [*unread.values(), *left]


def _new_and_outstanding(
    repository: Repository,
    current: Version,
    reviewed: Version,
    whole: Selection,
    outstanding: Mapping[str, Version | None],
    deltas: Mapping[Version, Delta],
    private: Privacy,
) -> NewPatches:
    skipped = {item.path for item in whole.skipped}

    def mixed(file: FilePatch) -> bool:
        """git paired two files that start from different versions, so one patch cannot serve both."""
        differ = outstanding.get(file.old_path, reviewed) != outstanding.get(file.path, reviewed)
        # The rest of the change may rely on a file that a push moved to a path that is not reviewed.
        differ = differ or (file.path in skipped and file.old_path not in skipped)
        return differ and not (file.binary or private(file.old_path) or private(file.path))

    patches = earlier_versions.unpaired(repository, current.base, current.head, whole.files, mixed)
    unpaired_deltas = {
        version: replace(
            delta, files=earlier_versions.unpaired(repository, delta.tree, current.head, delta.files, mixed)
        )
        for version, delta in deltas.items()
    }
    return increments.new_patches(patches, skipped, reviewed, outstanding, unpaired_deltas, private)
