"""Reads a TOML file into a settings class, with errors that name the key and the line."""

import difflib
import re
import tomllib
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reviewbot.core import limits
from reviewbot.core.config.toml_lines import line_of, unfinished_line
from reviewbot.core.errors import SetupError
from reviewbot.core.files.text import decode
from reviewbot.core.masking.secrets import mask

M = TypeVar("M", bound=BaseModel)


def parse_toml(name: str, content: bytes, shape: type[M]) -> M:
    if len(content) > limits.CONFIG_BYTES:
        raise SetupError(f"{name} is over the limit of {limits.CONFIG_BYTES:,} bytes. Shorten it.")
    text = decode(content).text
    try:
        return shape.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{name} is not valid TOML: {error}{_offending_line(text, str(error))}") from None
    except RecursionError:
        raise SetupError(f"{name} is nested too deeply.") from None
    except ValidationError as error:
        problems = (
            f"{name}, line {line_of(text, problem['loc'])}: {explain(problem, shape)}"
            for problem in error.errors()[:5]
        )
        raise SetupError("\n".join(problems)) from None
    except ValueError:  # Python's own limit on digits, which tomllib lets through.
        raise SetupError(f"{name} holds a number that is too long.") from None


def explain(problem: ErrorDetails, shape: type[BaseModel]) -> str:
    key = ".".join(str(step) for step in problem["loc"] if isinstance(step, str) and step != "[key]")
    if problem["type"] != "extra_forbidden":
        return f"`{key}`: {problem_text(problem)}"
    known = _keys_at(shape, problem["loc"][:-1])
    return f"unknown key `{key}`.{did_you_mean(str(problem['loc'][-1]), known)}"


def problem_text(problem: ErrorDetails) -> str:
    text = problem["msg"].removeprefix("Value error, ")
    return text if text.endswith((".", "?")) else f"{text}."


def did_you_mean(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word.lower(), known, n=1)
    if close:
        return f" Did you mean `{close[0]}`?"
    return f" Choose from: {', '.join(known)}." if known else ""


def _keys_at(shape: Any, location: tuple[int | str, ...]) -> list[str]:
    for step in location:
        fields = getattr(shape, "model_fields", None)
        shape = fields[step].annotation if fields else get_args(shape)[-1]
        if type(None) in get_args(shape):
            shape = get_args(shape)[0]
    return list(shape.model_fields)


def _offending_line(text: str, message: str) -> str:
    if re.search(r"\r(?!\n)", text):
        return ". Save it with LF or CRLF line endings."
    where = re.search(r"at line (\d+)", message)
    number = int(where[1]) if where else unfinished_line(text)
    line = mask(text).split("\n")[number - 1]
    return f"{'' if where else f', from line {number}'}: `{limits.clip(line.strip(), 80)}`"
