"""The script in reviewbot's own tool names and shapes."""

import re
from dataclasses import asdict

from reviewbot.sandbox.messages.request import Json, Reply, Request, text_of
from reviewbot.sandbox.messages.scripting.script import Finding, Script, Window

_FINDING_HEADING = re.compile(r"^## Finding (\d+)\b", re.MULTILINE)


class ReviewbotDialect:
    """Another client's dialect is a subclass with its own `read` and `finish`."""

    def brief(self, request: Request) -> str:
        """What tells one conversation from another, and seeds its draws."""
        return request.brief

    def read(self, request: Request, windows: list[Window]) -> Reply:
        return Reply([("read_files", {"files": [asdict(window) for window in windows]})])

    def route(self, request: Request, script: Script) -> Reply:
        """The script never decides who runs. With no recorded decision the router fails, and so everyone runs."""
        if script.risks is None:
            return Reply(text="No decision was recorded for this push.")
        risks = [risk for risk in script.risks if f"\n### {risk['path']} (" in request.text]
        return Reply([("submit_risks", {"risks": risks})])

    def finish(self, request: Request, script: Script) -> Reply:
        if "submit_risks" in request.tools:
            return self.route(request, script)
        opening = text_of(request.user_messages[0]["content"])
        numbers = sorted({int(number) for number in _FINDING_HEADING.findall(opening)})
        if "submit_rulings" in request.tools and (numbers or "submit_findings" not in request.tools):
            rulings = [
                {"finding": number, "ruling": "keep", "explanation": "The script keeps every finding."}
                for number in numbers
            ]
            return Reply([("submit_rulings", {"rulings": rulings})])
        summary = "A scripted review: no model read this change."
        if "submit_findings" not in request.tools:
            return Reply(text=summary)
        findings = [_finding(finding) for finding in script.report(opening)]
        return Reply([("submit_findings", {"findings": findings, "fixed": [], "summary": summary})])


def _finding(finding: Finding) -> Json:
    path, line, text = finding.at
    return {
        "path": path,
        "line": line,
        "quote": text,
        "severity": finding.severity,
        "title": f"Scripted {finding.severity} at {path}:{line}",
        "explanation": "The script drew this line at random from those that the push added.",
    }
