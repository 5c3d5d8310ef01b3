"""The GitLab stand-in, as python-gitlab sees it."""

from concurrent.futures import ThreadPoolExecutor

import gitlab
import pytest
from gitlab.exceptions import GitlabError

from reviewbot.sandbox.gitlab import MAINTAINER, OWNER, REPORTER, GitLabServer


def numbered(word, count):
    return "".join(f"{word} number {n}\n" for n in range(1, count + 1))


APP = numbered("app", 40)
EDITED = APP.replace("app number 10\n", "ten\nten and a half\n")


@pytest.fixture
def server(tmp_path):
    with GitLabServer(tmp_path, prefix="/gitlab") as server:
        yield server


@pytest.fixture
def mr(server):
    files = {"app.py": APP, "old.py": numbered("old", 20), "gone.py": "x\n", "same.py": numbered("same", 5)}
    project = server.add_project("acme/tools/shop", files)
    changes = {
        "app.py": EDITED,
        "old.py": None,
        "new.py": numbered("old", 8) + numbered("NEW", 12),  # 40% alike: no rename by git's default
        "gone.py": None,
        "same.py": None,
        "moved.py": numbered("same", 5),
        'sp ace "é".py': "fresh\n",
        "huge.txt": numbered("huge", 15_000),
    }
    project.commit("feature", changes)
    return project.open_merge_request("feature")


@pytest.fixture
def client(server):
    with gitlab.Gitlab(server.url, private_token=server.token, timeout=20) as client:
        yield client


@pytest.fixture
def remote(client, mr):
    return client.projects.get(mr.project.path).mergerequests.get(mr.iid)


def refusal(action, *args, **kwargs):
    with pytest.raises(GitlabError) as caught:
        action(*args, **kwargs)
    return caught.value.response_code


def at(mr, old, new, path="app.py", old_path=None):
    lines = {name: line for name, line in (("old_line", old), ("new_line", new)) if line}
    return {**mr.diff_refs, "position_type": "text", "old_path": old_path or path, "new_path": path, **lines}


def test_positions_must_name_a_line_of_the_diff(mr, remote):
    good = [
        at(mr, None, 11),
        at(mr, 10, None),
        at(mr, 11, 12),
        at(mr, 1, 1),
        at(mr, 40, 41),
        at(mr, None, 9, "new.py", "old.py"),
        at(mr, 1, None, "gone.py"),
        at(mr, None, 1, 'sp ace "é".py'),
        at(mr, None, None, "moved.py", "same.py") | {"position_type": "file"},
    ]
    bad = [
        at(mr, None, 12),
        at(mr, 10, 10),
        at(mr, 11, 11),
        at(mr, 30, 30),
        at(mr, 41, 42),
        at(mr, None, None),
        at(mr, None, 9, "new.py"),
        at(mr, 1, 1, "moved.py", "same.py"),
        at(mr, None, 1, "huge.txt"),
        at(mr, 1, 1, "untouched.py"),
    ]
    for position in good:
        remote.discussions.create({"body": "Here", "position": position})
    for position in bad:
        with pytest.raises(GitlabError, match=r"400.*must be a valid line code"):
            remote.discussions.create({"body": "Here", "position": position})
    assert len(mr.threads) == len(good)
    assert mr.threads[7].line_code.endswith("_0_1")


def test_inconsistent_shas_fail_after_saving(mr, remote):
    position = at(mr, None, 11) | {"start_sha": mr.head}
    assert refusal(remote.discussions.create, {"body": "Here", "position": position}) == 500
    assert len(mr.threads) == 1


def test_a_push_moves_or_outdates_threads(mr, remote):
    mr.project.resolve_outdated_diff_discussions = True
    first_head, late = mr.head, at(mr, 11, 12)
    for position in (at(mr, None, 10), at(mr, None, 11), at(mr, 10, None)):
        remote.discussions.create({"body": "Here", "position": position})
    mr.push({"app.py": "top\n" + EDITED.replace("ten and a half", "changed")})
    remote.discussions.create({"body": "On the older version", "position": late})
    notes = [each.attributes["notes"][0] for each in remote.discussions.list() if not each.individual_note]
    assert [(n["position"]["head_sha"], n["position"]["new_line"], n["resolved"]) for n in notes] == [
        (mr.head, 11, False),
        (first_head, 11, True),
        (mr.head, None, False),
        (mr.head, 13, False),
    ]
    assert [version.head_commit_sha for version in remote.diffs.list()] == [mr.head, first_head]


def test_suggestions_apply(mr, remote):
    body = "Try\n\n````suggestion:-1+0\n```\n````"
    remote.discussions.create({"body": body, "position": at(mr, None, 11)})
    remote.discussions.create({"body": body, "position": at(mr, 10, None)})
    assert mr.apply_suggestion(mr.notes[0]) == APP.replace("app number 10\n", "```\n")
    with pytest.raises(ValueError, match="new side"):
        mr.apply_suggestion(mr.notes[1])


