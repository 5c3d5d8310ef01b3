"""A model that hands each request to a file, and waits for someone to write the answer beside it."""

import hashlib
import json
import re
import threading
import time
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from reviewbot.sandbox.messages.request import Json, Reply, Request
from reviewbot.sandbox.messages.signatures import bindings
from reviewbot.sandbox.messages.transcript import render

FINISHED = "finished"  # a file that says that no more requests will come
POLL_SECONDS = 0.05
SLOWEST_POLL_SECONDS = 1.0  # hundreds of requests may wait for minutes
SETTLE_SECONDS = 0.5  # a bad answer younger than this may be only half written
_STAMP = re.compile(r"<!-- (\w+) (\w+) -->")


class _ToolCall(BaseModel):
    name: str
    input: Json


class _Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")
    tool_calls: list[_ToolCall] = []
    text: str = ""


class Relay:
    """A request that the folder already holds keeps its file and its answer, so a run can resume."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        (self.folder / "shared").mkdir(parents=True, exist_ok=True)
        self._lock = threading.Lock()
        # Request names, by conversation and then by the settings that it was sent with.
        self._names: dict[str, dict[str, str]] = {}
        self._count = 0
        for path in sorted(self.folder.glob("[0-9]*.request.md")):
            name = path.name.partition(".")[0]
            self._count = max(self._count, int(name))
            if stamp := _STAMP.match(path.read_text(encoding="utf-8")):
                self._names.setdefault(stamp[1], {})[stamp[2]] = name

    def __call__(self, request: Request) -> Reply:
        with self._lock:
            path = self.folder / f"{self._file(request)}.request.md"
        pause = POLL_SECONDS
        while (reply := _collect(path, request.tools)) is None:
            request.wait(pause)
            pause = min(pause * 1.1, SLOWEST_POLL_SECONDS)
        return reply

    def answer_so_far(self, request: Request) -> Reply | None:
        """Files the request, and does not wait."""
        with self._lock:
            return _collect(self.folder / f"{self._file(request)}.request.md", request.tools)

    def _file(self, request: Request) -> str:
        conversation, body = bindings(request), request.body
        output_format = body.get("output_config", {}).get("format")
        settings = _digest(
            json.dumps([request.model, request.effort, body.get("tool_choice"), output_format])
        )
        if name := self._names.get(conversation[-1], {}).get(settings):
            return name
        self._count += 1
        name = f"{self._count:04}"
        text = render(request, name, self._share, self._previous(conversation, settings))
        _write(self.folder / f"{name}.request.md", f"<!-- {conversation[-1]} {settings} -->\n{text}")
        self._names.setdefault(conversation[-1], {})[settings] = name
        return name

    def _previous(self, conversation: list[str], settings: str) -> tuple[str, int] | None:
        for length in reversed(range(len(conversation) - 1)):
            if names := self._names.get(conversation[length]):
                return names.get(settings) or min(names.values()), length
        return None

    def _share(self, text: str) -> str:
        name = f"shared/{_digest(text)}.md"
        if not (self.folder / name).exists():
            _write(self.folder / name, text)
        return name


def pending(folder: Path) -> list[Path]:
    """The requests in a folder and its subfolders that have no answer, or one that was rejected."""
    return [
        path
        for path in sorted(folder.rglob("*.request.md"))
        # A missing answer and a missing error are both of time 0.
        if _modified(_beside(path, "answer.json")) <= _modified(_beside(path, "error.txt"))
    ]


def is_finished(folder: Path) -> bool:
    """A role's folder, and a case's within that, end with the folder of all reviews."""
    return any((each / FINISHED).exists() for each in (folder, *folder.absolute().parents[:2]))


def _collect(path: Path, tools: list[str]) -> Reply | None:
    answer, error = _beside(path, "answer.json"), _beside(path, "error.txt")
    try:
        reply = _parse(answer.read_bytes(), tools)
    except FileNotFoundError:
        return None
    except ValueError as problem:
        if _modified(error) < _modified(answer) < time.time() - SETTLE_SECONDS:
            _write(error, f"{answer.name} was not accepted. Write it again.\n{problem}\n")
        return None
    error.unlink(missing_ok=True)
    return reply


def _parse(data: bytes, tools: list[str]) -> Reply:
    try:
        answer = _Answer.model_validate_json(data)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc'])) or 'file'}: {each['msg']}" for each in error.errors())
        raise ValueError("\n".join(problems)) from None
    if not answer.tool_calls and not answer.text.strip():
        raise ValueError("It has neither tool_calls nor text.")
    for call in answer.tool_calls:
        if call.name not in tools:
            raise ValueError(f"There is no tool {call.name}. The tools are: {', '.join(tools) or 'none'}.")
    return Reply([(call.name, call.input) for call in answer.tool_calls], answer.text.strip())


def _beside(request_path: Path, suffix: str) -> Path:
    return request_path.with_name(request_path.name.replace("request.md", suffix))


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return 0


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def _write(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{threading.get_ident()}.tmp")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
