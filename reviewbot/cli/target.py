"""Works out which change `reviewbot review` was asked about."""

from dataclasses import dataclass
from pathlib import Path

from reviewbot.cli.review import Options
from reviewbot.core.errors import SetupError
from reviewbot.core.merge_request import parse_url
from reviewbot.core.plan import JobRequest, Source
from reviewbot.core.secrets import mask
from reviewbot.core.state import Version
from reviewbot.git.local import snapshot
from reviewbot.settings import Settings


@dataclass(frozen=True)
class Target:
    project: str
    iid: int | None
    request: JobRequest
    origin: str = "cli"


def find_target(settings: Settings, options: Options, scratch: Path) -> Target:
    if options.url:
        if options.base or options.head:
            raise SetupError("--base and --head are for local changes. Leave them out with a merge request.")
        if "://" not in options.url:
            raise SetupError("Give a merge request's whole address, or name a local branch with --head.")
        project, iid = parse_url(options.url, settings.gitlab_access()[0])
        return Target(project, iid, JobRequest(post=options.post, full=options.full))
    local = snapshot(Path.cwd(), scratch, options.base, options.head)
    source = Source(
        version=Version(base=local.base, head=local.head),
        target_branch=options.base or "",
        trusted=local.target,
        title=mask(local.title),
        description=mask(local.description),
        git_dir=str(local.git_dir),
    )
    return Target(local.name, None, JobRequest(post=False, local=source))
