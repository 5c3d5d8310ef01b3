"""A review as text for a terminal."""

from collections.abc import Sequence
from textwrap import dedent

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from reviewbot.cli.coverage import print_coverage
from reviewbot.cli.terminal import COLOURS, plain
from reviewbot.core.findings.finding import Finding
from reviewbot.core.findings.ranking import in_order
from reviewbot.core.job_states import JobState
from reviewbot.core.notes import wording
from reviewbot.core.review_state import ReviewState
from reviewbot.core.verdict.verdicts import Verdict
from reviewbot.store.schema import Job


def description(finding: Finding) -> str:
    return f"{finding.title.rstrip('.')}. {finding.explanation} {_citation(finding)}".strip()


def _citation(finding: Finding) -> str:
    if not (statement := finding.standard):
        return ""
    return f"Standard {statement.id} ({statement.weight}): {statement.text} {statement.url}".strip()


def why_unfinished(job: Job) -> str:
    return (
        f"The job was cancelled: {job.detail}."
        if job.state == JobState.CANCELLED
        else f"The job failed. {job.detail}"
    )


def print_text(out: Console, job: Job, state: ReviewState) -> None:
    if job.state == JobState.DONE and not (state.reviewable_files or state.not_reviewed or state.open):
        out.print("There is nothing to review: the change is empty.")
        print_omissions(out, state, state.notices)
        return
    if state.overview:
        out.print(plain(f"\n{state.overview}"))
    for item in state.unmet:
        out.print(plain(f"Left out of {item.issue or 'the issue'}: {item.missing}"))
    for finding in in_order(state.open):
        _finding_text(out, finding, with_key=job.number is None)
    for finding in state.findings:
        if finding.status == "dismissed":
            out.print(plain(f"\nDismissed: {finding.title} ({finding.place})", "dim"))
    print_omissions(out, state, [*unfinished(job, state), *state.notices])
    verdict = job.verdict or Verdict.NO_VERDICT
    receipt = state.receipt
    # A job that posts nothing still carries what an earlier one cast.
    approval_cast = job.request["post"] and job.cast == "approval"
    name = (
        wording.VERDICTS[Verdict.NO_VERDICT]
        if verdict == Verdict.NO_VERDICT
        else wording.headline(state, approval_cast=approval_cast)
    )
    unread = len(state.unread) + len(state.left_out)
    facts = [
        wording.count(len(state.open), "finding"),
        *([f"{wording.count(unread, 'file')} not reviewed"] if unread else []),
        f"{receipt.tier} tier",
        *(["thorough"] if receipt.depth == "thorough" else []),
        wording.duration(receipt.seconds),
        wording.cost(receipt),
    ]
    out.print(
        Text.assemble("\n", plain(name, f"bold {COLOURS[verdict]}"), "".join(f" · {fact}" for fact in facts))
    )
    out.print(
        plain(" ".join([*wording.receipt_details(receipt), f"Details: reviewbot show {job.id}"]), "dim")
    )
    if job.number is None and any(finding.serious for finding in state.open):
        out.print(plain(f"If a finding is wrong: reviewbot dismiss {job.id} KEY", "dim"))


def _finding_text(out: Console, finding: Finding, *, with_key: bool) -> None:
    removed = " (removed code)" if finding.side == "base" else ""
    label = finding.severity + (" (latent defect)" if finding.defect else "")
    place = finding.place + removed + (f" · key {finding.key}" if with_key else "")
    severity = plain(label, f"bold {COLOURS[finding.severity]}")
    out.print(Text.assemble("\n", severity, "  ", plain(finding.title, "bold"), "\n  ", plain(place, "dim")))
    code = finding.code.split("\n") if finding.code else []
    fix = finding.suggestion.split("\n") if finding.suggestion else []
    lines = dedent("\n".join([*code, *fix]).expandtabs(4)).split("\n")
    for line in lines[: len(code)]:
        out.print(
            plain(f"  {'-' if fix or removed else '│'} {line}", "red" if fix or removed else ""),
            soft_wrap=True,
        )
    for line in lines[len(code) : len(code) + len(fix)]:
        out.print(plain(f"  + {line}", "green"), soft_wrap=True)
    out.print(Padding(plain(finding.explanation), (0, 2), expand=False))
    if finding.standard:
        out.print(plain(f"  {_citation(finding)}"), soft_wrap=True)


def print_omissions(out: Console, state: ReviewState, warnings: Sequence[str]) -> None:
    print_coverage(out, state)
    if warnings:
        out.print(plain("\n" + "\n".join(warnings), "yellow"))


def unfinished(job: Job, state: ReviewState) -> list[str]:
    return [*state.unfinished, *([why_unfinished(job)] if job.state != JobState.DONE else [])]
