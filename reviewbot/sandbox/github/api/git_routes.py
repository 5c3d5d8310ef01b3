"""Branches, commits, comparisons, refs and contents."""

import base64
import binascii
from urllib.parse import quote

from reviewbot.sandbox.forge.routing import Reply, Unsupported, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github.api import entities, git_entities
from reviewbot.sandbox.github.api.routing import PAGING, REPO, Call, Route
from reviewbot.sandbox.github.project import Project, Push
from reviewbot.sandbox.github.site import not_found, refusal

MAX_COMMITS, MAX_COMPARED_FILES, MAX_CONTENT_BYTES = 250, 300, 1024 * 1024


def _commit(project: Project, ref: str, status: int = 404) -> str:
    sha = project.find_commit(ref)
    if sha is None:
        raise refusal(status, f"No commit found for the ref {ref}")
    return sha


def _branch_name(project: Project, name: str) -> str:
    if name not in project.branches:
        raise not_found("Branch not found")
    return name


def _require_unprotected(project: Project, branch: str, status: int) -> None:
    if branch in project.protected:
        raise refusal(status, "Changes must be made through a pull request.")


def branch(call: Call) -> Reply:
    project = call.allowed("contents", "read")
    name = _branch_name(project, call.names["branch"])
    url, protected = f"{entities.api_url(project)}/branches/{quote(name)}", name in project.protected
    return reply(
        {
            "name": name,
            "commit": git_entities.commit(project, project.branches[name]),
            "protected": protected,
            "protection": {"enabled": protected},
            "protection_url": f"{url}/protection",
            "_links": {"self": url, "html": f"{project.url}/tree/{quote(name)}"},
        }
    )


def commit(call: Call) -> Reply:
    project = call.allowed("contents", "read")
    return reply(git_entities.commit(project, _commit(project, call.names["ref"], 422)))


def compare(call: Call) -> Reply:
    call.only(*PAGING)
    project = call.allowed("contents", "read")
    base, dots, head = call.names["range"].partition("...")
    if not dots or ":" in base + head:
        raise Unsupported
    base, head, repository = _commit(project, base), _commit(project, head), project.repository
    try:
        common = repository.merge_base(base, head)
    except RuntimeError:
        raise not_found(f"No common ancestor between {base} and {head}.") from None
    project.comparisons.append((base, head))
    ahead, behind = [entry[0] for entry in repository.log(base, head)][::-1], repository.log(head, base)
    commits, headers = call.cut_page(ahead) if call.params else (ahead[-MAX_COMMITS:], {})
    files = repository.diff(common, head)[:MAX_COMPARED_FILES] if call.params.get("page", "1") == "1" else []
    page = f"{project.url}/compare/{base}...{head}"
    comparison = {
        "url": f"{entities.api_url(project)}/compare/{base}...{head}",
        "html_url": page,
        "permalink_url": page,
        "diff_url": f"{page}.diff",
        "patch_url": f"{page}.patch",
        "base_commit": git_entities.commit(project, base),
        "merge_base_commit": git_entities.commit(project, common),
        "status": ("diverged" if behind else "ahead") if ahead else ("behind" if behind else "identical"),
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "commits": [git_entities.commit(project, sha) for sha in commits],
        "files": [git_entities.changed_file(project, head, file) for file in files],
    }
    return reply(comparison, headers=headers)


def activity(call: Call) -> Reply:
    call.only(*PAGING, "ref", "direction")
    project = call.allowed("contents", "read")
    name = call.params.get("ref", "").removeprefix("refs/heads/")
    pushes = [push for push in project.pushes if name in ("", push.branch)]

    def show(push: Push) -> Json:
        forced = push.before and project.repository.log(push.after, push.before)
        return {
            "id": push.id,
            "node_id": f"PSH_{push.id}",
            "before": push.before or "0" * 40,
            "after": push.after,
            "ref": f"refs/heads/{push.branch}",
            "timestamp": entities.timestamp(push.created_at),
            "activity_type": "force_push" if forced else "push" if push.before else "branch_creation",
            "actor": entities.user(call.site, push.actor),
        }

    return call.page(pushes if call.params.get("direction") == "asc" else pushes[::-1], show)


