"""The notes in a finding's thread."""

from collections.abc import Callable
from textwrap import dedent
from urllib.parse import quote

from reviewbot.core.files import paths
from reviewbot.core.findings.finding import Finding, Severity, Statement
from reviewbot.core.notes import markdown
from reviewbot.core.notes.agent_prompt import agent_prompt
from reviewbot.core.notes.finding_size import carried, ever_shorter
from reviewbot.core.notes.markdown import Markup
from reviewbot.core.notes.markers import Raised, Update, marked
from reviewbot.core.notes.range_fix import RangeFix
from reviewbot.core.quoting import sections
from reviewbot.core.review_state import Version

_SEVERITY_ICONS: dict[Severity, str] = {"critical": "🔴", "warning": "🟠", "suggestion": "💡"}


def thread_note(finding: Finding, version: Version, markup: Markup) -> str:
    """It is right on whichever line it is posted."""
    one_click = not markup.suggests_on_range
    # The prompt goes before any of the finding does.
    return _fitted(
        finding, markup, lambda each: _thread_note(each, version, markup, one_click, prompt=each is finding)
    )


def thread_heading(severity: Severity) -> str:
    return f"{_SEVERITY_ICONS[severity]} **{severity.capitalize()}:** "


def range_fix(finding: Finding, version: Version, markup: Markup) -> RangeFix | None:
    """The same note with a one-click fix, where the forge applies that to the lines of the comment."""
    hunk = finding.position and finding.position.hunk
    in_one_hunk = hunk and hunk[0] <= finding.first and finding.last <= hunk[1]
    if not (markup.suggests_on_range and in_one_hunk and _one_click(finding, markup)):
        return None
    plain, body = (_thread_note(finding, version, markup, one_click) for one_click in (False, True))
    return (
        RangeFix(finding.first, finding.last, body) if _fits(plain, markup) and _fits(body, markup) else None
    )


def update_note(update: Update, markup: Markup) -> str:
    def note(finding: Finding) -> str:
        shorter = update.model_copy(update={"finding": finding})
        return marked(_update_text(shorter, markup), update.model_copy(update={"finding": carried(finding)}))

    return _fitted(update.finding, markup, note)


def concession_note(text: str, update: Update, markup: Markup) -> str:
    """An update in the words of a reply, which are already rendered."""
    text = markup.clipped(text, reserved=markup.note_bytes // 2)
    return _fitted(
        update.finding, markup, lambda each: marked(text, update.model_copy(update={"finding": each}))
    )


def explanation_text(finding: Finding, markup: Markup) -> str:
    text = markup.prose(finding.explanation)
    if not (statement := finding.standard):
        return text
    return sections(
        text, f"Standard {standard_link(statement)} ({statement.weight}): {markup.inline(statement.text)}"
    )


def standard_link(statement: Statement) -> str:
    name = markdown.code(statement.id)
    return f"[{name}]({quote(statement.url, safe=':/?&=#%+')})" if statement.url else name


def fix_text(finding: Finding, markup: Markup) -> str:
    if not finding.suggestion:
        return ""
    return sections("Suggested fix:", markup.block(dedent(finding.suggestion), paths.language(finding.path)))


def _fitted(finding: Finding, markup: Markup, note_for: Callable[[Finding], str]) -> str:
    for shorter in ever_shorter(finding):
        if _fits(note := note_for(shorter), markup):
            break
    return note


def _fits(note: str, markup: Markup) -> bool:
    return len(note.encode()) <= markup.note_bytes


def _one_click(finding: Finding, markup: Markup) -> str | None:
    if not finding.one_click:
        return None
    return markup.suggestion(finding.suggestion, finding.line - finding.first, finding.last - finding.line)


def _thread_note(
    finding: Finding, version: Version, markup: Markup, one_click: bool, prompt: bool = True
) -> str:
    on_whole_file = finding.position and not (finding.position.old_line or finding.position.new_line)
    text = sections(
        thread_heading(finding.severity) + markup.inline(finding.title),
        f"At {markdown.code(finding.place)}." if on_whole_file else "",
        explanation_text(finding, markup),
        (one_click and _one_click(finding, markup)) or fix_text(finding, markup),
    )
    data = Raised(finding=carried(finding), version=version)
    note = marked(sections(text, agent_prompt(finding, version, markup) if prompt else ""), data)
    return note if _fits(note, markup) else marked(text, data)


def _update_text(update: Update, markup: Markup) -> str:
    finding = update.finding
    head = markdown.code(update.head[:8])
    if update.event in ("fixed", "withdrawn"):
        opening = f"✅ Fixed as of {head}." if update.event == "fixed" else "Withdrawn."
        text = f"{opening} {markup.inline(finding.reason)}".strip()
    else:
        change = "is back" if update.event == "back" else f"is now {finding.severity}"
        if update.event == "worse" and finding.breaks_must and finding.severity == "warning":
            change = "breaks an enforced standard"
        opening = (
            f"{_SEVERITY_ICONS[finding.severity]} This {change}, as of {head}: {markup.inline(finding.title)}"
        )
        text = sections(opening, explanation_text(finding, markup), fix_text(finding, markup))
    return text
