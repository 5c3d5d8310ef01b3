"""Fills the dashboard's templates. Every value is escaped."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from reviewbot import __version__
from reviewbot.core.job_kinds import REVIEWS
from reviewbot.core.naming import PLAIN_NAMING, Naming
from reviewbot.core.notes import wording
from reviewbot.core.reviewers import label


def _moment(at: float | datetime) -> str:
    return f"{at if isinstance(at, datetime) else datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M}"


def _or_dash(show: Callable[[Any], str]) -> Callable[[Any], str]:
    return lambda value: "\N{EN DASH}" if value is None else show(value)


_FILTERS: dict[str, Callable[[Any], str]] = {
    "usd": wording.dollars,
    "duration": wording.duration,
    "percent": lambda share: f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}",
    "whole": "{:,.0f}".format,
    "tenths": "{:.1f}".format,
    "figure": lambda value: f"{value:,.1f}" if abs(value) >= 5 else f"{value:.3f}",
    "moment": _moment,
    "label": label,
    "words": lambda name: name.replace("_", " ").capitalize(),
    # A model may go on to quote a block of code.
    "prose": lambda text: text.partition("```")[0],
}


class Pages:
    def __init__(self, root: str, sample: bool, naming: Naming = PLAIN_NAMING) -> None:
        self._templates = Environment(
            loader=PackageLoader("reviewbot.web.dashboard"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
        )
        self._templates.filters |= {name: _or_dash(show) for name, show in _FILTERS.items()}
        self._templates.globals.update(
            root=root,
            review_kinds=REVIEWS,
            sample=sample,
            naming=naming,
            version=__version__,
            verdicts=wording.VERDICTS,
            count=wording.count,
        )

    def html(self, page: str, **values: Any) -> str:
        return self._templates.get_template(f"{page}.html").render(page=page, **values)

    def render(self, page: str, status: int = 200, **values: Any) -> HTMLResponse:
        return HTMLResponse(self.html(page, **values), status)
