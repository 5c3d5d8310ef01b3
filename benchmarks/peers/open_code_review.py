"""open-code-review. It reads a local repository, needs git 2.41, and posts nothing to GitLab."""

import json
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.peers.common import MODEL, SUMMARY, TIMEOUT_SECONDS, PeerDialect, count_findings, run, title
from benchmarks.replay import git
from reviewbot.sandbox.messages import Reply

PROGRAM = "ocr"
FILES_PER_GROUP = 10  # the most that it allows, which is the cheapest


def review(merge_request, environment):
    with TemporaryDirectory() as folder:
        borrow(merge_request.project.git_dir, Path(folder, "clone"))
        comments = comments_on(folder, merge_request.diff_refs["base_sha"], merge_request.head, environment)
    return {"new_findings": count_findings(comment["content"] for comment in comments)}


def comments_on(folder, base, head, environment, background="", seconds=None):
    """Reviews the repository `clone` in `folder`. `seconds` replaces each of its time limits, and ours."""
    settings = {
        "OCR_NO_UPDATE": "1",
        "OCR_ENABLE_TELEMETRY": "0",
        "OCR_USE_ANTHROPIC": "true",
        "OCR_LLM_URL": f"{environment['ANTHROPIC_BASE_URL']}/v1/messages",
        "OCR_LLM_TOKEN": environment["ANTHROPIC_API_KEY"],
        "OCR_LLM_MODEL": MODEL,
    }
    command = [PROGRAM, "review", "--repo", "clone", "--from", base, "--to", head, "--format", "json"]
    if background:
        command.append(f"--background={background}")
    if seconds:
        settings["OCR_LLM_TIMEOUT"] = str(seconds)
        command.append(f"--timeout={seconds // 60}")
    result = json.loads(run(command, folder, environment, settings, seconds or TIMEOUT_SECONDS))
    if result["status"] not in ("complete", "skipped"):
        raise RuntimeError(f"open-code-review did not finish: {result['message']}")
    return result["comments"] or []


def borrow(git_dir, clone):
    """It reads files from the commits, so the time of a fetch and a checkout is not held against it."""
    git(clone.parent, "init", clone.name)
    (clone / ".git/objects/info/alternates").write_text(f"{git_dir / 'objects'}\n")
    if (git_dir / "shallow").exists():
        shutil.copy(git_dir / "shallow", clone / ".git")


class Dialect(PeerDialect):
    def read(self, request, windows):
        if "file_read" not in request.tools:
            return _keep_comments()
        calls = [
            ("file_read", {"file_path": each.path, "start_line": each.first_line, "end_line": each.last_line})
            for each in windows
        ]
        return Reply(calls)

    def finish(self, request, script):
        if "approve_all_comments" in request.tools:
            return _keep_comments()
        if "task_done" in request.tools:
            comments = [_comment(finding, script) for finding in script.report(self.brief(request))]
            # Both in one turn, so that reporting takes no more calls than it takes us.
            calls = [("code_comment", {"comments": comments})] if comments else []
            return Reply([*calls, ("task_done", {"state": "DONE"})])
        if "<file path=" in request.brief:  # a plan
            return Reply(text=f"Summary: {SUMMARY}\n\nIssues\n(none)")
        if "```diff" in request.brief:  # where a comment belongs
            quotes = (each.at.text for each in script.findings if title(each, script) in request.brief)
            return Reply(text=f"```\n{next(quotes)}\n```")
        if files := re.findall(r"(?m)^\[(\d+)\] ", request.brief):
            return _group([int(number) for number in files])
        raise LookupError(f"no answer for this prompt: {request.text[:200]}")


def _keep_comments():
    """Its check of the comments has nothing to read with, so that is always one call."""
    return Reply([("approve_all_comments", {})])


def _group(files):
    groups = [
        {"label": f"Files from {start}", "files": files[start : start + FILES_PER_GROUP]}
        for start in range(0, len(files), FILES_PER_GROUP)
    ]
    return Reply(text=json.dumps(groups))


def _comment(finding, script):
    return {
        "path": finding.at.path,
        "existing_code": finding.at.text,
        "content": title(finding, script),
        "category": "bug",
        "severity": "medium" if finding.severity == "warning" else "low",
    }
