"""The bot's fixed answers to comments."""

from reviewbot.core.notes import markdown
from reviewbot.core.notes.terms import Terms

GLASS_TOO_LATE = (
    "There was a push after that comment, so the verdict stands. Write it again if it still holds."
)
EDITED = "An edited comment changes no verdict. Write it again as a new comment if it still holds."
GLASS_FORM = (
    "That did not change the verdict. To override it, write a new comment that is `break glass` alone, "
    "or that starts with `break glass: REASON`."
)
PAUSED = "Pushes will not be reviewed until someone says `resume`."
RESUMED = "Pushes are reviewed again."
CANCELLED = "The review is cancelled. A push or `review` starts another."
NOTHING_TO_CANCEL = "No review is under way."
STAYS_OPEN = "A fixed check raised this finding, so it stays until the code changes or someone dismisses it."
NOT_CONFIRMED = "A second check did not confirm that, so the finding stays open."
FIX_NEEDS_THREAD = "Write `fix` in the thread of a finding, or in a thread on the line that should change."
INTERNAL = "Internal notes are never sent to a model. Ask in an ordinary comment."
INTERNAL_RULE = "A rule is published, so I take none from an internal note. Write it in an ordinary comment."
INTERNAL_REASON = "the reason is in an internal note."
NO_ANSWER = "I could not answer that."


def needs_role(terms: Terms) -> str:
    return f"That takes the {terms.write_role} role in this {terms.project}, so nothing was done."


def may_not_break_glass(terms: Terms) -> str:
    return f"Breaking glass takes {terms.overrider}, so the verdict stands."


def may_not_dismiss(terms: Terms) -> str:
    return f"Dismissing this finding takes {terms.overrider}, so it stays open."


def not_open(terms: Terms) -> str:
    return f"This {terms.change} is not open, so nothing was done."


def thread_limit(terms: Terms) -> str:
    return f"That is my limit of answers in one thread. A {terms.maintainer} can settle it from here."


def change_limit(terms: Terms) -> str:
    return f"That is my limit of answers on one {terms.change}."


def dismissal_form(username: str) -> str:
    command = markdown.code(f"@{username} dismiss REASON")
    return f"That dismissed nothing. To dismiss a finding, resolve its thread, or reply there with {command}."


def break_glass_lapsed(by: str) -> str:
    return (
        f"The override by {markdown.code(by)} no longer counts, because no unedited comment of theirs asks for it "
        "in the exact form. If it still holds, write `break glass: REASON`."
    )


def help_text(username: str, terms: Terms) -> str:
    def row(words: str, meaning: str) -> str:
        return f"| {markdown.code(f'@{username} {words}')} | {meaning} |"

    rows = (
        row("review", "Review what is new"),
        row("full review", "Review the whole change again"),
        row(
            "thorough review",
            "Review the whole change with more reviewers and a second pass, which costs more",
        ),
        row("pause", f"Stop reviewing pushes to this {terms.change}"),
        row("resume", "Start again"),
        row("cancel", "Stop the review that is under way"),
        row("fix", "In a thread on the code, answer with a one-click fix or a patch. Nothing is pushed"),
        row("describe", "Write a description and a walkthrough, and leave the author's text as it is"),
        row("remember RULE", f"Open a {terms.change} that adds the rule to `REVIEW.md`"),
        f"| `break glass: REASON` | Override this head's verdict, as {terms.overrider} |",
        row(
            "dismiss REASON",
            "In a finding's thread, dismiss it. A critical takes someone who may break glass",
        ),
        "| `won't fix` or `acknowledged`, and nothing else | In a warning's thread, dismiss it |",
    )
    table = "\n".join(("| Comment | What it does |", "|---|---|", *rows))
    return (
        f"{table}\n\nOr answer a finding, or mention me with a question, and I will read the code and reply."
    )
