"""PR-Agent's `review` and `improve`. It needs its `gitlab` extra, in a virtual environment of its own."""

import json
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.peers.common import MODEL, SUMMARY, PeerDialect, count_findings, run, title
from reviewbot.sandbox.messages import Reply

PROGRAM = "pr-agent"
COMMANDS = ("review", "improve")
SCORES = {"warning": 8, "suggestion": 5}


def review_incrementally(merge_request, environment):
    """With `-i`, which both commands take, on every push but the first."""
    if len(merge_request.versions) == 1:
        return review(merge_request, environment)
    result = review(merge_request, environment, flags=["-i"])
    # A command that cannot place its last note among the commits reads all or nothing, and still succeeds.
    push = tuple(version.refs["head_sha"] for version in merge_request.versions[-2:])
    return result | {"not_incremental": len(COMMANDS) - merge_request.project.comparisons.count(push)}


def review(merge_request, environment, flags=()):
    settings = {
        "CONFIG__GIT_PROVIDER": "gitlab",
        "CONFIG__MODEL": f"anthropic/{MODEL}",
        "CONFIG__FALLBACK_MODELS": "[]",  # the default is another company's API
        "CONFIG__CUSTOM_MODEL_MAX_TOKENS": "1000000",  # it lacks this model; its own clip still applies
        "CONFIG__PROPAGATE_TOOL_ERRORS": "true",  # or a failed run would pass for a cheap one
        "OTEL__IS_ENABLED": "false",
        "GITLAB__URL": environment["GITLAB_URL"],
        "GITLAB__PERSONAL_ACCESS_TOKEN": environment["GITLAB_TOKEN"],
        "ANTHROPIC__KEY": environment["ANTHROPIC_API_KEY"],
        "ANTHROPIC_API_BASE": environment["ANTHROPIC_BASE_URL"],
        # Without these, its libraries download tables as they start.
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
        "TIKTOKEN_CACHE_DIR": str(_tokenizers()),
    }
    before = {note.id: note.body for note in merge_request.bot_notes}
    with TemporaryDirectory() as folder:
        for command in COMMANDS:
            run([PROGRAM, "--pr_url", merge_request.url, command, *flags], folder, environment, settings)
    written = [note.body for note in merge_request.bot_notes if note.body != before.get(note.id)]
    return {"new_findings": count_findings(map(_without_history, written))}


def _tokenizers():
    prefix = Path(shutil.which(PROGRAM)).resolve().parents[1]
    for folder in prefix.glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers"):
        return folder
    raise RuntimeError(f"No litellm under {prefix}: install pr-agent[gitlab] in a virtual environment.")


def _without_history(body):
    """It edits its notes in place, and keeps the findings of earlier pushes at their end."""
    return re.split(r"(?i)previous suggestions|resolved findings", body)[0]


class Dialect(PeerDialect):
    """It sends no tools. It asks for YAML, of which JSON is a part, and names the shape that it wants."""

    def finish(self, request, script):
        if "class PRCodeSuggestionsFeedback(" in request.text:
            findings = [each for each in script.findings if title(each, script) in request.brief]
            answer = {"code_suggestions": [_score(each, script) for each in findings]}
        elif "class PRCodeSuggestions(" in request.text:
            findings = script.report(self.brief(request))
            answer = {"code_suggestions": [_suggestion(each, script) for each in findings]}
        elif "class PRReview(" in request.text:
            # The two commands are separate runs that each look for bugs, so both find them.
            answer = {"review": _review(script)}
        else:
            raise LookupError(f"no answer for this prompt: {request.text[:200]}")
        return Reply(text=json.dumps(answer, indent=1, ensure_ascii=False))


def _review(script):
    issues = [
        {
            "relevant_file": finding.at.path,
            "issue_header": title(finding, script),
            "issue_content": SUMMARY,
            "start_line": finding.at.line,
            "end_line": finding.at.line,
        }
        for finding in script.findings
    ]
    return {
        "estimated_effort_to_review_[1-5]": 2,
        "relevant_tests": "No",
        "key_issues_to_review": issues,
        "security_concerns": "No",
    }


def _suggestion(finding, script):
    return {
        "relevant_file": finding.at.path,
        "language": "text",
        "existing_code": finding.at.text,
        "improved_code": f"{finding.at.text} (mended)",
        "suggestion_content": SUMMARY,
        "one_sentence_summary": title(finding, script),
        "label": "possible issue",
    }


def _score(finding, script):
    return {
        "suggestion_summary": title(finding, script),
        "relevant_file": finding.at.path,
        "relevant_lines_start": finding.at.line,
        "relevant_lines_end": finding.at.line,
        "suggestion_score": SCORES[finding.severity],
        "why": SUMMARY,
    }
