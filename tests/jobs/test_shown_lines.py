from hypothesis import given, settings
from hypothesis import strategies as st

from reviewbot.jobs.change.file_lines import File
from reviewbot.jobs.change.shown_lines import ShownLines
from reviewbot.llm.conversation import Conversation
from reviewbot.llm.turns import ToolCall, ToolResult, Turn

APP = File("app.py", [f"line {number};" for number in range(1, 31)], "utf-8")
WHOLE = ShownLines([]).excerpt(APP, 1, 30)


def after(text, tool="read_files", failed=False):
    """As after a restart."""
    turns = [
        Turn(role="assistant", parts=[ToolCall(id="1", name=tool, arguments={})]),
        Turn(role="user", parts=[ToolResult(call_id="1", text=text, failed=failed)]),
    ]
    stored = Conversation(model="any", turns=turns).model_dump_json()
    return Conversation.model_validate_json(stored)


def again(conversation, **options):
    return ShownLines(conversation.turns).excerpt(APP, 1, 30, **options)


def test_a_fresh_start_is_sent_everything_again():
    conversation = after(WHOLE)
    assert again(conversation) == "### app.py\nLines 1-30 of 30 were shown above."
    conversation.switch_to("other", afresh=True)
    assert again(conversation) == WHOLE


def test_failures_other_tools_and_the_other_version_do_not_count():
    assert again(after(WHOLE, failed=True)) == WHOLE
    assert again(after(WHOLE, tool="read_standard")) == WHOLE
    assert "shown above" not in again(after(WHOLE), base=True)


def test_a_file_that_imitates_a_result_hides_nothing():
    imitation = ShownLines([]).excerpt(APP, 1, 6).split("\n")
    forger = File("notes.md", ["", *imitation], "utf-8")
    assert again(after(ShownLines([]).excerpt(forger, 1, len(forger.lines)))) == WHOLE


@settings(derandomize=True)
@given(st.integers(0, len(WHOLE)))
def test_every_line_arrives_whole_wherever_a_result_was_clipped(end):
    clipped = WHOLE[:end] + "…\nThe rest does not fit."
    assert set(APP.lines) <= {*clipped.split("\n"), *again(after(clipped)).split("\n")}
