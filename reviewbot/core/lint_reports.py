"""Reads a linter's report, in SARIF 2.1.0 or as Code Quality JSON."""

import json
import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import unquote

from pydantic import ValidationError

from reviewbot.core import limits
from reviewbot.core.errors import SetupError
from reviewbot.core.masking.secrets import mask
from reviewbot.core.remarks import LintLevel, LintResult

REPORT_BYTES = 20_000_000
REPORT_RESULTS = 20_000
_BASE_STEPS = 8
_LEVELS: dict[str, LintLevel] = {
    **dict.fromkeys(("error", "critical", "blocker"), "error"),
    **dict.fromkeys(("note", "none", "info", "minor"), "note"),
}
_FILE_URI = re.compile(r"(?i)^file:(?://[^/]*)?")
_DRIVE = re.compile(r"^/?([A-Za-z]):/")


def read_report(data: bytes, root: str = "") -> list[LintResult]:
    """Results with no file and line are left out. A path that is not under `root` stays absolute."""
    if len(data) > REPORT_BYTES:
        raise SetupError(f"It is larger than {REPORT_BYTES // 1_000_000} MB.")
    try:
        report = json.loads(data)
    except (ValueError, RecursionError):
        raise SetupError("It is not JSON. Give SARIF 2.1.0 or Code Quality JSON.") from None
    if _at(report, "version") == "2.1.0" and isinstance(report.get("runs"), list):
        entries = (entry for run in report["runs"] for entry in _sarif_entries(run))
    elif isinstance(report, list) and (not report or any(map(_is_code_quality, report))):
        entries = (_code_quality_entry(issue) for issue in report)
    else:
        raise SetupError("It is neither SARIF 2.1.0 nor Code Quality JSON.")
    kept = list(islice(entries, REPORT_RESULTS + 1))
    if len(kept) > REPORT_RESULTS:
        raise SetupError(f"It has more than {REPORT_RESULTS:,} results. Lint only the changed files.")
    return [result for entry in kept if (result := _result(entry, root))]


def _at(node: Any, *keys: Any) -> Any:
    """None wherever the report has another shape."""
    for key in keys:
        if isinstance(node, dict) and isinstance(key, str):
            node = node.get(key)
        elif isinstance(node, list) and isinstance(key, int) and 0 <= key < len(node):
            node = node[key]
        else:
            return None
    return node


def _text(value: Any) -> str:
    # JSON can hold half of a surrogate pair, which cannot be stored.
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _is_code_quality(issue: Any) -> bool:
    return bool(_text(_at(issue, "description")) and _text(_at(issue, "location", "path")))


def _code_quality_entry(issue: Any) -> dict[str, Any]:
    place = _at(issue, "location")
    return {
        "tool": _text(_at(issue, "engine_name")) or "Code Quality",
        "path": _text(_at(place, "path")),
        "line": _at(place, "lines", "begin") or _at(place, "positions", "begin", "line"),
        "last_line": _at(place, "lines", "end") or _at(place, "positions", "end", "line"),
        "rule": _at(issue, "check_name"),
        "level": _at(issue, "severity"),
        "message": _at(issue, "description"),
    }


def _sarif_entries(run: Any) -> Iterator[dict[str, Any]]:
    results = _at(run, "results")
    for result in filter(_is_reported, results if isinstance(results, list) else ()):
        place = _at(result, "locations", 0, "physicalLocation")
        rule = _at(run, "tool", "driver", "rules", _at(result, "ruleIndex"))
        by_id = _at(rule, "messageStrings", _at(result, "message", "id"), "text")
        yield {
            "tool": _text(_at(run, "tool", "driver", "name")) or "A linter",
            "path": _sarif_path(run, _at(place, "artifactLocation")),
            "line": _at(place, "region", "startLine"),
            "last_line": _at(place, "region", "endLine"),
            "rule": _at(result, "ruleId") or _at(result, "rule", "id") or _at(rule, "id"),
            "level": _at(result, "level") or _at(rule, "defaultConfiguration", "level"),
            "message": _at(result, "message", "text") or by_id,
        }


def _is_reported(result: Any) -> bool:
    """SARIF also lists checks that passed, and results that are suppressed or gone."""
    status = _at(result, "suppressions", 0, "status")
    suppressed = _at(result, "suppressions", 0) is not None and status in (None, "accepted")
    passed = _at(result, "kind") in ("pass", "notApplicable")
    return not (suppressed or passed or _at(result, "baselineState") == "absent")


def _sarif_path(run: Any, location: Any) -> str:
    """A base that the run does not define, such as %SRCROOT%, is the repository's root."""
    if not _at(location, "uri"):
        location = _at(run, "artifacts", _at(location, "index"), "location")
    if not (uri := _text(_at(location, "uri"))):
        return ""
    for _ in range(_BASE_STEPS):
        location = _at(run, "originalUriBaseIds", _at(location, "uriBaseId"))
        if location is None or _FILE_URI.match(uri) or _plain(uri).startswith("/"):
            break
        uri = posixpath.join(_text(_at(location, "uri")), uri)
    return unquote(_FILE_URI.sub("", uri))


def _plain(path: str) -> str:
    """With forward slashes. An absolute path starts with one, on Windows too."""
    path = _DRIVE.sub(lambda drive: f"/{drive[1].upper()}:/", path.replace("\\", "/"))
    return posixpath.normpath(path)


def _result(entry: dict[str, Any], root: str) -> LintResult | None:
    if not (path := entry["path"]):
        return None
    path = _plain(unquote(_FILE_URI.sub("", path)) if _FILE_URI.match(path) else path)
    texts = {
        name: limits.clip(mask(_text(entry[name])), limits.RULE_CHARS) for name in ("tool", "rule", "message")
    }
    path = path.removeprefix(_plain(root).rstrip("/") + "/") if root else path
    level = _LEVELS.get(_text(entry["level"]).lower(), "warning")
    try:
        return LintResult.model_validate(entry | texts | {"path": path, "level": level})
    except ValidationError:
        return None