def test_notes_page_and_keep_their_order_under_concurrency(mr, remote):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: remote.notes.create({"body": f"Note {n}"}), range(105)))
    assert len(remote.notes.list(get_all=False)) == 20
    assert len(remote.notes.list(per_page=500, get_all=False)) == 100
    times = [note.created_at for note in remote.notes.list(get_all=True)]
    assert len(times) == 105
    assert times == sorted(set(times), reverse=True)


def test_replying_editing_resolving_and_deleting(server, mr, remote):
    thread = remote.discussions.create({"body": "Why?"})
    answer = thread.notes.create({"body": "Because"})
    thread.notes.update(answer.id, {"body": "Because so  \n"})
    both = {"body": "x", "resolved": True}
    assert refusal(remote.manager.gitlab.http_put, f"{thread.notes.path}/{answer.id}", post_data=both) == 400
    mr.resolve("author", mr.discussions[0])
    notes = remote.discussions.get(thread.id).attributes["notes"]
    assert [(n["body"], n["resolved_by"]["username"]) for n in notes] == [
        ("Why?", "author"),
        ("Because so", "author"),
    ]
    remote.discussions.update(thread.id, {"resolved": False})
    assert not mr.discussions[0].resolved
    remote.notes.delete(answer.id)
    theirs = mr.comment("author", "Mine")
    assert refusal(remote.notes.update, theirs.id, {"body": "Ours"}) == 403
    assert refusal(remote.notes.create, {"body": "x" * 1_000_001}) == 400
    assert [note.body for note in mr.notes] == ["Why?", "Mine"]
    mr.project.add_member(server.bot, REPORTER)
    assert refusal(remote.discussions.update, thread.id, {"resolved": True}) == 403


def test_quick_actions_fire_only_in_top_level_prose(mr, remote):
    inert = "```\n/close\n```\n\n> /close\n\n- a\n/close\n\n"
    inert += "`a\n/close\nb`\n\n\\/close\n/usr/bin\n\n<div>\n/close\n</div>"
    note = remote.notes.create({"body": inert})
    assert (note.body, mr.quick_actions) == (inert, [])
    remote.notes.update(note.id, {"body": "Fine\n\r/APP\rROVE\nBye"})
    assert (mr.notes[0].body, mr.approvals) == ("Fine\nBye", ["reviewbot"])
    assert "id" not in remote.notes.create({"body": "/label ~bug"}).attributes
    assert mr.quick_actions == [("reviewbot", "approve", ""), ("reviewbot", "label", "~bug")]


def test_mentions(mr, remote):
    note = remote.notes.create({"body": "@ann, `@no`, \\@no, no@example.com, &#64;bob.\n\n<p>@acme/team</p>"})
    remote.notes.update(note.id, {"body": "<!-- @no -->\n@eve"})
    assert mr.mentions == ["ann", "bob", "acme/team", "eve"]


def test_a_bad_draft_vanishes_and_a_draft_reply_reopens(mr, remote):
    thread = remote.discussions.create({"body": "Old"})
    mr.resolve("author", mr.discussions[0])
    assert remote.draft_notes.create({"note": "Good", "position": at(mr, None, 11)}).line_code
    assert remote.draft_notes.create({"note": "Bad", "position": at(mr, None, 30)}).line_code is None
    remote.draft_notes.create({"note": "Reply", "in_reply_to_discussion_id": thread.id})
    remote.draft_notes.bulk_publish()
    assert [note.body for note in mr.notes] == ["Old", "Good", "Reply"]
    assert not mr.discussions[0].resolved
    assert remote.draft_notes.list() == []


def test_approvals_survive_a_push(mr, remote):
    first = mr.head

    def fresh():  # python-gitlab overwrites the object with the reply, which on the Free tier has no iid
        return remote.manager.get(mr.iid, lazy=True)

    assert refusal(fresh().unapprove) == 404
    fresh().approve(sha=first)
    assert refusal(fresh().approve) == 401
    mr.push({"more.py": "1\n"})
    assert remote.approvals.get().user_has_approved
    fresh().unapprove()
    assert refusal(fresh().approve, sha=first) == 409
    assert mr.approval_log == [("approve", first), ("unapprove", mr.head)]


def test_change_requests(server, client, mr):
    def mutate(name, iid="1"):
        field = name + "(input: {projectPath: $projectPath, iid: $iid}) { errors }"
        query = f"mutation($projectPath: ID!, $iid: String!) {{ {field} }}"
        body = {"query": query, "variables": {"projectPath": mr.project.path, "iid": iid}}
        return client.http_post(f"{server.url}/api/graphql", post_data=body)

    mr.reviewers.append(server.author)
    assert "errors" in mutate("mergeRequestRequestChanges", iid=1)
    assert mr.changes_requested == []
    assert mutate("mergeRequestRequestChanges")["data"]["mergeRequestRequestChanges"]["errors"] == [
        "Reviewer not found"
    ]
    assert mr.changes_requested == ["reviewbot"]
    mutate("mergeRequestDestroyRequestedChanges")
    assert mr.changes_requested == []


