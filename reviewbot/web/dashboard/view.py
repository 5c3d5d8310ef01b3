"""Who is looking, and the period and project that the address asks for."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Query, Request

from reviewbot.store import projects
from reviewbot.store.schema import Job
from reviewbot.store.visibility import Visible

ROOT = "/dashboard"
_DEFAULT_DAYS = 30
_MOST_DAYS = 366
_EPOCH = date(1970, 1, 1)
_LAST_YEAR = 2999
_PERIOD = ("since", "until", "days")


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
    # The page, such as "/jobs", and all that its address gave.
    path: str
    query: dict[str, str]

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

    def may_see(self, job: Job) -> bool:
        return self.visible is None or any(
            (each.forge, each.id) == (job.forge, job.project_id) for each in self.visible
        )

    def link(self, path: str, **changes: object) -> str:
        """The address of a page, such as "/jobs", with these filters. None or "" takes a filter away."""
        period = {} if "days" in changes else {name: self.query.get(name) for name in _PERIOD}
        return _address(path, {"project": self.project, **period, **changes})

    def quick_ranges(self) -> list[tuple[str, str, bool]]:
        """Each one's name, its link to this page, and whether it is the period in view."""
        today = _today()
        sunday = today - timedelta(today.isoweekday())
        month_end = today - timedelta(today.day)
        # A place in a list means nothing in another period.
        kept = {name: value for name, value in self.query.items() if name not in (*_PERIOD, "before")}
        ranges = []
        for name, days in (("Today", 1), ("7 days", 7), ("30 days", 30), ("90 days", 90), ("365 days", 365)):
            shown = (self.last_day, self.days) == (today, days)
            ranges.append((name, _address(self.path, kept | {"days": days}), shown))
        for name, first, last in (
            ("Last week", sunday - timedelta(6), sunday),
            ("Last month", month_end.replace(day=1), month_end),
        ):
            shown = (self.first_day, self.last_day) == (first, last)
            ranges.append((name, _address(self.path, kept | {"since": first, "until": last}), shown))
        return ranges


def set_viewer(request: Request, viewer: Viewer) -> None:
    """The login calls this. No page is shown without it."""
    request.state.viewer = viewer


def _address(path: str, filters: Mapping[str, object]) -> str:
    query = urlencode({name: value for name, value in filters.items() if value not in (None, "")})
    return f"{ROOT}/{path.lstrip('/')}{'?' if query else ''}{query}"


def _today() -> date:
    return datetime.now(UTC).date()


def _day(name: str, text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise HTTPException(400, f'"{name}" is not a date. Write it like 2026-03-31.') from None
    if not _EPOCH.year <= day.year <= _LAST_YEAR:
        raise HTTPException(400, f'"{name}" must be in the years {_EPOCH.year} to {_LAST_YEAR}.')
    return day


def _days(since: str, until: str, days: str) -> tuple[date, date]:
    if days and not (len(days) <= 3 and days.isdecimal() and 1 <= int(days) <= _MOST_DAYS):
        raise HTTPException(400, f'"days" must be a whole number from 1 to {_MOST_DAYS}.')
    if since and days:
        raise HTTPException(400, 'Give either "since" or "days", not both.')
    last = _day("until", until) if until else _today()
    first = _day("since", since) if since else last - timedelta(int(days or _DEFAULT_DAYS) - 1)
    if first > last:
        raise HTTPException(400, f"The period starts on {first}, which is after its end on {last}.")
    if (last - first).days >= _MOST_DAYS:
        raise HTTPException(400, f"The period is longer than {_MOST_DAYS} days. Choose a shorter one.")
    return first, last


def _current_view(
    request: Request,
    since: str = "",
    until: str = "",
    days: str = "",
    project: Annotated[str, Query(max_length=500, pattern=r"^[^\x00]*$")] = "",
) -> View:
    viewer, project = request.state.viewer, project.strip()
    first, last = _days(since, until, days)
    if project and not projects.is_known(request.app.state.db, project, viewer.visible):
        # One answer for a project that is hidden and one that does not exist.
        raise HTTPException(404, "No project or group of that name has a job that you may see.")
    path = request.url.path.removeprefix(ROOT)
    # An error page keeps the filters too.
    request.state.view = view = View(viewer, first, last, project, path, dict(request.query_params))
    return view


CurrentView = Annotated[View, Depends(_current_view)]
