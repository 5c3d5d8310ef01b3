"""`--relay`: hands the requests of an evaluation or a backtest to files."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pydantic import SecretStr

from reviewbot.core.errors import SetupError
from reviewbot.resources import prompt
from reviewbot.sandbox.messages import Relay, RelayServer, Reply, Request
from reviewbot.sandbox.messages.relay import FINISHED
from reviewbot.sandbox.messages.request import text_of
from reviewbot.settings import Settings

_A_DAY = 86_400
# Many cases wait at once, on a machine that their answerers keep busy. A lapsed lease would repeat a call.
_PATIENCE = {"run_seconds": _A_DAY, "warm_seconds": _A_DAY, "lease_seconds": 300}
_ROLE_LINE = re.compile(r"^# Your role: (.+)", re.MULTILINE)
_LEADS = ("code-quality", "general")


class Relays:
    """Reviews have folders apart from the judge's, since only the judge may see the labels and the fixes."""

    def __init__(self, folder: Path, parts: Sequence[str]) -> None:
        self._folder = folder
        self._parts = ["", *parts]
        try:
            for name in self._parts:
                (folder / name).mkdir(parents=True, exist_ok=True)
                (folder / name / FINISHED).unlink(missing_ok=True)
        except OSError as error:
            raise SetupError(f"{error.filename} cannot be used: {error.strerror}.") from None
        self._relays: dict[str, Relay] = {}
        self._lock = threading.Lock()

    def serve(self, stack: ExitStack, settings: Settings) -> Settings:
        """The settings that send the judge's calls here."""
        for name in self._parts:
            stack.callback(self.finish, name)
        return _sent_to(stack.enter_context(RelayServer(self._ask_judge)), settings)

    def finish(self, part: str) -> None:
        (self._folder / part / FINISHED).touch()

    @contextmanager
    def reviewing(self, number: int, settings: Settings) -> Iterator[Settings]:
        """The settings for one case, which has a server of its own. A number gives nothing away, as an id would."""

        def ask(request: Request) -> Reply:
            return self._relay(f"reviews/{role_of(request)}/{number:03}")(request)

        with RelayServer(ask) as server:
            yield _sent_to(server, settings)

    def _ask_judge(self, request: Request) -> Reply:
        confirms = prompt("confirmer").strip() in text_of(request.body.get("system"))
        return self._relay("confirm" if confirms else "judge")(request)

    def _relay(self, name: str) -> Relay:
        with self._lock:
            if name not in self._relays:
                self._relays[name] = Relay(self._folder / name)
            return self._relays[name]


def role_of(request: Request) -> str:
    """Roles have folders apart, so that whoever answers one need not see another's findings."""
    if "submit_risks" in request.tools:
        return "router"
    if "submit_rulings" in request.tools:
        return "coordinator"
    line = _ROLE_LINE.search(request.brief)
    # An operator's own prompt need not name its role.
    words = re.findall(r"\w+", line[1].removesuffix(" reviewer").lower()) if line else []
    name = "-".join(words)[:60] or "other"
    return "lead" if name in _LEADS else name


def _sent_to(server: RelayServer, settings: Settings) -> Settings:
    return settings.model_copy(update={"base_url": server.url, "api_key": SecretStr(server.key), **_PATIENCE})
