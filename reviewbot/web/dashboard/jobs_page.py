"""The list of jobs, and its search."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import HTMLResponse

from reviewbot.core.errors import SetupError
from reviewbot.core.job_kinds import Kind
from reviewbot.core.job_states import JobState
from reviewbot.core.verdict.verdicts import Verdict
from reviewbot.store import job_search
from reviewbot.store.job_search import JobFilter
from reviewbot.web.dashboard.causes import standings
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.view import CurrentView

PAGE_SIZE = 100
_LABEL = re.compile(r"(.*)[!#]([0-9]{1,9})")


def router(site: Site) -> APIRouter:
    routes = APIRouter()

    @routes.get("/jobs")
    def job_list(
        view: CurrentView,
        *,
        q: Annotated[str, Query(max_length=1000, pattern=r"^[^\x00]*$")] = "",
        state: JobState | Literal[""] = "",
        kind: Kind | Literal[""] = "",
        verdict: Verdict | Literal[""] = "",
        before: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
    ) -> HTMLResponse:
        searched = _searched(site, q.strip())
        # Whoever has a change's label or address does not know when it was reviewed.
        one_change = searched.change is not None or searched.number is not None
        wanted = replace(
            searched,
            project=view.project or None,
            since=None if one_change else view.since,
            until=None if one_change else view.until,
            visible=view.visible,
            state=state,
            kind=kind,
            verdict=verdict,
            before=before,
        )
        found = job_search.newest(site.db, wanted, PAGE_SIZE + 1)
        return site.pages.render(
            "jobs",
            view=view,
            rows=standings(site.db, found[:PAGE_SIZE]),
            more=len(found) > PAGE_SIZE,
            before=before,
            one_change=one_change,
            chosen={"q": q, "state": state, "kind": kind, "verdict": verdict},
            states=list(JobState),
            kinds=list(Kind),
        )

    return routes


def _searched(site: Site, text: str) -> JobFilter:
    if "://" not in text:
        label = _LABEL.fullmatch(text)
        return JobFilter(name=label[1].strip(), number=int(label[2])) if label else JobFilter(name=text)
    # The forge's own refusal is advice for an operator, so it is not shown.
    with suppress(SetupError):
        if site.services:
            return JobFilter(change=site.services.parse_url(text))
    raise HTTPException(400, f"That is not the address of a {site.naming.change} on a connected forge.")
