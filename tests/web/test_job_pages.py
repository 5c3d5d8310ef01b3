"""The list of jobs and a job's page, on jobs that the pipeline made."""

import html
import re

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import delete, update

from reviewbot.core import limits
from reviewbot.llm.reply import Ending, Fault
from reviewbot.sandbox.messages import Reply
from reviewbot.store import job_search, projects, pruning
from reviewbot.store.schema import Call, Document, Job
from reviewbot.web.dashboard import jobs_page
from reviewbot.web.dashboard.timeline import outcome_words
from tests.support.world import finding
from tests.web.test_dashboard import LOGIN, web_app

TOO_LARGE = "x = 1\n" * (limits.FILE_BYTES // 6 + 1)


@pytest.fixture
def get(world):
    world.set(REVIEWBOT_WEBHOOK_SECRET="secret", REVIEWBOT_DASHBOARD_LOGIN=":".join(LOGIN))
    client = TestClient(web_app())

    def page(path, status=200, **query):
        answer = client.get(
            f"/dashboard/{path.removeprefix('/dashboard/')}", params=query or None, auth=LOGIN
        )
        assert answer.status_code == status
        return html.unescape(answer.text)

    return page


def listed(page):
    return [int(number) for number in re.findall(r'href="/dashboard/jobs/(\d+)', page)]


def change(world, statement):
    with world.db.write() as session:
        session.execute(statement)


def test_jobs_are_found_filtered_and_paged(world, get, monkeypatch):
    first, second = (world.merge_request({"app.py": "x = 1\n"}) for _ in range(2))
    for mr in (first, second, first):
        world.review(mr)
    number = world.reference(first.url.rpartition("/")[2])
    for query, expected in (
        ({"q": f"acme/shop1{number}"}, [3, 1]),
        ({"q": f"SHOP2{number}"}, [2]),
        ({"q": f"acme/shop{number}"}, []),
        ({"q": f"acme/shop1{number}0"}, []),
        ({"q": f" {first.url}/commits?page=2#top "}, [3, 1]),
        ({"q": "hop2"}, [2]),
        ({"q": "%"}, []),
        ({"state": "done", "kind": "review"}, [3, 2, 1]),
        ({"state": "held"}, []),
        ({"kind": "reply"}, []),
        ({"verdict": "no_verdict"}, []),
        ({"since": "2020-01-01", "until": "2020-01-07"}, []),
    ):
        assert listed(get("jobs", **query)) == expected, query
    assert "not the address" in get("jobs", 400, q=first.url.rpartition("/")[0])

    page = get("jobs/1")
    assert listed(page) == [3] and f'href="{first.url}"' in page

    visible = frozenset(projects.on_forge(world.db, world.forge.kind)[1:2])
    assert [job.id for job in job_search.newest(world.db, job_search.JobFilter(visible=visible), 9)] == [2]

    monkeypatch.setattr(jobs_page, "PAGE_SIZE", 1)
    page = get("jobs", q="shop1")
    older = get(re.search(r'rel="next" href="([^"]+)"', page)[1])
    assert (listed(page), listed(older)) == ([3], [1])
    assert 'rel="next"' not in older


def test_the_cause_is_shown_and_outlasts_pruning(world, get):
    world.review(world.merge_request({"big.py": TOO_LARGE, "app.py": "x = 1\n"}))
    world.review(world.merge_request({"tool.bin": "\0\1", "app.py": "x = 1\n"}))
    world.script.answers = dict.fromkeys(("generalist", "code_quality"), Reply(text="No."))
    world.review(world.merge_request({"app.py": "x = 1\n"}))
    assert "Failed (generalist): the model" in get("jobs/3").partition("Timeline")[0]

    assert pruning.prune(world.db, -1) == 3
    for number, cause in enumerate(("big.py (too large to read)", "tool.bin (binary)", "did not finish"), 1):
        assert cause in get("jobs") and cause in get(f"jobs/{number}").partition("Timeline")[0]
    assert "Needs a person" in get("jobs") and 'data-word="approved' not in get("jobs")


def test_a_job_whose_row_has_no_cause_gets_it_from_its_outcome(world, get):
    world.review(world.merge_request({"big.py": TOO_LARGE}))
    change(world, update(Job).values(detail=""))
    assert "big.py (too large to read)" in get("jobs")
    change(world, delete(Document))
    assert "No more is on record" in get("jobs")


def test_a_page_links_its_findings_and_its_twin(world, get):
    world.set(REVIEWBOT_DEPTH="thorough")
    world.script.findings = [finding("app.py", 1, "x = 1")]
    mr = world.merge_request({"app.py": "x = 1\n"})
    world.review(mr)
    world.review(mr, "--full")
    page = get("jobs/1")
    (key,) = re.findall(r'id="finding-(\w+)"', page)
    assert f'raised before, as <a href="/dashboard/findings?key={key}"' in get("jobs/2")
    assert "Warmed the cache" in page and "call fault" not in page

    change(world, update(Job).where(Job.id == 2).values(kind="shadow", shadow_of=1))
    assert re.search(r'Nothing was posted.*href="/dashboard/jobs/1"', get("jobs/2"))
    assert re.search(r'has 1 shadow.*href="/dashboard/jobs/2"', get("jobs/1"))

    change(world, update(Job).values(cost_usd=1.25, charged_usd=2))
    assert "at least $1.25" in get("jobs")


def test_only_a_failed_jobs_stage_outlasts_pruning(world, get):
    world.set(ANTHROPIC_API_KEY="wrong")
    world.review(world.merge_request({"app.py": "x = 1\n"}))
    assert "refused the key" in get("jobs", state="failed")
    pruning.prune(world.db, -1)
    assert re.search(r"It failed at the \w+ stage", get("jobs/1"))


def test_every_outcome_of_a_call_has_words_of_its_own():
    for outcome in (*Ending, *Fault):
        assert f"({outcome})" not in outcome_words(Call(outcome=outcome))
