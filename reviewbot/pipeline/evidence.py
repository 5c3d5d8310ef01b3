"""Loads the files that findings are about."""

from collections.abc import Collection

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
        texts = [file_lines(content or b"") for content in repository.read(objects)]
    sides = {path: Sides(path, [], [], None) for path in real.values()}
    for path, head, base in zip(readable, texts[::2], texts[1::2], strict=True):
        sides[path] = Sides(path, head, base, patches.get(path))
    return {name: sides[path] for name, path in real.items()} | sides
