"""Users, repositories, pull requests and comments as the REST API shows them."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING

from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github.notes import REACTIONS, Award, Note, Review
from reviewbot.sandbox.github.site import Site, User

if TYPE_CHECKING:
    from reviewbot.sandbox.github.project import Issue, Project
    from reviewbot.sandbox.github.pull_request import PullRequest

USER_LINKS = (
    "events",
    "followers",
    "following",
    "gists",
    "organizations",
    "received_events",
    "repos",
    "starred",
    "subscriptions",
)
REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
    deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys
    labels languages merges milestones notifications pulls releases stargazers statuses subscribers subscription
    tags teams trees"""
REPOSITORY_COUNTS = (
    "forks",
    "forks_count",
    "size",
    "stargazers_count",
    "watchers",
    "watchers_count",
)
REPOSITORY_FEATURES = ("has_discussions", "has_downloads", "has_pages", "has_projects", "has_wiki")


def timestamp(when: datetime | None) -> str | None:
    """In whole seconds, so two events can have the same."""
    return when.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if when else None


def api_url(project: Project) -> str:
    return f"{project.site.api_url}/repos/{project.path}"


def user(site: Site, who: User) -> Json:
    name = who.login.replace("[bot]", "%5Bbot%5D")
    url = f"{site.api_url}/users/{name}"
    return {
        "login": who.login,
        "id": who.id,
        "node_id": f"U_{who.id}",
        "type": who.type,
        "site_admin": False,
        "gravatar_id": "",
        "avatar_url": f"{site.url}/avatars/u/{who.id}",
        "url": url,
        "html_url": f"{site.url}/{name}",
        **{f"{link}_url": f"{url}/{link}" for link in USER_LINKS},
    }


def repository(project: Project) -> Json:
    url = api_url(project)
    opened = len(project.issues) + sum(mr.state == "opened" for mr in project.merge_requests)
    return {
        "id": project.id,
        "node_id": f"R_{project.id}",
        "name": project.name,
        "full_name": project.path,
        "owner": user(project.site, project.owner),
        "private": not project.public,
        "visibility": project.visibility,
        "fork": project.fork_of is not None,
        "archived": project.archived,
        "disabled": False,
        "has_issues": True,
        "topics": [],
        "default_branch": project.default_branch,
        "url": url,
        "html_url": project.url,
        "svn_url": project.url,
        "pushed_at": timestamp(project.pushes[-1].created_at if project.pushes else project.created_at),
        **dict.fromkeys(("clone_url", "git_url", "ssh_url"), f"{project.url}.git"),
        **dict.fromkeys(("created_at", "updated_at"), timestamp(project.created_at)),
        **dict.fromkeys(("description", "homepage", "language", "license", "mirror_url")),
        **dict.fromkeys(REPOSITORY_COUNTS, 0),
        **dict.fromkeys(("open_issues", "open_issues_count"), opened),
        **dict.fromkeys(REPOSITORY_FEATURES, False),
        **{f"{link}_url": f"{url}/{link}" for link in REPOSITORY_LINKS.split()},
    }


def association(project: Project, who: User) -> str:
    """It says nothing of write access: a collaborator may only read."""
    return "OWNER" if who is project.owner else "COLLABORATOR" if project.members.get(who) else "NONE"


# The API's labels have these, and the `label` of a webhook does not.
_NOT_ARCHIVED = {"archived_at": None, "archived_by": None}


def label(project: Project, name: str) -> Json:
    number = int.from_bytes(name.encode()[-4:])
    return {
        "id": number,
        "node_id": f"LA_{number}",
        "url": f"{api_url(project)}/labels/{number}",
        "name": name,
        "description": "",
        "color": "ededed",
        "default": False,
    }


