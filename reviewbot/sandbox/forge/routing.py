"""Replies, refusals, and finding the handler of a path."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import TypeVar
from urllib.parse import unquote

from reviewbot.sandbox.forge.state import Json

Handler = TypeVar("Handler")


class ApiError(Exception):
    """A refusal, with the status, JSON body and headers that the real server would send."""

    def __init__(self, status: int, message: object, key: str = "message") -> None:
        super().__init__(f"{status}: {message}")
        self.status = status
        self.body: Json = {key: message}
        self.headers: dict[str, str] = {}


class Unsupported(Exception):
    """A request that the sandbox does not model. It fails and is recorded, so no test passes by luck."""


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


def reply(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Reply:
    return Reply(status, json.dumps(value).encode(), {"Content-Type": "application/json", **(headers or {})})


def match(
    routes: Iterable[tuple[str, str, Handler]], method: str, path: str
) -> tuple[Handler, dict[str, str]]:
    """In a template, `:name` stands for one segment of the path and `*name` for one or more."""
    for verb, template, handler in routes:
        if verb != method:
            continue
        if found := _pattern(template).fullmatch(path):
            return handler, {name: unquote(value) for name, value in found.groupdict().items()}
    raise Unsupported


@cache
def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\*(\w+)", r"(?P<\1>.+)", re.sub(r":(\w+)", r"(?P<\1>[^/]+)", template)))
