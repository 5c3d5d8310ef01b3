"""Cost, speed and findings over a period."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from reviewbot.insights.reports.projects import by_group, by_project
from reviewbot.insights.reports.summary import Dimension, build_report
from reviewbot.store.ledger.reports import Window
from reviewbot.web.dashboard.charts import charts_of
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.view import CurrentView


def router(site: Site) -> APIRouter:
    routes = APIRouter()

    @routes.get("/")
    def overview(view: CurrentView) -> HTMLResponse:
        step: Dimension = "day" if view.days <= 45 else "week"
        window = Window(view.since, view.until, view.project or None, visible=view.visible)
        report = build_report(site.db, window, (step, "tier", "reviewer", "model"))
        charts = charts_of(report, step, view.since, view.days)
        return site.pages.render(
            "overview",
            view=view,
            report=report,
            step=step,
            charts=charts,
            groups=by_group(report.projects, view.project),
            projects=by_project(report.projects),
        )

    return routes
