"""Wrong guesses at the shared login, and the link that leads to the dashboard."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from fastapi import FastAPI, Request, Response
from fastapi.testclient import TestClient

from reviewbot.web.sign_in.shared_login import SharedLogin
from tests.support.talk import summary_of
from tests.support.world import numbered_lines

RIGHT, WRONG = ("ann", "right"), ("ann", "wrong")


@pytest.fixture
def site():
    site, app = SimpleNamespace(now=0.0), FastAPI()
    login = SharedLogin("ann:right", lambda: site.now)

    @app.get("/")
    def page(request: Request):
        if refusal := login.refusal(request):
            raise refusal
        login.remember(request, response := Response(), "/")
        return response

    site.browser = lambda address="one": TestClient(app, client=(address, 1))
    site.status = lambda auth, address="one": site.browser(address).get("/", auth=auth).status_code
    return site


def test_parallel_guesses_share_one_allowance(site):
    with ThreadPoolExecutor(8) as pool:
        assert Counter(pool.map(site.status, [WRONG] * 20)) == {401: 5, 429: 15}
    assert (site.status(RIGHT), site.status(RIGHT, "another")) == (429, 200)
    site.now += 2
    assert [site.status(each) for each in (RIGHT, WRONG, WRONG)] == [200, 401, 429]


def test_many_addresses_are_slowed_but_keep_no_known_browser_out(site):
    known = site.browser()
    known.get("/", auth=RIGHT)
    assert Counter(site.status(WRONG, str(address)) for address in range(25)) == {401: 20, 429: 5}
    assert [known.get("/", auth=each).status_code for each in (RIGHT, WRONG, None)] == [200, 401, 401]


@pytest.mark.both_forges
def test_a_summary_links_to_its_jobs_page(world):
    world.set(REVIEWBOT_PUBLIC_URL="https://reviews.example.com/")
    mr = world.merge_request({"app.py": numbered_lines(3)})
    world.review(mr)
    assert "[Job 1](https://reviews.example.com/dashboard/jobs/1) reviewed" in summary_of(mr)
