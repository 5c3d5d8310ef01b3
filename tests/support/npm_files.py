"""Takes a JSON file out of an npm package, for descriptions and schemas that are not ours to commit."""

import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

# Taken on import, because each test gets an empty home, where npm would find none of its settings.
ENVIRONMENT = dict(os.environ)
CACHE = Path(ENVIRONMENT.get("OCTOKIT_CACHE") or Path(__file__).parents[2] / ".octokit")


def fetch_json(package, member, target, reduce=lambda whole: whole):
    """None if that worked, and otherwise why not."""
    if not (npm := shutil.which("npm", path=ENVIRONMENT.get("PATH"))):
        return f"npm is needed to fetch {package}."
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as folder:
        command = [npm, "pack", "--ignore-scripts", "--fetch-retries=1", "--loglevel=error", package]
        done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
        if done.returncode:
            return f"npm could not fetch {package}: {done.stderr}"
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            whole = json.load(archive.extractfile(f"package/{member}"))
        reduced = Path(folder, "reduced.json")
        reduced.write_text(json.dumps(reduce(whole), separators=(",", ":")))
        reduced.replace(target)
    return None
