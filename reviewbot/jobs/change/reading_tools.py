"""Answers the models' reading tools, from git objects at the job's commits and from its head's CI."""

import json
import posixpath
from contextlib import suppress
from typing import Any

from reviewbot.core import limits
from reviewbot.core.change.selection import Privacy
from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.files.text import is_utf_16
from reviewbot.core.findings.submissions import Response
from reviewbot.core.plan import JobPlan
from reviewbot.core.quoting import shown
from reviewbot.git.repository import Repository
from reviewbot.git.search import expand_braces
from reviewbot.jobs.change.ci_results import ReadCiLog, read_log
from reviewbot.jobs.change.edit_checks import checked_edits
from reviewbot.jobs.change.file_lines import file_of
from reviewbot.jobs.change.name_search import search_name
from reviewbot.jobs.change.shown_lines import ShownLines, heading_of
from reviewbot.jobs.change.text_search import Searched, search_text
from reviewbot.jobs.services import Services
from reviewbot.llm.conversation import Conversation
from reviewbot.llm.tools import Excerpt, Query, ReadFiles, ReadStandard, SearchCode


def normal_path(path: str) -> str:
    """From the repository's root, which `..` cannot leave. A path that was shown in quotes may come back in them."""
    with suppress(ValueError):
        if path.startswith('"') and shown(unquoted := json.loads(path)) == path:
            path = unquoted
    return posixpath.normpath("/" + path.lstrip("/")).lstrip("/")


class Explorer:
    def __init__(
        self, services: Services, plan: JobPlan, conversation: Conversation, ref: ChangeRef | None = None
    ) -> None:
        self._ref = ref
        self._conversation = conversation
        self._services = services
        self._plan = plan
        self._source = plan.source
        self._private = Privacy(plan.never_send, plan.state.hidden)
        self._standards = {standard.id.lower(): standard.text for standard in plan.standards}

    def __call__(self, tool: str, arguments: Any) -> str:
        if tool == "read_files":
            excerpts = ReadFiles.model_validate(arguments).files
            with self._services.repository(self._source) as repository:
                return _bounded(self._read(repository, excerpts))
        if tool == "search_code":
            queries = SearchCode.model_validate(arguments).queries
            with self._services.repository(self._source) as repository:
                return self._search_all(repository, queries)
        if tool == "read_standard":
            # A statement's id starts with its standard's.
            name = ReadStandard.model_validate(arguments).id.partition("/")[0].strip().lower()
            return self._standards.get(name, "No standard with that id covers a changed file.")
        if tool == "submit_reply":
            checked_edits(self._services, self._plan, Response.model_validate(arguments).edits)
            return "The edits apply."
        if tool == "read_ci_log":
            return read_log(self._services, self._ref, self._source, ReadCiLog.model_validate(arguments).job)
        raise ValueError("There is no such tool.")

    def _read(self, repository: Repository, excerpts: list[Excerpt]) -> list[str]:
        version = self._source.version
        excerpts = _merged(excerpts)
        wanted = [(version.base if item.base else version.head, normal_path(item.path)) for item in excerpts]
        contents = repository.read([f"{commit}:{path}" for commit, path in wanted])
        earlier = ShownLines(self._conversation.turns)
        answers = []
        for excerpt, (commit, path), content in zip(excerpts, wanted, contents, strict=True):
            heading = heading_of(path, base=excerpt.base)
            if self._private(path):
                answers.append(f"{heading}\nThis file is withheld from reviews.")
            elif content is None:
                entries = repository.list_folder(commit, path)[: limits.LISTED_FILES]
                answers.append(
                    "\n".join((heading, *map(shown, entries))) if entries else f"{heading}\nNo such file."
                )
            elif content[:8_000].count(0) > 10 and not is_utf_16(content):
                answers.append(f"{heading}\nThis file is binary.")
            else:
                file = file_of(repository, self._source, path, content, base=excerpt.base)
                first = excerpt.first_line or 1
                last = min(excerpt.last_line or len(file.lines), len(file.lines))
                if first > last:
                    answers.append(f"{heading}\nNo such lines: the file has {len(file.lines)}.")
                else:
                    answers.append(earlier.excerpt(file, first, last, base=excerpt.base))
        return answers

    def _search_all(self, repository: Repository, queries: list[Query]) -> str:
        answers = []
        failures = 0
        for query in queries:
            try:
                answer = self._search(repository, query)
            except ValueError as error:
                answer = f"Error: {error}"
                failures += 1
            answers.append(f"## {shown(query.pattern)}\n{answer}")
        if queries and failures == len(queries):
            raise ValueError(_bounded(answers))
        return _bounded(answers)

    def _search(self, repository: Repository, query: Query) -> str:
        within = normal_path(query.path)
        searched = Searched(repository, self._source, self._private, expand_braces(within) if within else [])
        if query.find:
            return search_name(searched, query, ShownLines(self._conversation.turns))
        return search_text(searched, query)


def _merged(excerpts: list[Excerpt]) -> list[Excerpt]:
    """Ranges that overlap come back as one, so that no line is paid for twice."""
    ranges: dict[tuple[str, bool], list[list[int]]] = {}
    for excerpt in excerpts:
        first = max(excerpt.first_line or 1, 1)
        last = min(excerpt.last_line or first + limits.READ_LINES, first + limits.READ_LINES - 1)
        ranges.setdefault((normal_path(excerpt.path), excerpt.base), []).append([first, last])
    merged = []
    for (path, base), spans in ranges.items():
        joined: list[list[int]] = []
        for first, last in sorted(spans):
            if joined and first <= joined[-1][1] + 1:
                joined[-1][1] = max(joined[-1][1], last)
            else:
                joined.append([first, last])
        merged += [Excerpt(path=path, base=base, first_line=first, last_line=last) for first, last in joined]
    return merged


def _bounded(answers: list[str]) -> str:
    text = "\n\n".join(answers) or "Nothing was asked for."
    if len(text) <= limits.TOOL_RESULT_CHARS:
        return text
    return (
        text[: limits.TOOL_RESULT_CHARS].rpartition("\n")[0]
        + "\nThe result is cut here. Ask again for the rest."
    )