def _topic(project: Project, topic: PullRequest | Issue) -> Json:
    """What pull requests and issues both show."""
    return {
        "id": topic.id,
        "number": topic.iid,
        "title": topic.title,
        "body": topic.description or None,
        "user": user(project.site, topic.author),
        "author_association": association(project, topic.author),
        "locked": False,
        "active_lock_reason": None,
        "assignee": None,
        "assignees": [],
        "milestone": None,
        "created_at": timestamp(topic.created_at),
        "comments_url": f"{api_url(project)}/issues/{topic.iid}/comments",
    }


def _progress(mr: PullRequest) -> Json:
    return {
        "node_id": f"PR_{mr.id}",
        "html_url": mr.url,
        "state": "open" if mr.state == "opened" else "closed",
        "draft": mr.draft,
        "labels": [label(mr.project, name) | _NOT_ARCHIVED for name in mr.labels],
        "updated_at": timestamp(mr.updated_at),
        "closed_at": timestamp(mr.closed_at),
    }


def _pull_links(mr: PullRequest) -> Json:
    return {
        "url": f"{api_url(mr.project)}/pulls/{mr.iid}",
        "html_url": mr.url,
        "diff_url": f"{mr.url}.diff",
        "patch_url": f"{mr.url}.patch",
        "merged_at": timestamp(mr.closed_at) if mr.state == "merged" else None,
    }


def _branch(project: Project, name: str, sha: str) -> Json:
    return {
        "label": f"{project.namespace}:{name}",
        "ref": name,
        "sha": sha,
        "user": user(project.site, project.owner),
        "repo": None if project.deleted else repository(project),
    }


def simple_pull_request(mr: PullRequest, refs: dict[str, str] | None = None) -> Json:
    """As lists show it."""
    refs, root = refs or mr.diff_refs, api_url(mr.project)
    url = f"{root}/pulls/{mr.iid}"
    links = {
        "issue": f"{root}/issues/{mr.iid}",
        "comments": f"{root}/issues/{mr.iid}/comments",
        "commits": f"{url}/commits",
        "review_comments": f"{url}/comments",
        "review_comment": f"{root}/pulls/comments{{/number}}",
        "statuses": f"{root}/statuses/{refs['head_sha']}",
    }
    return {
        **_topic(mr.project, mr),
        **_progress(mr),
        **_pull_links(mr),
        **{f"{name}_url": link for name, link in links.items()},
        "_links": {name: {"href": link} for name, link in (links | {"self": url, "html": mr.url}).items()},
        "head": _branch(mr.source_project, mr.source_branch, refs["head_sha"]),
        "base": _branch(mr.project, mr.target_branch, refs["start_sha"]),
        "requested_reviewers": [user(mr.site, reviewer) for reviewer in mr.reviewers],
        "requested_teams": [],
        "merge_commit_sha": mr.merge_commit_sha,
        "auto_merge": None,
    }


def pull_request(mr: PullRequest, refs: dict[str, str] | None = None) -> Json:
    files = mr.project.repository.diff(mr.diff_refs["base_sha"], mr.head)
    signs = [line.sign for file in files for line in file.lines]
    on_diff = [note.review is not None for note in mr.notes]
    base = mr.stack_base
    return simple_pull_request(mr, refs) | {
        **({"stack": {"base": {"ref": base, "sha": mr.project.branches[base]}}} if base else {}),
        "merged": mr.state == "merged",
        "merged_by": user(mr.site, mr.author) if mr.state == "merged" else None,
        "mergeable": None,
        "mergeable_state": "unknown",
        "maintainer_can_modify": False,
        "comments": on_diff.count(False),
        "review_comments": on_diff.count(True),
        "commits": len(mr.commits),
        "additions": signs.count("+"),
        "deletions": signs.count("-"),
        "changed_files": len(files),
    }


def plain_issue(project: Project, topic: PullRequest | Issue) -> Json:
    url = f"{api_url(project)}/issues/{topic.iid}"
    return _topic(project, topic) | {
        "node_id": f"I_{topic.id}",
        "url": url,
        "html_url": f"{project.url}/issues/{topic.iid}",
        "repository_url": api_url(project),
        "events_url": f"{url}/events",
        "labels_url": f"{url}/labels{{/name}}",
        "state": "open",
        "labels": [],
        "comments": 0,
        "updated_at": timestamp(topic.created_at),
        "closed_at": None,
        "reactions": reactions(url, []),
    }


