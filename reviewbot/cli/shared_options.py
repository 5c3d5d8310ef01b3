"""Options that several commands take."""

import re
from enum import StrEnum
from typing import Annotated, Literal

from typer import BadParameter, Option

JUDGE = "claude-opus-5-5"
_SECONDS = {"m": 60, "h": 3_600, "d": 86_400, "w": 604_800}


class Listing(StrEnum):
    TEXT = "text"
    JSON = "json"


def parse_age(text: str) -> float:
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?)([mhdw])", text.strip())
    if not found:
        raise BadParameter("give a number and a unit, such as 30m, 12h, 7d or 2w.")
    return float(found[1]) * _SECONDS[found[2]]


Project = Annotated[
    str | None,
    Option(metavar="PATH", help="Only this project, or this group's projects. FORGE:PATH picks one forge's."),
]
Since = Annotated[
    float | None,
    Option(parser=parse_age, metavar="AGE", help="Only jobs newer than this, such as 12h or 7d."),
]
AskedDepth = Annotated[
    Literal["standard", "thorough"] | None,
    Option(
        "--depth",
        metavar="DEPTH",
        help="standard or thorough, in place of the setting. thorough reads the whole change.",
    ),
]
Host = Annotated[str, Option(help="The address to listen on. 0.0.0.0 is every interface.")]
Port = Annotated[int, Option(min=0, max=65_535, help="The port to listen on. 0 takes a free one.")]
