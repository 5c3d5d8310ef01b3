"""What a reply that was not accepted held, so that the next submission cannot drop it."""

import json
import re
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ValidationError

from reviewbot.core.findings.submissions import Reported, Review
from reviewbot.core.masking.secrets import mask
from reviewbot.llm.turns import Text, ToolCall, Turn

SUBMIT_FINDINGS = "submit_findings"
# Also in JSON that was sent as a string.
_SEVERITY_KEY = re.compile(r"""severity\\*["']?\s*:""")


class Held(BaseModel):
    """A finding, as far as it can be read. With no field set, only its existence is known."""

    path: str = ""
    line: str = ""
    quote: str = ""
    title: str = ""
    # The finding itself, if it was valid and in the right call.
    whole: Reported | None = None

    @classmethod
    def of(cls, item: Any) -> "Held":
        fields = item if isinstance(item, dict) else {}
        return cls.model_validate(
            {name: mask(str(fields.get(name) or "")) for name in ("path", "line", "quote", "title")}
        )


# Whether a held finding is a later one, from the surest sign to the weakest.
_SIGNS: tuple[Callable[[Held, Held], bool], ...] = (
    lambda old, new: (old.path, old.line, old.title) == (new.path, new.line, new.title),
    lambda old, new: bool(old.title) and (old.path, old.title) == (new.path, new.title),
    lambda old, new: bool(old.line) and (old.path, old.line) == (new.path, new.line),
    lambda old, new: bool(old.quote) and (old.path, old.quote) == (new.path, new.quote),
    lambda old, new: not old.whole and bool(old.title) and old.title == new.title,
    lambda old, new: not (old.path and (old.title or old.quote)) and old.path in ("", new.path),
)


def not_repeated(held: list[Held], later: list[Held]) -> list[Held]:
    """Each later finding stands for at most one that is held."""
    left = list(held)
    unclaimed = list(later)
    for same in _SIGNS:
        for old in list(left):
            if new := next((new for new in unclaimed if same(old, new)), None):
                left.remove(old)
                unclaimed.remove(new)
    return left


def require_findings_in_place(calls: list[ToolCall]) -> None:
    """A field that the tool does not have is ignored, and with it any finding that it holds."""
    for call in calls:
        if call.name == SUBMIT_FINDINGS and _severities_beside_the_list(call):
            raise ValueError("Every finding must be in the list `findings`.")


def _severities_beside_the_list(call: ToolCall) -> int:
    fields = call.arguments if isinstance(call.arguments, dict) else {}
    others = {key: value for key, value in fields.items() if key not in Review.model_fields}
    return len(_SEVERITY_KEY.findall(json.dumps(others)))


def with_findings_of(turn: Turn, held: list[Held], reading_tools: list[str]) -> list[Held]:
    """Adds those of a reply that is not accepted. Findings in the wrong place are counted by their severities."""
    least = sum(part.text.count('"severity"') for part in turn.parts if isinstance(part, Text))
    for call in turn.calls:
        if call.name in reading_tools:
            continue
        listed = call.arguments.get("findings") if isinstance(call.arguments, dict) else None
        if listed and isinstance(listed, list):
            found = [_held(item, call) for item in listed]
            held = not_repeated(held, found) + found
            least = max(least, len(found) + _severities_beside_the_list(call))
        else:
            # Broken JSON may hold anything.
            misplaced = len(_SEVERITY_KEY.findall(json.dumps(call.arguments)))
            least = max(least, misplaced, call.unread_severities, bool(call.syntax_error or listed))
    return held + [Held() for _ in range(least - len(held))]


def _held(item: Any, call: ToolCall) -> Held:
    held = Held.of(item)
    if call.name != SUBMIT_FINDINGS:
        return held
    try:
        return held.model_copy(update={"whole": Reported.model_validate(item)})
    except ValidationError:
        return held
