"""A change with a long history, which is seeded directly."""

import pytest

from reviewbot.jobs.services import Services
from reviewbot.sandbox.gitlab import DEVELOPER
from reviewbot.settings import load_settings
from tests.support.story import BUG, Story, bug, code
from tests.support.world import numbered_lines, ref_of

pytestmark = pytest.mark.both_forges
on_gitlab = pytest.mark.only_on("gitlab", reason="only there are system notes listed as discussions")
on_github = pytest.mark.only_on("github", reason="only there are votes a list of reviews")


def age(world, mr, pushes=110):
    """What the bot's votes on that many pushes leave behind."""
    for _ in range(pushes):
        mr.approve(world.forge.bot)
        mr.unapprove(world.forge.bot)


def reader(mr):
    """As a process that has read nothing yet."""
    return Services(load_settings()).change(ref_of(mr))


def counted(world, action):
    """The requests to the API, which leaves out git's."""
    before = len(world.forge.requests)
    action()
    return sum(request.path.startswith("/api/") for request in world.forge.requests[before:])


@pytest.fixture
def mr(world):
    mr = world.merge_request({"app.py": numbered_lines(9)})
    mr.project.add_member(world.forge.add_user("dev"), DEVELOPER)
    return mr


def test_a_push_costs_the_same_however_old_the_change(world, tmp_path):
    """In CI, which starts with no database and an empty process."""
    world.set(REVIEWBOT_APPROVE="true")
    story = Story(world, tmp_path)
    lines = [f"{BUG} + {number}" for number in range(3)]
    found = [bug(title=f"Bug {at}", quote=line, line=45 + at) for at, line in enumerate(lines)]
    keys = [each["key"] for each in story.review(*found, push=code("\n".join(lines))).json["findings"]]
    story.review(push=code("total = 0"), fixed=keys)
    assert len(story.mr.threads) == 3 and not story.mr.unresolved

    first = len(world.forge.requests)
    young = counted(world, lambda: story.review(push=code("total = 1")))
    story.mr.unapprove(world.forge.bot)
    age(world, story.mr)
    story.mr.approve(world.forge.bot)
    old = counted(world, lambda: story.review(push=code("total = 2")))
    # A new process lists GitLab's discussions whole once.
    assert old - young == {"gitlab": 2, "github": 0}[world.forge.kind]
    assert story.mr.approvals == [world.forge.bot.username]
    # Nor are the thumbs of fixed findings counted again.
    assert not [each for each in world.forge.requests[first:] if each.path.endswith(("_emoji", "/reactions"))]


@on_gitlab
def test_all_that_people_do_to_old_threads_is_seen_without_listing_every_page(world, mr):
    mr.project.resolve_outdated_diff_discussions = True
    first, second, third = (mr.comment_on_line("dev", "Why?", "app.py", line) for line in (1, 5, 9))
    plain = mr.comment("dev", "Hello.")
    age(world, mr)
    change = reader(mr)
    change.discussions()

    def comments(change):
        return [each for each in change.discussions() if not all(note.system for note in each.notes)]

    def resolve_by_push():
        mr.resolve("author", first.discussion, False)
        mr.push({"app.py": "changed = 1\n" + numbered_lines(9).partition("\n")[2]})

    acts = [
        lambda: mr.resolve("dev", second.discussion),
        lambda: mr.resolve("dev", second.discussion, False),
        lambda: mr.edit(second, "Why not?"),
        lambda: mr.comment("author", "A reply, which makes it a thread.", plain.discussion),
        lambda: mr.discussions.remove(third.discussion),
        lambda: mr.resolve("author", first.discussion),
        resolve_by_push,
        lambda: (age(world, mr, 60), mr.comment("dev", "@reviewbot review")),
    ]
    for act in acts:
        before = comments(change)
        act()
        assert before != comments(change) == comments(reader(mr))
        assert counted(world, change.discussions) == 1
    mr.comment("dev", "One more.")
    assert counted(world, change.discussions) == 2


@on_github
def test_a_vote_that_was_replaced_long_ago_does_not_count_again(world, mr):
    mr.approve("dev")
    mr.request_changes("dev")
    mr.unapprove("dev")
    age(world, mr)
    assert reader(mr).approvals() == []


@on_github
def test_old_votes_and_the_text_of_an_old_review_are_still_seen(world, mr):
    mr.approve("dev", "@reviewbot full review")
    age(world, mr)
    change = reader(mr)
    assert [each.user.username for each in change.approvals() if each.approved_at] == ["dev"]
    assert [each.notes[0].body for each in change.discussions()] == ["@reviewbot full review"]


def test_the_time_of_the_head_costs_the_same_however_old_the_change(world, mr):
    change = reader(mr)
    snapshot = change.snapshot()
    since = change.current_since(snapshot)
    young = counted(world, lambda: change.current_since(snapshot))
    age(world, mr)
    assert counted(world, lambda: change.current_since(snapshot)) == young
    assert since and change.current_since(snapshot) == since
