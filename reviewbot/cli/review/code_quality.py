"""A review as a GitLab Code Quality report."""

from typing import Any

from reviewbot.cli.review.review_text import description
from reviewbot.core.findings.finding import Finding
from reviewbot.core.findings.ranking import in_order
from reviewbot.core.review_state import ReviewState

_SEVERITIES = {"critical": "critical", "warning": "major", "suggestion": "minor"}


def code_quality(state: ReviewState) -> list[dict[str, Any]]:
    return [_issue(finding) for finding in in_order(state.open)]


def _issue(finding: Finding) -> dict[str, Any]:
    return {
        "description": description(finding),
        "check_name": f"reviewbot/{finding.reviewer}",
        "fingerprint": finding.key,
        "severity": _SEVERITIES[finding.severity],
        "location": {
            "path": finding.path,
            "lines": {"begin": finding.first if finding.side == "base" else finding.line},
        },
    }
