"""What a local review tells its user about work that it does not use."""

from reviewbot.core import limits
from reviewbot.core.config.review_config import CONFIG_PATH, ReviewConfig
from reviewbot.core.config.toml import parse_toml
from reviewbot.core.errors import SetupError
from reviewbot.core.masking.secrets import mask
from reviewbot.git.local import LocalChange
from reviewbot.git.repository import Repository
from reviewbot.jobs.configuration.settings_files import read_if_possible


def local_notices(local: LocalChange, revision: str | None) -> list[str]:
    tried = "The settings and guidance are this work's own. A merge or pull request gets those of its target."
    notices = [tried] if local.own_rules else _config_notices(local)
    if revision == local.on_branch:
        notices.append(f"Only the last commit of {revision} is taken. For the whole branch, use --head.")
    if local.untracked:
        notices.append(
            "Untracked files are not sent. To have them reviewed, `git add` them or pass --untracked."
        )
    return notices


def _config_notices(local: LocalChange) -> list[str]:
    """A review takes its settings from the target, so nothing else looks at the work's own copy."""
    names = [f"{commit}:{CONFIG_PATH}" for commit in (local.head, local.base, local.target)]
    own, *earlier = Repository(local.git_dir).read(names, limits.CONFIG_BYTES + 1)
    if own is None and local.root:  # It may be untracked or ignored.
        own = read_if_possible(local.root / CONFIG_PATH)
    if own is None or own in earlier:
        return []
    unused = f"This work's {CONFIG_PATH} was not used: it takes effect once it is merged. To try it, pass --try-rules."
    try:
        parse_toml(CONFIG_PATH, own, ReviewConfig)
    except SetupError as error:
        return [mask(f"{unused} Correct it first:\n{error}")]
    return [unused]
