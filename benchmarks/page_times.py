"""Times each page of the dashboard in this process, for the operator and for a signed-in member."""

import os
import re
import time
from functools import partial
from statistics import median
from unittest.mock import patch

from fastapi import FastAPI
from fastapi.testclient import TestClient

from benchmarks.big_ledger import PROJECTS, path_of
from reviewbot.core.change_ref import GITLAB
from reviewbot.forge.sign_in import Person
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.store import projects
from reviewbot.web.dashboard.pages import add_dashboard
from reviewbot.web.dashboard.view import ROOT
from reviewbot.web.sign_in.sessions import Sessions

_SECRET = "0123456789abcdef" * 2
_SETTINGS = {
    "REVIEWBOT_PUBLIC_URL": "https://reviews.example.com",
    "REVIEWBOT_SESSION_SECRET": _SECRET,
    "REVIEWBOT_SIGN_IN__GITLAB__CLIENT_ID": "speed",
    "REVIEWBOT_SIGN_IN__GITLAB__CLIENT_SECRET": "test",
    "REVIEWBOT_OPERATORS": '["gitlab:1"]',
}
# The last project has the fewest jobs, so its lists read furthest to fill a page.
_READABLE = {
    "operator": (),
    "member of every project": range(PROJECTS),
    "member of one project": (PROJECTS - 1,),
}


def measure(environment, jobs, rounds):
    """The median seconds, by viewer and page."""
    with patch.dict(os.environ, environment | _SETTINGS, clear=True):
        services, app = Services(load_settings()), FastAPI()
        add_dashboard(app, services.db, None, services=services, naming=services.naming)
        figures = {}
        for user, readable in _READABLE.items():
            client = TestClient(app, cookies=_session(services.db, user, readable))
            paths = _paths(client, jobs) + (["/experiments"] if user == "operator" else [])
            figures[user] = {
                path: round(median(_seconds(client, path) for _ in range(rounds)), 2) for path in paths
            }
        services.db.engine.dispose()
        return figures


def _session(db, user, readable):
    sessions = Sessions(_SECRET, partial(projects.on_forge, db))
    person, listed = Person(1 if user == "operator" else 2, user), projects.on_forge(db, GITLAB)
    cookie = sessions.cookie(GITLAB, person, listed, {each for each in listed if each.id in readable})
    return {"reviewbot_session": cookie}


def _paths(client, jobs):
    project = path_of(PROJECTS - 1)
    group = project.partition("/")[0]
    listed = client.get(f"{ROOT}/jobs", params={"project": project, "state": "done"}).raise_for_status()
    job = re.search(r"/jobs/\d+", listed.text)[0]
    return [
        *("/", "/?days=45", "/?days=365", f"/?days=365&project={project}"),
        *(f"{page}?days=365&project={group}" for page in ("/", "/jobs", "/live", "/findings")),
        *("/jobs", "/jobs?days=365&q=nobody", "/jobs?days=365&q=nobody!7", "/jobs?days=365&kind=reply"),
        *(f"/jobs?days=365&before={jobs // 50}", job, "/live"),
        *("/findings", "/findings?days=365&title=nobody", f"/findings?days=365&before={jobs // 50}"),
    ]


def _seconds(client, path):
    started = time.monotonic()
    client.get(ROOT + path).raise_for_status()
    return time.monotonic() - started
