"""The GitLab stand-in's repositories, as git sees them."""

import base64
import os
import subprocess

import pytest

from reviewbot.sandbox.gitlab import GitLabServer, MergeConflict


@pytest.fixture
def server(tmp_path):
    with GitLabServer(tmp_path / "server", prefix="/gitlab") as server:
        yield server


@pytest.fixture
def project(server):
    return server.add_project("acme/tools/shop", {"a.txt": "a\n", "b.txt": "b\n"})


@pytest.fixture
def git(server, tmp_path):
    def run(*arguments, token=server.token):
        header = f"http.extraHeader=Authorization: Basic {base64.b64encode(f'x:{token}'.encode()).decode()}"
        environment = {"PATH": os.environ["PATH"], "GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-c", header, "--git-dir", tmp_path / "clone.git", *arguments]
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout

    run("init", "--bare", "--template=")
    return run


@pytest.mark.parametrize("protocol", [0, 2])
def test_a_private_forks_head_is_fetched_from_the_target(project, git, protocol):
    fork = project.fork("author/shop")
    fork.commit("feature", {"a.txt": "forked\n"})
    project.open_merge_request("feature", source_project=fork)
    git("-c", f"protocol.version={protocol}", "fetch", f"{project.url}.git", "refs/merge-requests/1/head")
    assert git("show", "FETCH_HEAD:a.txt") == "forked\n"
    with pytest.raises(subprocess.CalledProcessError):
        git("fetch", f"{fork.url}.git", "feature")


def test_a_fetch_needs_the_token_and_a_commit_that_exists(project, git):
    with pytest.raises(subprocess.CalledProcessError):
        git("fetch", f"{project.url}.git", "main", token="wrong")
    with pytest.raises(subprocess.CalledProcessError) as caught:
        git("fetch", f"{project.url}.git", "1" * 40)
    assert "not our ref" in caught.value.stderr


def test_shallow_fetch_of_many_unreachable_commits(server, project, git):
    commits = [project.commit("feature", {"a.txt": f"{n}\n"}) for n in range(25)]
    project.set_branch("feature", project.branches["main"])
    git("fetch", "--depth=1", f"{project.url}.git", *commits)
    assert git("rev-list", commits[-1]).split() == [commits[-1]]
    assert any(request.headers["Content-Encoding"] == "gzip" for request in server.requests)


def test_rewriting_history(project, git):
    def history(sha):
        git("fetch", f"{project.url}.git", sha)
        return int(git("rev-list", "--count", sha)), git("show", f"{sha}:a.txt", f"{sha}:b.txt")

    project.commit("feature", {"a.txt": "one\n"})
    mr = project.open_merge_request("feature")
    mr.push({"a.txt": "two\n"})
    tip = project.commit("main", {"b.txt": "main\n"})
    assert len(mr.versions) == 2
    assert history(mr.rebase()) == (4, "two\nmain\n")
    assert mr.diff_refs["base_sha"] == tip
    assert history(mr.squash()) == (3, "two\nmain\n")
    project.commit("main", {"a.txt": "clash\n"})
    with pytest.raises(MergeConflict, match=r"a\.txt"):
        mr.merge_target_in()
    assert history(mr.merge_target_in({"a.txt": "both\n"})) == (5, "both\nmain\n")
    release = project.commit("release", {"c.txt": "c\n"})
    mr.retarget("release")
    assert mr.diff_refs["start_sha"] == release
    mr.merge()
    assert (mr.state, history(project.branches["release"])) == ("merged", (7, "both\nmain\n"))


def test_a_closed_merge_request_catches_up_when_reopened(project):
    first = project.commit("feature", {"a.txt": "one\n"})
    mr = project.open_merge_request("feature")
    mr.close()
    second = mr.push({"a.txt": "two\n"})
    assert mr.head == first
    mr.reopen()
    assert mr.head == second


def test_borrowed_objects_are_served_and_nothing_is_added_to_the_lender(server, project, git):
    before = set(project.git_dir.rglob("*"))
    borrower = server.add_project("acme/copy", borrow=project.git_dir)
    borrower.set_branch("main", project.branches["main"])
    sha = borrower.commit("feature", {"a.txt": None, "bin": b"\0\xff"})
    git("fetch", f"{borrower.url}.git", "feature")
    assert git("ls-tree", "--name-only", sha).split() == ["b.txt", "bin"]
    assert set(project.git_dir.rglob("*")) == before
