"""The findings, with what people did about them."""

from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from reviewbot.store import finding_search
from reviewbot.store.finding_search import FindingFilter, Status
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.view import CurrentView

_LISTED = 50

_Text = Annotated[str, Query(max_length=500, pattern=r"^[^\x00]*$")]


def router(site: Site) -> APIRouter:
    routes = APIRouter()

    @routes.get("/findings")
    def findings(
        view: CurrentView,
        title: _Text = "",
        key: _Text = "",
        status: Literal[Status, ""] = "",
        before: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
    ) -> HTMLResponse:
        key = key.strip().lower()
        wanted = FindingFilter(
            view.visible,
            # Whoever follows a key does not know when its finding was raised.
            period=None if key else (view.since, view.until),
            project=view.project,
            title=title.strip(),
            key=key,
            status=status or None,
            before_id=before,
        )
        found = finding_search.newest(site.db, wanted, _LISTED + 1)
        return site.pages.render(
            "findings",
            view=view,
            found=found[:_LISTED],
            more=len(found) > _LISTED,
            before=before,
            search={"title": title, "key": key, "status": status},
            statuses=get_args(Status),
        )

    return routes