def test_emoji(mr, remote):
    award = remote.awardemojis.create({"name": "eyes"})
    assert refusal(remote.awardemojis.create, {"name": "eyes"}) == 404
    assert mr.emoji == ["eyes"]
    award.delete()
    note = mr.comment("author", "Hello")
    mr.award("author", "thumbsdown", note)
    assert (mr.emoji, [each.name for each in remote.notes.get(note.id).awardemojis.list()]) == (
        [],
        ["thumbsdown"],
    )


def test_diff_refs_lag(mr, remote):
    first = mr.diff_refs
    mr.lag(1)
    assert [remote.manager.get(mr.iid).diff_refs for _ in range(2)] == [None, first]
    mr.push({"more.py": "1\n"})
    mr.lag(1)
    assert [remote.manager.get(mr.iid).diff_refs for _ in range(2)] == [first, mr.diff_refs]


def test_lists_of_merge_requests_and_projects(client, mr, remote):
    assert client.mergerequests.list() == []
    assert [each.iid for each in client.mergerequests.list(scope="all", state="opened")] == [1]
    group = client.groups.get("acme")
    assert group.projects.list() == []
    assert [each.id for each in group.projects.list(include_subgroups=True)] == [mr.project.id]
    mr.project.fork("author/shop")
    assert [each.id for each in client.projects.list(membership=True)] == [mr.project.id]
    later = mr.site.now().isoformat()
    assert group.mergerequests.list(updated_after=later) == []
    mr.close()
    assert [each.state for each in group.mergerequests.list(updated_after=later)] == ["closed"]
    assert remote.manager.list(source_branch="other") == []


def test_users_roles_and_hooks(server, client, mr):
    client.auth()
    assert client.user.bot
    assert client.personal_access_tokens.get("self").scopes == ["api"]
    project, ann = client.projects.get(mr.project.id), server.add_user("ann")
    assert not client.users.get(ann.id).bot
    assert refusal(project.members_all.get, ann.id) == 404
    server.group("acme").members[ann] = MAINTAINER
    assert project.members_all.get(ann.id).access_level == MAINTAINER
    for owner, state in ((project, mr.project), (client.groups.get("acme"), server.group("acme"))):
        assert refusal(owner.hooks.list) == 403
        state.members[server.bot] = OWNER
        hook = owner.hooks.create({"url": server.url, "token": "secret"})
        owner.hooks.update(hook.id, {"url": server.url, "note_events": True})
        assert [(each.note_events, "token" in each.attributes) for each in owner.hooks.list()] == [
            (True, False)
        ]


def test_committing_and_opening_a_merge_request(client, mr):
    project = client.projects.get(mr.project.id)
    action = {"action": "create", "file_path": "docs/REVIEW.md", "content": "Rule\n"}
    commit = {"branch": "bot/rule", "start_branch": "main", "commit_message": "Add", "actions": [action]}
    assert refusal(project.commits.create, commit | {"branch": "main"}) == 403
    assert refusal(project.commits.create, commit | {"actions": [action | {"action": "update"}]}) == 400
    sha = project.commits.create(commit).id
    assert refusal(project.commits.create, commit) == 400
    branch = project.branches.get("bot/rule")
    assert (branch.commit["id"], branch.protected, project.branches.get("main").protected) == (
        sha,
        False,
        True,
    )
    assert project.files.raw("docs/REVIEW.md", ref=sha) == b"Rule\n"
    assert refusal(project.files.raw, "docs/REVIEW.md", ref="main") == 404
    request = {"source_branch": "bot/rule", "target_branch": "main", "title": "Rule"}
    assert project.mergerequests.create(request).iid == 2
    assert refusal(project.mergerequests.create, request) == 409


def test_a_job_token_reads_its_job_while_it_runs_and_cannot_comment(server, mr):
    job = mr.ci_job()
    variables = job.variables()
    assert (variables["CI_COMMIT_SHA"], variables["CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"]) == (mr.head, "")
    merged = job.variables(merged_result=True)
    assert merged["CI_COMMIT_SHA"] != merged["CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"] == mr.head
    with gitlab.Gitlab(variables["CI_SERVER_URL"], job_token=variables["CI_JOB_TOKEN"]) as runner:
        assert runner.http_get("/job")["status"] == "running"
        notes = f"/projects/{mr.project.id}/merge_requests/1/notes"
        assert refusal(runner.http_post, notes, post_data={"body": "Hello"}) == 401
        job.status = "canceled"
        assert refusal(runner.http_get, "/job") == 401


