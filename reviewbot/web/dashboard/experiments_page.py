"""The experiments, which span projects and so are for the operator."""

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from reviewbot.insights import comparison
from reviewbot.store import experiments
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.view import CurrentView


def router(site: Site) -> APIRouter:
    routes = APIRouter()

    @routes.get("/experiments")
    def experiment_list(view: CurrentView) -> HTMLResponse:
        if not view.is_operator:
            raise HTTPException(403, "Only the operator may see experiments.")
        listed = reversed(experiments.listed(site.db))
        reports = [(each, comparison.report(site.db, each, site.naming)) for each in listed]
        return site.pages.render("experiments", view=view, reports=reports, comparison=comparison)

    return routes
