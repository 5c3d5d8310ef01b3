"""Cost, speed and findings over a period."""

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from reviewbot.insights.reports.summary import Dimension, build_report
from reviewbot.store.ledger.reports import Window
from reviewbot.web.dashboard.charts import charts_of
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.view import CurrentView


def router(site: Site) -> APIRouter:
    routes = APIRouter()

    @routes.get("/")
    def overview(view: CurrentView) -> HTMLResponse:
        if not view.is_operator:
            raise HTTPException(403, "Only the operator may see the overview.")
        step: Dimension = "day" if view.days <= 45 else "week"
        window = Window(view.since, view.until, view.project or None)
        report = build_report(site.db, window, (step, "tier", "reviewer", "model"))
        charts = charts_of(report, step, view.since, view.days)
        return site.pages.render(
            "overview",
            view=view,
            days=view.days,
            project=view.project,
            report=report,
            step=step,
            charts=charts,
        )

    return routes
