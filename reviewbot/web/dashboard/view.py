"""Who is looking, and the period and project that the address asks for."""

import time
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Query, Request

from reviewbot.store.visibility import Visible

ROOT = "/dashboard"
_DEFAULT_DAYS = 30
_MOST_DAYS = 366
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Viewer:
    name: str
    visible: Visible
    # Whether they have a session of their own to end.
    signed_in: bool = False


@dataclass(frozen=True)
class View:
    viewer: Viewer
    # Whole days in UTC, both included.
    first_day: date
    last_day: date
    # A project or a group. Empty for all.
    project: str
    # The period as the address gave it.
    period: dict[str, str]

    @property
    def since(self) -> float:
        return (self.first_day - _EPOCH).total_seconds()

    @property
    def until(self) -> float:
        """The first moment after the period."""
        return self.since + timedelta(self.days).total_seconds()

    @property
    def days(self) -> int:
        return (self.last_day - self.first_day).days + 1

    @property
    def visible(self) -> Visible:
        return self.viewer.visible

    @property
    def is_operator(self) -> bool:
        return self.visible is None

    def may_see(self, forge: str, project: str) -> bool:
        return self.visible is None or (forge, project) in self.visible

    def link(self, path: str, **changes: object) -> str:
        """The address of a page, such as "/jobs", with these filters. None or "" takes a filter away."""
        period = {} if "days" in changes else self.period
        filters = {"project": self.project, **period, **changes}
        query = urlencode({name: value for name, value in filters.items() if value not in (None, "")})
        return f"{ROOT}/{path.lstrip('/')}{'?' if query else ''}{query}"


def set_viewer(request: Request, viewer: Viewer) -> None:
    """The login calls this. No page is shown without it."""
    request.state.viewer = viewer


def _day(name: str, text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise HTTPException(400, f"The value of {name} is not a date. Write it like 2026-03-31.") from None
    if day < _EPOCH:
        raise HTTPException(400, f"The value of {name} is before 1970.")
    return day


def _days(since: str, until: str, days: int | None) -> tuple[date, date]:
    if since and days:
        raise HTTPException(400, "Give either since or days, not both.")
    last = _day("until", until) if until else datetime.fromtimestamp(time.time(), UTC).date()
    first = _day("since", since) if since else last - timedelta((days or _DEFAULT_DAYS) - 1)
    if first > last:
        raise HTTPException(400, f"The period starts on {first}, which is after its end on {last}.")
    if (last - first).days >= _MOST_DAYS:
        raise HTTPException(400, f"The period is longer than {_MOST_DAYS} days. Choose a shorter one.")
    return first, last


def _current_view(
    request: Request,
    since: str = "",
    until: str = "",
    days: Annotated[int | None, Query(ge=1, le=_MOST_DAYS)] = None,
    project: Annotated[str, Query(max_length=500, pattern=r"^[^\x00]*$")] = "",
) -> View:
    period = {"since": since, "until": until, "days": str(days or "")}
    return View(request.state.viewer, *_days(since, until, days), project.strip(), period)


CurrentView = Annotated[View, Depends(_current_view)]
