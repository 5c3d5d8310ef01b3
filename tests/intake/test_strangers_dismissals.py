"""Anyone can be the author of a public project's change, so there that alone dismisses nothing."""

import pytest

from reviewbot.sandbox.gitlab.site import DEVELOPER
from tests.support.story import Story

pytestmark = pytest.mark.both_forges


@pytest.mark.parametrize(
    ("public", "writes", "reply", "dismissed"),
    [
        (True, False, None, False),
        (True, False, "Won't fix.", False),
        (True, True, "Won't fix.", True),
        (False, False, "Won't fix.", True),
    ],
)
def test_which_author_may_dismiss_a_warning(world, tmp_path, public, writes, reply, dismissed):
    story = Story(world, tmp_path)
    project, branch = story.mr.project, story.mr.source_branch
    story.mr.close()
    project.public = public
    sam = story.member("sam", DEVELOPER) if writes else world.forge.add_user("sam")
    story.mr = project.open_merge_request(branch, author=sam)
    story.begin()
    if reply:
        story.mr.comment(sam, reply, story.thread)
    else:
        story.mr.resolve(sam, story.thread)
    assert (story.review().json["verdict"] == "approved") == dismissed