def issue(mr: PullRequest) -> Json:
    """A pull request as the routes for issues show it."""
    shown = plain_issue(mr.project, mr) | _progress(mr)
    return shown | {
        "pull_request": _pull_links(mr),
        "comments": sum(note.review is None for note in mr.notes),
        "reactions": reactions(shown["url"], mr.awards),
    }


def reactions(url: str, awards: list[Award]) -> Json:
    counts = {content: sum(award.content == content for award in awards) for content in REACTIONS}
    return {"url": f"{url}/reactions", "total_count": len(awards), **counts}


def reaction(site: Site, award: Award) -> Json:
    return {
        "id": award.id,
        "node_id": f"REA_{award.id}",
        "user": user(site, award.user),
        "content": award.content,
        "created_at": timestamp(award.created_at),
    }


def web_url(mr: PullRequest, post: Note | Review) -> str:
    if isinstance(post, Review):
        return f"{mr.url}#pullrequestreview-{post.id}"
    return f"{mr.url}#discussion_r{post.id}" if post.review else f"{mr.url}#issuecomment-{post.id}"


def _post(mr: PullRequest, post: Note | Review) -> Json:
    return {
        "id": post.id,
        "node_id": post.node_id,
        "user": user(mr.site, post.author),
        "author_association": association(mr.project, post.author),
        "body": post.body,
        "html_url": web_url(mr, post),
    }


def _comment(mr: PullRequest, note: Note, kind: str) -> Json:
    url = f"{api_url(mr.project)}/{kind}/comments/{note.id}"
    return _post(mr, note) | {
        "url": url,
        "created_at": timestamp(note.created_at),
        "updated_at": timestamp(note.updated_at),
        "reactions": reactions(url, note.awards),
    }


def issue_comment(mr: PullRequest, note: Note) -> Json:
    issue_url = f"{api_url(mr.project)}/issues/{mr.iid}"
    return _comment(mr, note, "issues") | {"issue_url": issue_url, "performed_via_github_app": None}


def review_comment(mr: PullRequest, note: Note) -> Json:
    thread, shown, pull = note.discussion, _comment(mr, note, "pulls"), _pull_links(mr)["url"]
    anchor, original, first = thread.anchor, thread.original_anchor, thread.all_notes[0]
    assert anchor and original and note.review
    links = {"self": shown["url"], "html": shown["html_url"], "pull_request": pull}
    return {
        **shown,
        **({} if note is first else {"in_reply_to_id": first.id}),
        "pull_request_review_id": note.review.id,
        "pull_request_url": pull,
        "_links": {name: {"href": link} for name, link in links.items()},
        "path": anchor.file.new_path,
        "diff_hunk": original.diff_hunk,
        "commit_id": anchor.commit,
        "original_commit_id": original.commit,
        "subject_type": "line" if anchor.end else "file",
        "position": anchor.offset,
        "original_position": original.offset,
        "side": anchor.end.side if anchor.end else "RIGHT",
        "start_side": anchor.start.side if anchor.start else None,
        "line": None if thread.outdated else anchor.end.number if anchor.end else 1,
        "start_line": anchor.start.number if anchor.start and not thread.outdated else None,
        "original_line": original.end.number if original.end else 1,
        "original_start_line": original.start.number if original.start else None,
    }


def review(mr: PullRequest, record: Review) -> Json:
    pull = _pull_links(mr)["url"]
    return {
        **_post(mr, record),
        **({"submitted_at": timestamp(record.submitted_at)} if record.submitted_at else {}),
        "state": record.state,
        "commit_id": record.commit,
        "pull_request_url": pull,
        "_links": {"html": {"href": web_url(mr, record)}, "pull_request": {"href": pull}},
    }
