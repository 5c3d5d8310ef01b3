"""Commits, changed files, refs and contents as the REST API shows them."""

import hashlib
from datetime import datetime
from pathlib import PurePosixPath
from urllib.parse import quote

from reviewbot.sandbox.forge.diffs import FileDiff
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github.api.entities import api_url, timestamp, user
from reviewbot.sandbox.github.project import Project

STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}


def git_commit(project: Project, sha: str) -> Json:
    """Its dates are git's own, which the author chooses. They do not say when it was pushed."""
    tree, parents, date, message = project.repository.describe(sha)
    root = api_url(project)
    person = {
        "name": "Author",
        "email": "author@example.com",
        "date": timestamp(datetime.fromisoformat(date)),
    }

    def links(commit: str) -> Json:
        return {
            "sha": commit,
            "url": f"{root}/git/commits/{commit}",
            "html_url": f"{project.url}/commit/{commit}",
        }

    return links(sha) | {
        "node_id": f"C_{sha}",
        "author": person,
        "committer": person,
        "message": message,
        "tree": {"sha": tree, "url": f"{root}/git/trees/{tree}"},
        "parents": [links(parent) for parent in parents],
        "verification": {"verified": False, "reason": "unsigned"}
        | dict.fromkeys(("payload", "signature", "verified_at")),
    }


def commit(project: Project, sha: str) -> Json:
    inner, url = git_commit(project, sha), f"{api_url(project)}/commits/{sha}"
    outer = {key: inner.pop(key) for key in ("sha", "node_id", "html_url", "parents")}
    return outer | {
        "url": url,
        "comments_url": f"{url}/comments",
        "commit": inner | {"comment_count": 0},
        **dict.fromkeys(("author", "committer"), user(project.site, project.site.author)),
    }


def changed_file(project: Project, sha: str, file: FileDiff) -> Json:
    signs, path = [line.sign for line in file.lines], quote(file.new_path, errors="surrogateescape")
    patch = file.hunks.decode(errors="replace").removesuffix("\n")
    return {
        "sha": file.blobs[file.status != "D"],
        "filename": file.new_path,
        "status": STATUSES[file.status],
        "additions": signs.count("+"),
        "deletions": signs.count("-"),
        "changes": len(signs) - signs.count(" "),
        "blob_url": f"{project.url}/blob/{sha}/{path}",
        "raw_url": f"{project.url}/raw/{sha}/{path}",
        "contents_url": f"{api_url(project)}/contents/{path}?ref={sha}",
        **({"previous_filename": file.old_path} if file.status == "R" else {}),
        **({"patch": patch} if file.has_commentable_lines else {}),
    }


def ref(project: Project, branch: str) -> Json:
    sha, root = project.branches[branch], api_url(project)
    return {
        "ref": f"refs/heads/{branch}",
        "node_id": f"REF_{project.id}_{branch}",
        "url": f"{root}/git/refs/heads/{quote(branch)}",
        "object": {"type": "commit", "sha": sha, "url": f"{root}/git/commits/{sha}"},
    }


def blob_sha(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def file(project: Project, sha: str, path: str, content: bytes) -> Json:
    links = {
        "self": f"{api_url(project)}/contents/{quote(path)}?ref={sha}",
        "git": f"{api_url(project)}/git/blobs/{blob_sha(content)}",
        "html": f"{project.url}/blob/{sha}/{quote(path)}",
    }
    return {
        "type": "file",
        "name": PurePosixPath(path).name,
        "path": path,
        "sha": blob_sha(content),
        "size": len(content),
        "url": links["self"],
        "git_url": links["git"],
        "html_url": links["html"],
        "download_url": f"{project.url}/raw/{sha}/{quote(path)}",
        "_links": links,
    }
