"""Scores a review against a case's labels. A model decides what matches; code does the counting."""

from collections.abc import Mapping, Sequence
from statistics import median

from pydantic import BaseModel, Field

from reviewbot.core.findings.finding import RANK, Finding, Severity
from reviewbot.core.findings.threads import given_threads
from reviewbot.core.quoting import quoted, sections, shown
from reviewbot.core.review_state import ReviewState
from reviewbot.core.verdict.outcome import verdict_of
from reviewbot.core.verdict.verdicts import Verdict
from reviewbot.forge.forges import DEFAULT_MARKUP
from reviewbot.insights.evaluation.cases import Case
from reviewbot.insights.evaluation.spending import Spending
from reviewbot.insights.judge import Judge
from reviewbot.resources import prompt

_AROUND = 6


class Match(BaseModel):
    comment: int
    bugs: list[int] = Field(description="The known bugs whose place and cause it gives.")
    repeats: int | None = Field(None, description="An earlier comment with the same cause.")
    fix_is_malformed: bool = False


class Matches(BaseModel):
    comments: list[Match]


class Comment(BaseModel):
    path: str
    line: int
    severity: Severity
    title: str
    explanation: str
    bugs: list[int] = []
    duplicate: bool = False
    # False if it would stand only in the summary. None in the folder of an older run.
    thread: bool | None = None
    # None if it has no one-click fix.
    fix_applies: bool | None = None


class Requirements(BaseModel):
    """What a change leaves out of its issue: the labels, what the review said, and how the two agree."""

    labelled: int
    said: list[str]
    caught: int
    unlabelled: int


class Score(BaseModel):
    case: str
    job: int
    clean: bool
    verdict: str
    comments: list[Comment]
    cost_usd: float | None
    judge_cost_usd: float | None
    seconds: float
    # By role. None in the folder of an older run.
    spending: dict[str, Spending] | None = None
    # None if the case has no issue.
    unmet: Requirements | None = None

    @property
    def caught(self) -> Severity | None:
        """The highest severity at which one of the case's bugs was posted."""
        return min((each.severity for each in self.comments if each.bugs), key=RANK.__getitem__, default=None)


def score(
    case: Case, state: ReviewState, files: Mapping[str, str], spending: dict[str, Spending], judge: Judge
) -> Score:
    """`files` holds the head's text of each file that has a finding."""
    comments, judge_cost = match_comments(case, state.open, given_threads(state.open), files, judge)
    unmet, unmet_cost = _match_unmet(case, [item.missing for item in state.unmet], judge)
    receipt = state.receipt
    return Score(
        case=case.id,
        job=receipt.job,
        clean=not case.defects,
        verdict=verdict_of(state),
        comments=comments,
        cost_usd=None if receipt.unpriced else receipt.cost_usd,
        judge_cost_usd=None if judge_cost is None or unmet_cost is None else judge_cost + unmet_cost,
        unmet=unmet if case.issue else None,
        seconds=receipt.seconds,
        spending=spending,
    )


def _match_unmet(case: Case, said: list[str], judge: Judge) -> tuple[Requirements, float | None]:
    matches: list[Match] = []
    cost: float | None = 0
    if case.unmet and said:
        question = sections(
            "Each known bug is a requirement that the change leaves out. It has no place, so only the cause must agree.",
            *(f"## Known bug {number}\n{quoted(text)}" for number, text in enumerate(case.unmet, 1)),
            *(f"## Comment {number}\n{quoted(text)}" for number, text in enumerate(said, 1)),
        )
        answer, cost = judge.ask(prompt("matcher"), question, Matches)
        matches = answer.comments
    pairs = {
        (match.comment, label)
        for match in matches
        for label in match.bugs
        if 1 <= match.comment <= len(said) and 1 <= label <= len(case.unmet)
    }
    caught = len({label for _, label in pairs})
    unlabelled = len(said) - len({comment for comment, _ in pairs})
    return Requirements(labelled=len(case.unmet), said=said, caught=caught, unlabelled=unlabelled), cost