def test_hook_payloads(mr):
    first = mr.head
    mr.push({"more.py": "1\n"})
    pushed = mr.hook("update")["object_attributes"]
    assert (pushed["oldrev"], pushed["last_commit"]["id"]) == (first, mr.head)
    ready = mr.hook("update", changes={"draft": {"previous": True, "current": False}})
    assert "oldrev" not in ready["object_attributes"]
    event = mr.note_hook(mr.comment("author", "Hello"))
    assert (event["object_attributes"]["note"], event["merge_request"]["iid"]) == ("Hello", 1)


def test_faults_callbacks_and_unknown_routes(server, client, mr, remote):
    server.inject("POST", "/notes$", 502)
    server.inject("POST", "/notes$", 500, after=True)
    server.inject("POST", "/notes$", 429, retry_after=0)
    assert refusal(remote.notes.create, {"body": "Lost"}) == 502
    assert refusal(remote.notes.create, {"body": "Saved"}) == 500
    remote.notes.create({"body": "Retried"})
    assert [note.body for note in mr.notes] == ["Saved", "Retried"]
    assert [request.status for request in server.requests[-4:]] == [502, 500, 429, 201]
    server.inject("GET", "", 503, times=None)
    assert [refusal(remote.notes.list) for _ in range(3)] == [503] * 3
    server.clear_faults()
    server.before("GET", "merge_requests/1$", mr.close)
    assert remote.manager.get(1).state == "closed"
    assert refusal(client.http_get, "/snippets") == 404
    assert [request.path for request in server.unknown] == ["/api/v4/snippets"]


def test_diffs_start_at_the_first_hunk_and_leave_out_large_patches(client, remote):
    diffs = {each["new_path"]: each for each in client.http_list(f"{remote.manager.path}/1/diffs")}
    assert diffs["gone.py"]["diff"] == "@@ -1 +0,0 @@\n-x\n"
    assert [diffs["gone.py"][key] for key in ("deleted_file", "a_mode", "b_mode")] == [True, "100644", "0"]
    assert [diffs["new.py"][key] for key in ("renamed_file", "old_path")] == [True, "old.py"]
    assert [diffs["huge.txt"][key] for key in ("new_file", "too_large", "diff")] == [True, True, ""]


def test_commits_are_listed_newest_first(mr, remote):
    head = mr.push({"app.py": "x\n"}, "Shorten the app\n\nIt was long.")
    commits = list(remote.commits())
    assert [commit.title for commit in commits] == ["Shorten the app", "Change files"]
    assert commits[0].id == head


def test_an_edited_note_falls_between_the_commits_pushed_before_and_after_it(mr, remote):
    note = remote.notes.create({"body": "One"})
    mr.push({"app.py": "x\n"})
    note.body = "Two"
    note.save()
    mr.push({"app.py": "y\n"})
    third, second, first = (commit.committed_date for commit in remote.commits())
    note = remote.notes.get(note.id)
    assert first < note.created_at < second < note.updated_at < third


def test_a_comparison_has_only_what_was_pushed_since(mr, client):
    project, before = client.projects.get(mr.project.path), mr.head
    pushed = [mr.push({"app.py": EDITED + "more\n"}), mr.push({"late.py": "x\n"})]
    found = project.repository_compare(before, "feature")
    assert [commit["id"] for commit in found["commits"]] == pushed
    assert found["commit"]["id"] == mr.head
    assert mr.project.comparisons == [(before, mr.head)]
    assert [diff["new_path"] for diff in found["diffs"]] == ["app.py", "late.py"]
    assert [line for line in found["diffs"][0]["diff"].splitlines() if line[0] in "+-"] == ["+more"]
    assert not found["compare_timeout"] and not found["compare_same_ref"]
    same = project.repository_compare(mr.head, "feature")
    assert [same[key] for key in ("compare_same_ref", "commit", "diffs")] == [True, None, []]
    assert refusal(project.repository_compare, "missing", "feature") == 404


@pytest.mark.parametrize("straight", [False, True])
def test_only_a_straight_comparison_shows_what_the_target_gained(mr, client, straight):
    mr.project.commit("main", {"target.py": "only on the target\n"})
    found = client.projects.get(mr.project.path).repository_compare("main", "feature", straight=straight)
    assert ("target.py" in [diff["old_path"] for diff in found["diffs"]]) == straight


def test_an_update_changes_labels_and_nothing_else(mr, remote):
    mr.labels = ["kept", "old"]
    remote.add_labels, remote.remove_labels = "new", "old"
    remote.save()
    assert mr.labels == remote.labels == ["kept", "new"]
    remote.title = "Another"
    assert refusal(remote.save) == 404