def read_ref(call: Call) -> Reply:
    project = call.allowed("contents", "read")
    return reply(git_entities.ref(project, _branch_name(project, call.names["branch"])))


def create_ref(call: Call) -> Reply:
    call.only("ref", "sha")
    project, ref = call.allowed("contents", "write"), call.required("ref")
    name = ref.removeprefix("refs/heads/")
    if name == ref or not project.repository.run("check-ref-format", "--normalize", ref, accept=(0, 1)):
        raise refusal(422, f"{ref} is not a valid ref name.")
    if name in project.branches:
        raise refusal(422, "Reference already exists")
    if any(name.startswith(f"{other}/") or other.startswith(f"{name}/") for other in project.branches):
        raise refusal(422, "Reference update failed")
    project.move_branch(name, _commit(project, call.required("sha"), 422))
    return reply(git_entities.ref(project, name), 201)


def update_ref(call: Call) -> Reply:
    call.only("sha", "force")
    project, name = call.allowed("contents", "write"), call.names["branch"]
    if name not in project.branches:
        raise refusal(422, "Reference does not exist")
    _require_unprotected(project, name, 422)
    sha = _commit(project, call.required("sha"), 422)
    if call.params.get("force") is not True and project.repository.log(sha, project.branches[name]):
        raise refusal(422, "Update is not a fast forward")
    project.move_branch(name, sha)
    return reply(git_entities.ref(project, name))


def read_file(call: Call) -> Reply:
    call.only("ref")
    project, path = call.allowed("contents", "read"), call.names["path"]
    sha = _commit(project, call.params.get("ref", project.default_branch))
    content = project.repository.read(sha, path)
    if content is None:
        if project.repository.resolve(f"{sha}:{path}"):
            raise Unsupported  # A folder.
        raise not_found()
    if "raw" in call.headers.get("Accept", ""):
        return Reply(200, content, {"Content-Type": "application/vnd.github.raw"})
    body = {"encoding": "base64", "content": base64.encodebytes(content).decode()}
    if len(content) > MAX_CONTENT_BYTES:
        body = {"encoding": "none", "content": ""}
    return reply(git_entities.file(project, sha, path, content) | body)


def write_file(call: Call) -> Reply:
    call.only("message", "content", "branch", "sha")
    project, path = call.allowed("contents", "write"), call.names["path"]
    name = _branch_name(project, call.params.get("branch", project.default_branch))
    _require_unprotected(project, name, 409)
    try:
        content = base64.b64decode(call.required("content"), validate=True)
    except binascii.Error:
        raise refusal(422, "content is not valid Base64") from None
    old = project.repository.read(project.branches[name], path)
    if old is not None and call.required("sha") != git_entities.blob_sha(old):
        raise refusal(409, f"{path} does not match {call.params['sha']}")
    sha = project.commit(name, {path: content}, message=call.required("message"))
    written = {
        "content": git_entities.file(project, sha, path, content),
        "commit": git_entities.git_commit(project, sha),
    }
    return reply(written, 201 if old is None else 200)


ROUTES: list[Route] = [
    ("GET", f"{REPO}/branches/*branch", branch),
    ("GET", f"{REPO}/commits/:ref", commit),
    ("GET", f"{REPO}/compare/*range", compare),
    ("GET", f"{REPO}/activity", activity),
    ("GET", f"{REPO}/git/ref/heads/*branch", read_ref),
    ("POST", f"{REPO}/git/refs", create_ref),
    ("PATCH", f"{REPO}/git/refs/heads/*branch", update_ref),
    ("GET", f"{REPO}/contents/*path", read_file),
    ("PUT", f"{REPO}/contents/*path", write_file),
]
