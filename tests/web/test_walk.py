"""The questions that people bring to the dashboard, in a real browser, on jobs that the pipeline made."""

import re
from datetime import timedelta

import pytest

from reviewbot.web.dashboard import jobs_page
from tests.support.installation import LOGIN, UNPRICED, installation
from tests.web.test_dashboard import TOO_WIDE, follow

pytestmark = pytest.mark.xdist_group("walk")
LAST_WEEK = ("recovered", "cold", "repeated", "first")


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def site(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installation")
    url = f"sqlite:///{folder / 'jobs.db'}"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres").new_database()
    with installation(folder, url) as made:
        yield made


@pytest.fixture(scope="module")
def tab(browser):
    """One for all the tests, since a new one costs more than most of them."""
    with browser.new_context(
        http_credentials=dict(zip(("username", "password"), LOGIN, strict=True))
    ) as context:
        context.set_default_timeout(10_000)
        yield context.new_page()


@pytest.fixture
def page(tab):
    tab.set_viewport_size({"width": 1280, "height": 800})
    yield tab
    assert not tab.page_errors()


@pytest.fixture
def go(site, page):
    """Opens a path, or the job of that name, and gives the page's text."""

    def opened(path):
        page.goto(site.address + (f"jobs/{site.jobs[path]}" if path in site.jobs else path))
        return page.inner_text("main")

    return opened


def rows(page, table):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"
    return page.locator(f"{table} tbody tr").evaluate_all(cells)


def listed(site, page):
    names = {str(number): name for name, number in site.jobs.items()}
    return tuple(names.get(row[0]) for row in rows(page, ".jobs"))


def tile(page, name):
    return page.inner_text(f".tile:has(span:text-is('{name}')) b")


def dollars(text):
    return 0 if text == "unpriced" else float(text.rpartition("$")[2])


def test_a_change_is_found_by_its_label_its_address_or_its_project(site, page, go):
    merge_request, pull_request = site.changes["shop/storefront"], site.changes["labs/tools"]
    storefront = ("failed reply", *LAST_WEEK)
    go("jobs")
    for text, expected in (
        ("storefront", storefront),
        ("labs/tools#1", ("too large",)),
        (f"{pull_request.url}/files", ("too large",)),
        ("labs/tools#2", ()),
        (merge_request.url, storefront),
    ):
        page.fill("[name=q]", text)
        follow(page, "button")
        assert listed(site, page) == expected, text

    # Whoever has a change's label does not know when it was reviewed.
    go("jobs?days=1&q=shop/storefront!1")
    assert listed(site, page) == storefront
    follow(page, "tbody a >> nth=-1")
    assert listed(site, page) == storefront[::-1]
    assert page.get_attribute(".job-facts a", "href") == merge_request.url
    go("too large")
    assert page.get_attribute(".job-facts a:text-is('labs/tools#1')", "href") == pull_request.url


def test_every_job_is_on_one_page_of_the_list(site, page, go, monkeypatch):
    monkeypatch.setattr(jobs_page, "PAGE_SIZE", 7)
    go("jobs")
    first = rows(page, ".jobs")
    follow(page, "[rel=next]")
    assert [int(row[0]) for row in first + rows(page, ".jobs")] == [job.id for job in site.service.jobs][::-1]


def test_cost_is_drilled_into_from_group_to_project_to_job(site, page, go):
    go("")
    follow(page, "#groups >> text=labs")
    costs = {row[0]: row[1] for row in rows(page, "#projects")}
    assert costs.keys() == {"github:labs/search", "github:labs/tools"}
    follow(page, "#projects >> text=labs/tools")
    assert tile(page, "Spend") == costs["github:labs/tools"]
    follow(page, "text=Jobs in")
    assert listed(site, page) == ("too large",)


def test_a_past_week_is_in_the_link_and_follows_to_the_jobs(site, page, go):
    go("?project=shop")
    seen = follow(page, ".ranges >> text=Last week")
    assert tile(page, "Reviews") == "4"
    assert f"since={site.last_monday}&until={site.last_monday + timedelta(6)}" in page.url
    assert go(page.url.removeprefix(site.address)) == seen
    follow(page, "nav >> text=Jobs")
    assert (listed(site, page), page.input_value("[name=project]")) == (LAST_WEEK, "shop")


def test_the_live_page_gives_reasons_budgets_workers_and_breakers(page, go):
    go("live")
    for section, pattern in {
        "held": r"frozen/site!1.*budget for the day is spent",
        "running": r"Index the tags.*Ruling on the findings.*\$0.00\d so far",
        "queued": r"shop/search!1.*Waits for another job",
        "budgets": r"Overall.*\$39.\d\d left.*Group shop.*\$49.\d\d left",
        "workers": r"1 alive.*\d+ threads",
        "breakers": r"claude-opus-5.*Breaker open",
    }.items():
        assert re.search(pattern, page.inner_text(f"#{section}"), re.DOTALL)
    go("jobs?state=held")
    [held] = rows(page, ".jobs")
    assert "frozen/site!1" in held[1]


def test_a_missing_verdict_has_its_cause_and_a_failed_reply_is_found(site, page, go):
    cause = "big.py (too large to read)"
    assert cause in go("jobs?verdict=no_verdict")
    assert cause in follow(page, "text=Add a table").partition("Cost")[0]
    go("jobs")
    page.select_option("[name=kind]", "reply")
    page.select_option("[name=state]", "failed")
    assert "no valid submission" in follow(page, "button")
    assert listed(site, page) == ("failed reply",)


def test_a_verdict_has_the_same_words_in_the_filter_and_the_list(page, go):
    go("jobs?verdict=approved")
    assert set(page.locator(".outcome .badge").all_inner_texts()) == {
        page.inner_text("[name=verdict] :checked")
    }


def test_a_dismissed_title_and_a_repeated_key_lead_to_who_and_why(page, go):
    dismissal = "Dismissed by dev: Totals are in cents"
    go("")
    found = follow(page, "section:has-text('Dismissed most') >> text=Rounds the total")
    assert dismissal in found and "1 vote down" in found and "Divides by zero" not in found
    go("repeated")
    assert dismissal in follow(page, ".finding:has-text('Rounds the total') p a")
    follow(page, "li:has-text('Dismissed by') >> text=Job 1")
    assert dismissal in page.inner_text(":target")


def test_close_setting_changes_each_show_the_cost_before_and_after(site, page, go):
    go("")
    cost = {name: site.service.jobs[site.jobs[name] - 1].cost_usd for name in LAST_WEEK}
    sides = [
        f"${(cost[one] + cost[other]) / 2:.3f}\n2 reviews" for one, other in (LAST_WEEK[2:], LAST_WEEK[:2])
    ]
    changes = [row for row in rows(page, ".marks") if "budget_usd" in row[0]]
    assert [row[1:] for row in changes] == [sides, sides]
    drawn = "markLabels(Chart.instances[0].ctx, marks.map(mark => mark.place * 100)).map(label => label.text)"
    assert page.evaluate(drawn) == ["1", "2-3", "4-5"]


def test_the_overview_has_one_total_with_a_running_job_and_a_shadow(site, page, go):
    go("")
    total = sum(job.cost_usd for job in site.service.jobs)
    assert tile(page, "Spend") == f"${total:.3f}"
    for heading in ("Group", "Project", "Reviewer", "Tier", "Model"):
        amounts = [dollars(row[1]) for row in rows(page, f"table:has(th:first-child:text-is('{heading}'))")]
        assert sum(amounts) == pytest.approx(total, abs=0.0005 * len(amounts)), heading
    charted = page.evaluate("charts[0].series.flatMap(series => series.data)")
    assert sum(filter(None, charted)) == pytest.approx(total, abs=1e-4)
    assert (tile(page, "Acted on"), tile(page, "Fixed by the merge")) == ("50%", "50%")


def test_a_shadow_says_that_nothing_was_posted_and_links_its_twin(site, page, go):
    assert "Nothing was posted" in go("shadow")
    twin = follow(page, ".notice a")
    assert "This review has 1 shadow" in twin and "Nothing was posted" not in twin


def test_a_fall_in_cache_hits_is_an_alarm_only_until_it_is_over(site, go):
    week = f"?since={site.last_monday}&until="
    assert "cache hits fell from 100% to 0%" in go(f"{week}{site.last_monday + timedelta(2)}")
    later = go(f"{week}{site.last_monday + timedelta(6)}")
    assert re.search(r"is over\. They were 100% before .*, then 0%, and are 100% since", later)
    assert "cache hits fell" not in later


def test_a_mistake_gets_a_plain_message(site, browser, go):
    assert '"since" is not a date. Write it like' in go("?since=31/03/2026")
    assert "No project or group of that name" in go("?project=shop/storefrnt")
    with browser.new_context(http_credentials={"username": LOGIN[0], "password": "wrong"}) as stranger:
        page = stranger.new_page()
        page.goto(site.address)
        assert "The user name or password is wrong." in page.inner_text("main")


def test_a_narrow_window_hides_no_column(page, go):
    page.set_viewport_size({"width": 390, "height": 800})
    too_wide = {}
    for path in ("", "live", "findings", "experiments", "repeated", "eventful", "jobs"):
        go(path)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        too_wide[path] = page.evaluate(TOO_WIDE)
    assert too_wide == {path: [] for path in too_wide}
    assert page.is_visible(".outcome >> nth=0") and page.is_visible(".cost >> nth=0")


def test_the_keyboard_alone_reaches_a_charts_values(site, page, go):
    go(f"?since={site.last_monday}&until={site.last_monday + timedelta(3)}")
    for _ in range(50):
        page.keyboard.press("Tab")
        if (
            page.evaluate("document.activeElement.ariaLabel")
            == "Cache hits on first calls: values as a table"
        ):
            break
    page.keyboard.press("Enter")
    assert [row[1] for row in rows(page, "details[open]")] == ["0%", "100%", "0%", "100%"]


def test_calls_and_costs_are_put_plainly(page, go):
    go("eventful")
    faults = [text.partition(" · ")[0] for text in page.locator(".call.fault title").all_text_contents()]
    assert faults == ["The provider failed", "Reached the output limit"]
    assert "Warmed the cache" in page.inner_text(".calls")
    assert re.fullmatch(r"at least \$0\.0\d\d", tile(page, "Cost"))
    assert re.search(r"after \d+ h \d+ min in the queue", go("first"))

    go("")
    models = {row[0]: row[1:] for row in rows(page, "table:has(th:text-is('Model'))")}
    assert models[UNPRICED][0] == "unpriced"
    assert models["claude-sonnet-5-6"][2].startswith("-$")

    experiments = go("experiments")
    assert re.search(r"Share not approved\s+\d+\.\d%", experiments)
    assert "The confidence level is 95%" in experiments
