"""The benchmark's model: it plays each job's script in a client's dialect."""

from collections.abc import Iterable
from dataclasses import replace

from reviewbot.sandbox.messages.request import Reply, Request
from reviewbot.sandbox.messages.scripting.dialect import ReviewbotDialect
from reviewbot.sandbox.messages.scripting.script import TOKENS_PER_CALL, Script


class ScriptedModel:
    def __init__(self, dialect: ReviewbotDialect | None = None) -> None:
        self._dialect = dialect or ReviewbotDialect()
        self._scripts: dict[str, Script] = {}

    def begin(self, seed: str, added: Iterable[tuple[str, int, str]], match: str = "") -> Script:
        """Start a job from its head commit and the (path, line, text) of each line that its push added.

        It answers the requests that contain `match`, in place of any earlier job with that match.
        Where several jobs match, the longest match wins, so "Change 1" does not take "Change 12".
        """
        script = self._scripts[match] = Script(seed, added)
        return script

    def __call__(self, request: Request) -> Reply:
        script = self._script_for(request)
        brief = self._dialect.brief(request)
        calls = script.calls(brief, request.effort)
        # The router cannot read, so it is billed as a request with no tools is.
        if request.tools in ([], ["submit_risks"]):
            return replace(self._dialect.finish(request, script), output_tokens=TOKENS_PER_CALL * calls)
        windows = script.windows(brief, request.turn) if request.turn < calls - 1 else []
        reply = self._dialect.read(request, windows) if windows else self._dialect.finish(request, script)
        return replace(reply, output_tokens=TOKENS_PER_CALL)

    def _script_for(self, request: Request) -> Script:
        for match in sorted(self._scripts, key=len, reverse=True):
            if match in request.text:
                return self._scripts[match]
        # A match is usually in the title, which the router is not shown.
        if request.tools == ["submit_risks"] and self._scripts:
            text = request.text
            return max(reversed(self._scripts.values()), key=lambda script: script.share_shown(text))
        raise LookupError("no job matches this request: call begin() first")
