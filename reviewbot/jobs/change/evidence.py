"""Loads the files that findings are about."""

from codecs import BOM_UTF8
from collections.abc import Collection, Sequence

from reviewbot.core.change.selection import Privacy
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.files.text import INVALID_BYTE, UTF_8, decode, decode_versions
from reviewbot.core.findings.anchor import Sides
from reviewbot.core.plan import JobPlan
from reviewbot.core.quoting import file_lines, shown, text_lines
from reviewbot.core.review_state import Version
from reviewbot.git.repository import Repository
from reviewbot.jobs.change import earlier_versions
from reviewbot.jobs.change.reading_tools import normal_path
from reviewbot.jobs.services import Services


def load_sides(services: Services, plan: JobPlan, named: Collection[str]) -> dict[str, Sides]:
    """By the path that a model gave, and by the file's real one."""
    if not named:
        return {}
    version = plan.source.version
    private = Privacy(plan.never_send, plan.state.hidden)
    versions = [since for since in dict.fromkeys(plan.since.values()) if since]
    with services.repository(plan.source, earlier_versions.commits_of(versions)) as repository:
        pushes = _pushes(repository, plan, versions)
        changed = repository.diff(version.base, version.head)
        patches = _by_name(changed)
        real = {name: normal_path(name) for name in named}
        real = {name: patches[path].path if path in patches else path for name, path in real.items()}
        readable = sorted(path for path in set(real.values()) if not private(path))
        objects = []
        for path in readable:
            patch = patches.get(path)
            objects.append((patch and patch.new_blob) or f"{version.head}:{path}")
            objects.append((patch and patch.old_blob) or f"{version.base}:{path}")
            objects.append((path in pushes and pushes[path].old_blob) or objects[-1])
        contents = [content or b"" for content in repository.read(objects)]
    sides = {path: Sides(path, [], [], None) for path in real.values()}
    for path, head, base, earlier in zip(
        readable, contents[::3], contents[1::3], contents[2::3], strict=True
    ):
        old, new = decode_versions([base, head])
        lines = text_lines(new.text)
        patch = patches.get(path)
        push = pushes.get(path, patch if path in plan.since else None)
        before = file_lines(earlier) if path in pushes else []
        altered = _inexact(head.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n"), lines)
        sides[path] = Sides(
            path, lines, text_lines(old.text), patch, _inexact(head, lines), before, push, altered
        )
    return {name: sides[path] for name, path in real.items()} | sides


def _by_name(changed: Sequence[FilePatch]) -> dict[str, FilePatch]:
    """A model repeats an odd path as it was shown, with or without the quotes. Real paths come first."""
    real = {file.old_path: file for file in changed} | {file.path: file for file in changed}
    echoes = {
        echo: file
        for path, file in real.items()
        for echo in (shown(path), path.strip() if shown(path) == path else shown(path)[1:-1])
    }
    return echoes | real


def _pushes(repository: Repository, plan: JobPlan, versions: Sequence[Version]) -> dict[str, FilePatch]:
    """The patches that reviewers were sent, where they start from an earlier push."""
    deltas = {since: earlier_versions.delta(repository, since, plan.source.version) for since in versions}
    return {
        file.path: file
        for since, delta in deltas.items()
        for file in (delta.files if delta else ())
        if plan.since.get(file.path) == since
    }


def _inexact(content: bytes, lines: Sequence[str]) -> frozenset[int]:
    """A forge writes a fix with LF between its lines, and commits the whole file as UTF-8."""
    text, encoding = decode(content)
    if encoding not in UTF_8 or INVALID_BYTE.search(text):
        return frozenset(range(1, len(lines) + 1))
    pairs = enumerate(zip(content.split(b"\n"), lines, strict=False), 1)
    return frozenset(
        number for number, (raw, text) in pairs if raw != text.encode() or raw.startswith(BOM_UTF8)
    )
