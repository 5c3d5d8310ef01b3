"""The built-in reviewers, and the gate that says when each runs.

To add one, add an entry to `REVIEWERS` and write `prompts/<name>.md`.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from reviewbot.core.files import paths
from reviewbot.core.files.definitions import DEFINITION
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.findings.citations import Standard
from reviewbot.core.models.catalogue import Effort
from reviewbot.core.review_state import Tier
from reviewbot.core.roles import (
    FIRST_CHECK,
    GENERALIST,
    NOT_REVIEWERS,
    ROUTER,
    SECOND_PASS,
    SECURITY,
    STANDARDS,
)

TRIVIAL_LINES = 10
LITE_LINES = 100
LITE_FILES = 20

_VERSION_LINE = re.compile(r"""(?i)^\s{0,4}(?:["']?_*(?:app)?version_*["']?\s*[:=]|<version>)""")
_MDX_CODE = re.compile(r"^(?:import|export)\b|[{<]")
_OPTION = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]{3,}|(?<=[\"'])[A-Z][A-Z0-9]+(?:_[A-Z0-9]+)+(?=[\"'])")


def tier_of(files: Sequence[FilePatch], sensitive: bool) -> Tier:
    lines = sum(file.changed for file in files)
    count = sum(map(_edited, files))
    if lines > LITE_LINES or count > LITE_FILES or sensitive:
        return "full"
    return "lite" if lines > TRIVIAL_LINES else "trivial"


def _edited(file: FilePatch) -> bool:
    """A pure rename is not a changed file."""
    return bool(file.hunks or (file.digest and file.old_blob != file.new_blob)) or file.status != "renamed"


@dataclass(frozen=True)
class Signals:
    """What the gates look at, for one part."""

    tier: Tier
    files: Sequence[FilePatch]
    has_agent_guide: bool
    # Whether the docs mention a name from `interface_names`.
    documented: bool
    # Whether the job's files include a sensitive one.
    sensitive: bool = False
    # Reviewers that an earlier job did not finish.
    outstanding: Sequence[str] = ()
    # Reviewers that the operator has locked by name.
    locked: Collection[str] = ()
    # Those that cover one of the files.
    standards: Sequence[Standard] = ()
    # The team's own reviewers whose prompts could be read.
    extras: Collection[str] = ()

    def any_path(self, test: Callable[[str], bool]) -> bool:
        return any(test(file.path) for file in self.files if _edited(file))

    @property
    def only_prose(self) -> bool:
        return not self.sensitive and all(map(_is_prose, self.files))

    @property
    def no_product_code(self) -> bool:
        """By what the files are known to be, so that a file of an unknown kind counts as product code."""
        return not self.sensitive and all(
            _is_prose(file) or (paths.is_test(file.path) and paths.is_test(file.old_path))
            for file in self.files
        )


def _is_prose(file: FilePatch) -> bool:
    """Not a link, a program, or code in MDX, whatever its name."""
    return (
        paths.is_prose(file.path)
        and paths.is_prose(file.old_path)
        and file.new_mode in ("", "100644")
        and not (file.path.lower().endswith(".mdx") and any(map(_MDX_CODE.search, _lines(file, "+-"))))
    )


def in_scope(standards: Sequence[Standard], files: Sequence[FilePatch]) -> list[Standard]:
    edited = [file.path for file in files if _edited(file)]
    return [standard for standard in standards if standard.covers(edited)]


def interface_names(files: Sequence[FilePatch]) -> list[str]:
    """Options, variables and definitions whose lines the change rewrites or removes."""
    names = {
        name
        for file in files
        if paths.is_product_code(file.path)
        for text in _lines(file, "-")
        for name in (*_OPTION.findall(text), *DEFINITION.findall(text))
    }
    # A plain word such as "open" is in every manual.
    return sorted(name for name in names if not (name.isalpha() and name[1:].islower()))


def _lines(file: FilePatch, kinds: str) -> Iterator[str]:
    lines = chain(*(hunk.lines for hunk in file.hunks), file.digest.unshown if file.digest else ())
    return (line.text for line in lines if line.kind in kinds)


def _documentation(signals: Signals) -> bool:
    return signals.documented or signals.any_path(
        lambda path: (
            paths.is_documentation(path) and not (paths.is_release(path) or paths.is_agent_guide(path))
        )
    )


def _agents_md(signals: Signals) -> bool:
    moved = any(file.old_path.split("/")[:-1][:2] != file.path.split("/")[:-1][:2] for file in signals.files)
    stale = signals.has_agent_guide and (moved or signals.any_path(paths.is_tooling))
    return stale or signals.any_path(paths.is_agent_guide)


def _release(signals: Signals) -> bool:
    return signals.any_path(paths.is_release) or any(
        _VERSION_LINE.match(text)
        for file in signals.files
        if paths.is_manifest(file.path)
        for text in _lines(file, "+-")
    )


@dataclass(frozen=True)
class Reviewer:
    effort: Effort
    # Whether it must run on a part.
    gate: Callable[[Signals], bool]
    # A lead reads every line, and says what the change does. Each part has one.
    leads: bool = False
    # The router can wake it. Unless it starts with the lead, the lead gets `prompts/addenda/cover_<name>.md`.
    routed: bool = False
    on_small_model: bool = False


def _above_trivial(gate: Callable[[Signals], bool]) -> Callable[[Signals], bool]:
    return lambda signals: signals.tier != "trivial" and gate(signals)


def _never(signals: Signals) -> bool:
    return False


# The leads come first, since a part's first reviewer is its lead.
REVIEWERS = {
    GENERALIST: Reviewer("high", lambda signals: signals.tier == "trivial", leads=True),
    "code_quality": Reviewer("high", lambda signals: signals.tier != "trivial", leads=True),
    SECURITY: Reviewer("high", lambda signals: signals.sensitive, routed=True),
    "performance": Reviewer("high", _never, routed=True),
    SECOND_PASS: Reviewer("high", _never),
    STANDARDS: Reviewer("medium", lambda signals: bool(signals.standards)),
    "documentation": Reviewer("low", _above_trivial(_documentation), on_small_model=True),
    "agents_md": Reviewer("low", _above_trivial(_agents_md), on_small_model=True),
    "release": Reviewer("low", _above_trivial(_release), on_small_model=True),
}
LEADS = tuple(name for name, reviewer in REVIEWERS.items() if reviewer.leads)
ROUTED = tuple(name for name, reviewer in REVIEWERS.items() if reviewer.routed)
ON_SMALL_MODEL = (
    *(name for name, reviewer in REVIEWERS.items() if reviewer.on_small_model),
    ROUTER,
    FIRST_CHECK,
)
# The names that settings know under `reviewers`.
ROLES = (*REVIEWERS, *NOT_REVIEWERS)
_LABELS = {"agents_md": "AGENTS.md", ROUTER: "router"}


def default_effort(name: str) -> Effort:
    if name in REVIEWERS:
        return REVIEWERS[name].effort
    return "low" if name in (ROUTER, FIRST_CHECK) else "medium"


def label(name: str) -> str:
    return _LABELS.get(name) or name.replace("_", " ")


def title(name: str) -> str:
    """What a sentence calls it, after "the"."""
    return label(name) if name in NOT_REVIEWERS else f"{label(name)} reviewer"
