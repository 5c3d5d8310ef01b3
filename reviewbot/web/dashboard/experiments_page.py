"""The experiments, which span projects and so are for the operator."""

from itertools import accumulate, takewhile

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from reviewbot.insights import comparison
from reviewbot.store import experiments
from reviewbot.store.database import Database
from reviewbot.store.schema import Experiment
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.view import CurrentView

# Comparing so many jobs takes about half a second.
JOBS_AT_ONCE = 30_000


def router(site: Site) -> APIRouter:
    routes = APIRouter()

    @routes.get("/experiments")
    def experiment_list(view: CurrentView, name: str = "") -> HTMLResponse:
        if not view.is_operator:
            raise HTTPException(403, "Only the operator may see experiments.")
        listed = sorted(experiments.listed(site.db), key=lambda each: (bool(each.stopped_at), -each.id))
        shown = [each for each in listed if each.name == name] if name else _first_few(site.db, listed)
        if name and not shown:
            raise HTTPException(404, "There is no experiment of that name.")
        return site.pages.render(
            "experiments",
            view=view,
            reports=[(each, comparison.report(site.db, each, site.naming)) for each in shown],
            others=[each for each in listed if each not in shown],
            comparison=comparison,
        )

    return routes


def _first_few(db: Database, listed: list[Experiment]) -> list[Experiment]:
    """One, and those after it for as long as the page stays quick."""
    totals = accumulate(experiments.enrolled(db, each) for each in listed)
    fitting = list(takewhile(lambda total: total <= JOBS_AT_ONCE, totals))
    return listed[: max(len(fitting), 1)]