def match_comments(
    case: Case,
    findings: Sequence[Finding],
    threads: Sequence[Finding],
    files: Mapping[str, str],
    judge: Judge,
) -> tuple[list[Comment], float | None]:
    """Each finding with the bugs that it gives, and what the judge cost. `threads` are those that open one."""
    with_fix = [finding for finding in threads if _offers_fix(finding)]
    fixed = [_fixed_excerpt(each, files.get(each.path, "")) if each in with_fix else "" for each in findings]
    matches: dict[int, Match] = {}
    judge_cost: float | None = 0
    if findings:
        answer, judge_cost = judge.ask(prompt("matcher"), _question(case, findings, fixed), Matches)
        matches = {match.comment: match for match in answer.comments}
    comments: list[Comment] = []
    for number, (finding, excerpt) in enumerate(zip(findings, fixed, strict=True), 1):
        match = matches.get(number) or Match(comment=number, bugs=[])
        bugs = [bug for bug in match.bugs if 1 <= bug <= len(case.defects)]
        again = bool(bugs) and set(bugs) <= {bug for earlier in comments for bug in earlier.bugs}
        comments.append(
            Comment(
                **finding.model_dump(include=set(Comment.model_fields)),
                bugs=bugs,
                thread=finding in threads,
                duplicate=again or 0 < (match.repeats or 0) < number,
                fix_applies=bool(excerpt) and not match.fix_is_malformed if finding in with_fix else None,
            )
        )
    return comments, judge_cost


def _offers_fix(finding: Finding) -> bool:
    return (
        finding.one_click
        and DEFAULT_MARKUP.suggestion(
            finding.suggestion, finding.line - finding.first, finding.last - finding.line
        )
        is not None
    )


def _fixed_excerpt(finding: Finding, text: str) -> str:
    """The code after its one-click fix. Empty if the fix does not stand on the file's very lines."""
    lines = text.split("\n")
    if "\n".join(lines[finding.first - 1 : finding.last]) != finding.code:
        return ""
    above = lines[max(finding.first - 1 - _AROUND, 0) : finding.first - 1]
    below = lines[finding.last : finding.last + _AROUND]
    return "\n".join((*above, finding.suggestion, *below))


def _question(case: Case, findings: Sequence[Finding], fixed: Sequence[str]) -> str:
    bugs = [
        f"## Known bug {number}\n{shown(bug.path)}:{bug.first_line}-{bug.last_line}\n{quoted(bug.what)}"
        for number, bug in enumerate(case.defects, 1)
    ]
    comments = [
        sections(
            f"## Comment {number}\n{shown(finding.place)}\n{quoted(sections(finding.title, finding.explanation))}",
            excerpt
            and f"Its fix replaces:\n{quoted(finding.code)}\n\nAn excerpt of the file after that:\n{quoted(excerpt)}",
        )
        for number, (finding, excerpt) in enumerate(zip(findings, fixed, strict=True), 1)
    ]
    return sections(*bugs or ["No bug is known in this change."], *comments)


def totals(scores: Sequence[Score]) -> dict[str, float | None]:
    buggy = [each for each in scores if not each.clean]
    clean = [each for each in scores if each.clean]
    comments = [comment for each in scores for comment in each.comments]
    threads = [comment.thread for comment in comments]

    unmet = [each.unmet for each in scores if each.unmet]
    requirements = {
        "unmet_requirements": sum(each.labelled for each in unmet),
        "unmet_caught": sum(each.caught for each in unmet),
        "unmet_unlabelled": sum(each.unlabelled for each in unmet),
    }

    def usd(amounts: list[float | None]) -> float | None:
        return None if None in amounts else round(sum(filter(None, amounts)), 4)

    return {
        "cases_with_bugs": len(buggy),
        "caught": sum(each.caught is not None for each in buggy),
        "caught_as_serious": sum(each.caught in ("critical", "warning") for each in buggy),
        "clean_cases": len(clean),
        "comments_on_clean": sum(len(each.comments) for each in clean),
        "clean_blocked": sum(
            each.verdict in (Verdict.SIGNIFICANT_CONCERNS, Verdict.MINOR_ISSUES) for each in clean
        ),
        **(requirements if unmet else {}),
        "comments": len(comments),
        "threads": None if None in threads else sum(map(bool, threads)),
        **{severity: sum(comment.severity == severity for comment in comments) for severity in RANK},
        "duplicates": sum(comment.duplicate for comment in comments),
        "one_click_fixes": sum(comment.fix_applies is not None for comment in comments),
        "broken_fixes": sum(comment.fix_applies is False for comment in comments),
        "no_verdict": sum(each.verdict == Verdict.NO_VERDICT for each in scores),
        "cost_usd": usd([each.cost_usd for each in scores]),
        "judge_cost_usd": usd([each.judge_cost_usd for each in scores]),
        "median_seconds": round(median(each.seconds for each in scores), 1) if scores else None,
    }
