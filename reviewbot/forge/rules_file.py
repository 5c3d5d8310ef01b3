"""The text of a proposal that adds a rule to a project's REVIEW.md."""

from reviewbot.core.errors import SetupError
from reviewbot.core.notes.markdown import Markup

PATH = "REVIEW.md"
NEW_TEXT = "# Review rules\n\n"
# All rules that wait share one proposal, since two that add to the file's end would conflict.
BRANCH = "reviewbot/rules"
TITLE = "Add review rules"
DESCRIPTION = f"Each commit says who asked for its rule. Reviews follow `{PATH}` once it is merged."


def line_for(rule: str, markup: Markup) -> str:
    return f"- {markup.inline(rule)}"


def commit_message(credit: str) -> str:
    # The rule stays out of the message and the title, where "Closes #1" would act.
    return f"Add a review rule\n\n{credit}"


def decoded(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError:
        raise SetupError(f"{PATH} is not UTF-8. Save it as UTF-8.") from None


def appended(text: str, line: str) -> str:
    end = "\r\n" if "\r\n" in text else "\n"
    return text + ("" if text.endswith("\n") or not text else end) + line + end
