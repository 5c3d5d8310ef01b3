"""Loads the files that findings are about."""

from codecs import BOM_UTF8
from collections.abc import Collection, Sequence

from reviewbot.core.anchor import Sides
from reviewbot.core.plan import Plan
from reviewbot.core.prefix import file_lines
from reviewbot.core.selection import Privacy
from reviewbot.pipeline.explorer import normal_path
from reviewbot.pipeline.services import Services


def load_sides(services: Services, plan: Plan, named: Collection[str]) -> dict[str, Sides]:
    """By the path that a model gave, and by the file's real one."""
    if not named:
        return {}
    version, private = plan.source.version, Privacy(plan.never_send, plan.hidden)
    with services.repository(plan.source) as repository:
        changed = repository.diff(version.base, version.head)
        patches = {file.old_path: file for file in changed} | {file.path: file for file in changed}
        real = {name: normal_path(name) for name in named}
        real = {name: patches[path].path if path in patches else path for name, path in real.items()}
        readable = sorted(path for path in set(real.values()) if not private(path))
        objects = []
        for path in readable:
            patch = patches.get(path)
            objects.append((patch and patch.new_blob) or f"{version.head}:{path}")
            objects.append((patch and patch.old_blob) or f"{version.base}:{path}")
        contents = [content or b"" for content in repository.read(objects)]
    sides = {path: Sides(path, [], [], None) for path in real.values()}
    for path, head, base in zip(readable, contents[::2], contents[1::2], strict=True):
        lines = file_lines(head)
        sides[path] = Sides(path, lines, file_lines(base), patches.get(path), _inexact(head, lines))
    return {name: sides[path] for name, path in real.items()} | sides


def _inexact(content: bytes, shown: Sequence[str]) -> frozenset[int]:
    pairs = enumerate(zip(content.split(b"\n"), shown, strict=False), 1)
    return frozenset(
        number for number, (raw, text) in pairs if raw != text.encode() or raw.startswith(BOM_UTF8)
    )
