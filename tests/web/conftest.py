import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Every visit must stay on the server, and raise no error in the browser."""
    problems = []

    def opened(address, user, password):
        context = stack.enter_context(
            browser.new_context(http_credentials={"username": user, "password": password})
        )
        page = context.new_page()
        page.on("request", lambda request: request.url.startswith(address) or problems.append(request.url))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(address)
        return page

    with ExitStack() as stack:
        yield opened
    assert not problems
