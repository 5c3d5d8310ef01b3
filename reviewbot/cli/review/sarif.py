"""A review as a SARIF 2.1.0 log, with the properties that GitHub's code scanning requires."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from reviewbot import __version__
from reviewbot.cli.review.review_text import description, unfinished
from reviewbot.core.files.text import original_bytes
from reviewbot.core.findings.edits import edit_of
from reviewbot.core.findings.finding import Finding, key_for
from reviewbot.core.findings.ranking import in_order
from reviewbot.core.review_state import ReviewState, Skipped
from reviewbot.core.verdict.verdicts import Verdict
from reviewbot.store.schema import Job

_LEVELS = {"critical": "error", "warning": "warning", "suggestion": "note"}


def review_sarif(job: Job, state: ReviewState) -> dict[str, Any]:
    gaps = unfinished(job, state)
    if not gaps and (state.review_skipped or state.break_glass):
        gaps.append("The review was skipped for some or all of this change.")
    if not gaps and (job.verdict or Verdict.NO_VERDICT) == Verdict.NO_VERDICT:
        gaps.append("The review reached no verdict.")
    notifications = [
        *(_notification("error", gap) for gap in gaps),
        *(_not_reviewed("error" if state.needs_person else "warning", item) for item in state.unread),
        *(_not_reviewed("warning", item) for item in state.left_out),
        *(_notification("note", notice) for notice in state.notices),
    ]
    return _log(in_order(state.open), notifications)


def dry_run_sarif() -> dict[str, Any]:
    return _log([], [_notification("error", "This was a dry run, so nothing was reviewed.")])


def _log(findings: Sequence[Finding], notifications: list[dict[str, Any]]) -> dict[str, Any]:
    reviewers = sorted({finding.reviewer for finding in findings})
    seen: Counter[str] = Counter()
    results = []
    for finding in findings:
        # Of the code alone: a model words the same finding differently each time.
        key = key_for(finding.path, finding.code)
        seen[key] += 1
        results.append(_result(finding, f"{key}:{seen[key]}"))
    driver = {"name": "reviewbot", "version": __version__, "rules": [_rule(name) for name in reviewers]}
    invocation = {
        "executionSuccessful": all(each["level"] != "error" for each in notifications),
        "toolExecutionNotifications": notifications,
    }
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "results": results}],
    }


def _rule(reviewer: str) -> dict[str, Any]:
    return {
        "id": f"reviewbot/{reviewer}",
        "shortDescription": _message(f"Finding of the {reviewer} reviewer"),
        "fullDescription": _message(f"What reviewbot's {reviewer} reviewer found in this change."),
        "help": _message("The message says what is wrong. Check it against the code before you act on it."),
    }


def _result(finding: Finding, fingerprint: str) -> dict[str, Any]:
    # Removed code has no lines of its own, so it is shown where it was.
    first = max(finding.first if finding.side == "base" else finding.first or finding.line, 1)
    region = {"startLine": first, "endLine": max(finding.last, first) if finding.side == "head" else first}
    artifact = _artifact(finding.path)
    result = {
        "ruleId": f"reviewbot/{finding.reviewer}",
        "level": _LEVELS[finding.severity],
        "message": _message(description(finding)),
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }
    if edit := edit_of(finding):
        # A region without columns ends before its last line break, as the edit does.
        replacement = {"deletedRegion": region, "insertedContent": {"text": edit.new}}
        change = {"artifactLocation": artifact, "replacements": [replacement]}
        result["fixes"] = [{"description": _message(finding.title), "artifactChanges": [change]}]
    return result


def _not_reviewed(level: str, item: Skipped) -> dict[str, Any]:
    location = {"physicalLocation": {"artifactLocation": _artifact(item.path)}}
    return _notification(level, f"{item.path} was not reviewed: {item.reason}") | {"locations": [location]}


def _notification(level: str, text: str) -> dict[str, Any]:
    return {"level": level, "message": _message(text)}


def _artifact(path: str) -> dict[str, str]:
    # The path of a finding that was found nowhere is the model's own, and must stay a relative one.
    return {"uri": quote(original_bytes(path.lstrip("/") or ".")), "uriBaseId": "%SRCROOT%"}


def _message(text: str) -> dict[str, str]:
    """In SARIF, square brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}
