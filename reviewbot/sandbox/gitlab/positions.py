"""Which positions GitLab accepts for a thread, and how a push moves them."""

import hashlib
import os

from reviewbot.sandbox.forge.diffs import FileDiff, Line
from reviewbot.sandbox.forge.origin import Repository
from reviewbot.sandbox.forge.routing import ApiError
from reviewbot.sandbox.forge.state import Json

SHAS = ("base_sha", "start_sha", "head_sha")
BAD_LINE = ':line_code=>["can\'t be blank", "must be a valid line code"]'


def invalid_note(*errors: str) -> ApiError:
    return ApiError(400, f"400 Bad request - Note {{{', '.join(errors)}}}")


def read_position(sent: object) -> Json:
    """Check the shape of a position, and give it the form in which GitLab stores it."""
    if not isinstance(sent, dict):
        raise ApiError(400, "position is invalid", "error")
    if missing := [key for key in (*SHAS, "position_type") if not sent.get(key)]:
        raise ApiError(400, ", ".join(f"position[{key}] is missing" for key in missing), "error")
    if sent["position_type"] not in ("text", "file"):
        raise ApiError(400, "position[position_type] does not have a valid value", "error")
    position = {key: sent.get(key) for key in (*SHAS, "old_path", "new_path", "position_type")}
    if sent["position_type"] == "file":
        return position
    for key in ("old_line", "new_line"):
        if sent.get(key) is not None and not str(sent[key]).isdecimal():
            raise ApiError(400, f"position[{key}] is invalid", "error")
        position[key] = None if sent.get(key) is None else int(sent[key])
    position["line_range"] = sent.get("line_range")
    if position["line_range"] is not None and not _is_range(position["line_range"]):
        raise invalid_note(':position=>["must be a valid json schema"]')
    return position


def _is_range(sent: object) -> bool:
    # The optional line numbers are refused, as some versions of GitLab refuse them.
    return (
        isinstance(sent, dict)
        and set(sent) == {"start", "end"}
        and all(
            isinstance(end, dict) and set(end) == {"line_code", "type"} and end["type"] in ("old", "new")
            for end in sent.values()
        )
    )


def require_complete(position: Json) -> None:
    if position["position_type"] == "text" and position["old_line"] is None and position["new_line"] is None:
        raise invalid_note(BAD_LINE, ':position=>["is incomplete"]')


def line_code(repository: Repository, position: Json) -> str | None:
    """The code of the line that a position names, or None if the diff has no such line."""
    files = repository.diff(position["base_sha"], position["head_sha"])
    paths = (position["old_path"], position["new_path"])
    file = next((file for file in files if (file.old_path, file.new_path) == paths), None)
    if file is None:
        return None
    line = Line(" ", 0, 0) if position["position_type"] == "file" else _find_line(repository, file, position)
    return f"{hashlib.sha1(os.fsencode(file.new_path)).hexdigest()}_{line.old}_{line.new}" if line else None


def _find_line(repository: Repository, file: FileDiff, position: Json) -> Line | None:
    if not file.has_commentable_lines:
        return None
    old, new = position["old_line"], position["new_line"]
    if in_hunk := next((line for line in file.lines if line.pair == (old, new)), None):
        return in_hunk
    if file.status not in "MR" or not old or not new or file.new_number(old) != new:
        return None
    content = repository.read(position["head_sha"], file.new_path) or b""
    return Line(" ", old, new) if new <= content.removesuffix(b"\n").count(b"\n") + 1 else None


def trace(repository: Repository, position: Json, refs: dict[str, str]) -> Json | None:
    """The same place in a newer version of the diff, or None if the thread is outdated."""
    removed = position["position_type"] == "text" and position["new_line"] is None
    sha, side = ("base_sha", "old") if removed else ("head_sha", "new")
    path, number = position[f"{side}_path"], position.get(f"{side}_line")
    if step := next((f for f in repository.diff(position[sha], refs[sha]) if f.old_path == path), None):
        path, number = step.new_path, number and step.new_number(number)
    files = repository.diff(refs["base_sha"], refs["head_sha"])
    file = next((file for file in files if (file.old_path if removed else file.new_path) == path), None)
    if file is None:
        return None
    moved = position | refs | {"old_path": file.old_path, "new_path": file.new_path}
    if position["position_type"] == "file":
        return moved
    if number is None:
        return None
    old, new = (number, None) if removed else (file.old_number(number), number)
    moved |= {"old_line": old, "new_line": new}
    return moved if line_code(repository, moved) else None
