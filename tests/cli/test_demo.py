import os
import re

import pytest

from reviewbot.sandbox.messages import Reply


@pytest.mark.parametrize(
    ("options", "own_words", "foreign_words"),
    [
        ([], ("GitLab", "acme/shop!1", "merge request"), ("GitHub", "pull request")),
        (["--forge", "github"], ("GitHub", "acme/shop#1", "pull request"), ("GitLab", "merge request")),
    ],
)
def test_the_demo_posts_a_review_and_ignores_the_users_settings(
    world, tmp_path, options, own_words, foreign_words
):
    world.set(
        GITHUB_APP_ID="1",
        GITHUB_APP_KEY_FILE=tmp_path / "gone.pem",
        GITHUB_ACTIONS="true",
        REVIEWBOT_DATABASE_URL=f"sqlite:///{tmp_path}/own.db",
        REVIEWBOT_MODEL="no-such-model",
        REVIEWBOT_THREADS="many",
        HTTP_PROXY=world.api.url,
        http_proxy=world.api.url,
        NO_PROXY=None,
        no_proxy=None,
    )
    before = dict(os.environ)

    ran = world.cli("demo", *options)

    assert ran.status == 0
    assert [word for word in own_words + foreign_words if word in ran.out] == list(own_words)
    posted, dropped = " ".join(ran.out.replace("│", " ").split()).split("What the coordinator kept off")
    assert sorted(re.findall(r"Thread on (\S+)", posted)) == [
        "shop/api.py:26",
        "shop/orders.py:22",
        "shop/refunds.py:25",
    ]
    for shown in (
        "answers are recorded",
        "Significant concerns",
        "Full tier",
        "poetry.lock",
        "One-click fix",
    ):
        assert shown in posted
    assert not re.search(r"<!--|<details|\*\*|```|twice", posted)
    assert "skips the owner check (code quality) the coordinator merged it" in dropped
    assert "twice (security) the coordinator refuted it" in dropped
    assert float(re.search(r"Cost: \$([\d.]+)", dropped)[1]) > 0
    assert "nothing left this machine" in dropped
    assert not world.api.calls
    assert not (tmp_path / "own.db").exists()
    assert dict(os.environ) == before


def test_an_unknown_forge_is_refused_with_the_choices(world):
    ran = world.cli("demo", "--forge", "gitea")
    assert (ran.status, "gitlab or github" in ran.err) == (2, True)


def test_a_demo_whose_model_fails_says_so(world, monkeypatch):
    monkeypatch.setattr("reviewbot.sandbox.demo.replay.Replay", lambda: lambda request: Reply(text="Hello."))

    ran = world.cli("demo")

    assert ran.status == 3
    assert "The demo did not finish" in ran.err
