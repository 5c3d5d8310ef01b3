"""Reads a repository's configuration and guidance, from the trusted commit."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from reviewbot.core import limits
from reviewbot.core.change.filters import Filters
from reviewbot.core.change.selection import Privacy
from reviewbot.core.config.folder_config import job_config
from reviewbot.core.config.locks import OperatorConfig
from reviewbot.core.config.review_config import CONFIG_PATH, ReviewConfig
from reviewbot.core.config.toml import parse_toml
from reviewbot.core.errors import SetupError
from reviewbot.core.files import paths
from reviewbot.core.files.attributes import read_attributes
from reviewbot.core.files.globs import Globs
from reviewbot.core.files.text import decode
from reviewbot.core.findings.citations import Standard
from reviewbot.core.masking.secrets import mask
from reviewbot.core.prompting import guidance
from reviewbot.core.prompting.guide_formats import Guide
from reviewbot.core.prompting.prefix import guidance_block
from reviewbot.core.reviewers import ROLES, label, title
from reviewbot.git.repository import Repository
from reviewbot.git.tree import Tree
from reviewbot.jobs.rules.guides import find_guides, load_guides
from reviewbot.jobs.rules.own_prompts import own_prompt
from reviewbot.jobs.rules.rule_files import RuleFiles

_ATTRIBUTES = ".gitattributes"
_MOST_GUIDE_NOTICES = 10


@dataclass(frozen=True)
class Rules:
    config: ReviewConfig
    filters: Filters
    guides: list[Guide]
    # The names of the guides that found no room.
    oversize: list[str]
    notices: list[str]
    # The prompts of the team's own reviewers, by name.
    prompts: dict[str, str]
    # The reviewers that the operator leaves on and the repository's file turns off.
    turned_off: list[str]
    # The reviewers that the operator has locked by name.
    locked: list[str]

    def reviewer_notices(self) -> list[str]:
        """Ask once `config` has the fleet's overrides, which can turn a reviewer on again."""
        return [
            f"`{CONFIG_PATH}` turns off the {title(name)}."
            for name in self.turned_off
            if not self.config.reviewer(name).enabled
        ]

    def documents(self, changed: Iterable[str]) -> dict[str, str]:
        return guidance.documents(self.config, self.guides, list(changed))

    def guidance(self, changed: Iterable[str]) -> str:
        return guidance_block(self.documents(changed))


def read_rules(
    repository: Repository,
    commit: str,
    changed: Collection[str],
    defaults: ReviewConfig,
    private: Privacy,
    standards: Sequence[Standard],
    left_out: Collection[str] = (),
) -> Rules:
    """The repository's files are laid over the operator's `defaults`. Any others, such as a plan's, are final.

    `left_out` names the guides that an earlier reading had no room for.
    """
    tree = Tree(repository, commit)
    files = RuleFiles(tree, private)
    folders = sorted(paths.folders_above(changed))
    config = defaults
    notices: list[str] = []
    turned_off = []
    if isinstance(defaults, OperatorConfig):
        config, notices = _read_config(files, folders, changed, defaults)
        turned_off = [
            name
            for name in (*ROLES, *defaults.extra_reviewers)
            if defaults.reviewer(name).enabled and not config.reviewer(name).enabled
        ]
    else:
        defaults = OperatorConfig.of(defaults, [])

    contents = tree.read([folder + _ATTRIBUTES for folder in folders], 4 * limits.GUIDANCE_CHARS)
    attributes = read_attributes({name: decode(content).text for name, content in contents.items()})
    enforced = _required(standards, defaults)
    if defaults.locks("exclude") and any(attributes(path).waive and enforced(path) for path in changed):
        notices.append(f"The operator has locked `exclude`, so `{_ATTRIBUTES}` left no file out.")

    guides, oversize = _read_guides(files, changed, left_out, notices)
    prompts = _read_prompts(files, config, notices)
    filters = Filters(config, attributes, lambda path: files.is_followed(path) or enforced(path))
    notices = [mask(notice) for notice in notices]
    return Rules(config, filters, guides, oversize, notices, prompts, turned_off, defaults.locked_reviewers)


def _read_config(
    files: RuleFiles, folders: Sequence[str], changed: Collection[str], defaults: OperatorConfig
) -> tuple[ReviewConfig, list[str]]:
    tree = files.tree
    # Settings are not sent as a file, so a withheld one still counts. A link to one does not.
    contents = tree.read([folder + CONFIG_PATH for folder in folders], limits.CONFIG_BYTES + 1)
    links = [path for path in tree.links if path == paths.folder_of(path) + CONFIG_PATH]
    files.load(links)
    chosen = {}
    notices = []
    for folder in folders:
        name = folder + CONFIG_PATH
        content = files.content(name) if name in links else contents.get(name)
        try:
            if content is not None:
                chosen[folder] = parse_toml(name, content, ReviewConfig)
            elif name in links:
                raise SetupError(f"`{name}` was not used: {files.problem(name)}.")
        except SetupError as error:
            used = "the settings of the folder above" if folder else "the default settings"
            notices.append(f"{error} This review used {used}.")
    config, overruled = job_config(defaults, chosen, changed)
    return config, notices + overruled + [
        f"`{CONFIG_PATH}` changes the paths or the prompt of the operator's {label(name)} reviewer."
        for name, extra in defaults.extra_reviewers.items()
        if (extra.paths, extra.prompt)
        != (config.extra_reviewers[name].paths, config.extra_reviewers[name].prompt)
    ]


def _read_guides(
    files: RuleFiles, changed: Collection[str], left_out: Collection[str], notices: list[str]
) -> tuple[list[Guide], list[str]]:
    guides, problems = load_guides(files, find_guides(files, changed), changed)
    guides = [guide for guide in guides if guide.name not in left_out]
    oversize = guidance.oversize(guides)
    problems += [f"`{name}` was not used: {guidance.NO_ROOM}." for name in oversize]
    notices += problems[:_MOST_GUIDE_NOTICES]
    if more := problems[_MOST_GUIDE_NOTICES:]:
        notices.append(f"Guides and imports that were not used either: {len(more):,}.")
    return [guide for guide in guides if guide.name not in oversize], oversize


def _read_prompts(files: RuleFiles, config: ReviewConfig, notices: list[str]) -> dict[str, str]:
    extras = {name: extra for name, extra in config.extra_reviewers.items() if extra.enabled}
    files.load([extra.prompt for extra in extras.values()])
    prompts = {}
    for name, extra in extras.items():
        try:
            prompts[name] = own_prompt(name, extra.prompt, files.content(extra.prompt))
        except SetupError as error:
            notices.append(f"{error} That reviewer did not run.")
    return prompts


def _required(standards: Sequence[Standard], defaults: OperatorConfig) -> Callable[[str], bool]:
    """Only the operator can excuse a path from an enforced standard, or from a locked `exclude`."""
    enforced = [Globs(standard.paths) for standard in standards if standard.status == "enforced"]
    excused = Globs(defaults.exclude)
    locked = defaults.locks("exclude")
    return lambda path: (locked or any(covers(path) for covers in enforced)) and not excused(path)
