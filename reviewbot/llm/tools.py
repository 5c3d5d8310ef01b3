"""The tools that models are offered. None of them writes."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, Field

from reviewbot.core import limits
from reviewbot.core.descriptions.walkthrough import Description
from reviewbot.core.findings.risks import Risks
from reviewbot.core.findings.submissions import Response, Review, Rulings
from reviewbot.core.plan import ToolDefinition


class Excerpt(BaseModel):
    path: str
    first_line: int | None = None
    last_line: int | None = None
    base: bool = Field(False, description="Read the version from before the change.")


class ReadFiles(BaseModel):
    files: list[Excerpt] = Field(max_length=limits.TOOL_BATCH)


class Query(BaseModel):
    pattern: str = Field(min_length=1)
    regex: bool = Field(False, description="Perl syntax. Otherwise the pattern is literal.")
    path: str = Field("", description="A folder or glob to search in.")
    find: Literal["definition", "uses"] | None = Field(None, description="Of a bare name, by syntax.")


class SearchCode(BaseModel):
    queries: list[Query] = Field(max_length=limits.TOOL_BATCH)


class ReadStandard(BaseModel):
    id: str


SUBMISSIONS: dict[str, type[BaseModel]] = {
    "submit_description": Description,
    "submit_findings": Review,
    "submit_rulings": Rulings,
    "submit_reply": Response,
    "submit_risks": Risks,
}
_TOOLS: dict[str, tuple[type[BaseModel], str]] = {
    "read_files": (
        ReadFiles,
        "Read line ranges of several files at once. `@N` marks line N. A folder's path lists it.",
    ),
    "search_code": (SearchCode, "Search the head for several patterns at once."),
    "read_standard": (ReadStandard, "Read a whole standard, with its reasons and exceptions."),
    "submit_description": (Description, "Hand in the description. This ends your work."),
    "submit_findings": (Review, "Hand in your review. This ends it."),
    "submit_reply": (Response, "Hand in your answer. This ends your work."),
    "submit_risks": (Risks, "Hand in the risks, or an empty list. This ends your work."),
    "submit_rulings": (Rulings, "Hand in one ruling for each finding. This ends your work."),
}


def definitions(*names: str, issues: bool = False, remarks: bool = False) -> list[ToolDefinition]:
    return [
        definition(name, *_TOOLS[name], cites="read_standard" in names, issues=issues, remarks=remarks)
        for name in names
    ]


@cache
def definition(
    name: str,
    shape: type[BaseModel],
    description: str,
    *,
    cites: bool = True,
    issues: bool = False,
    remarks: bool = False,
) -> ToolDefinition:
    schema = shape.model_json_schema()
    if shape is Review and not cites:
        del schema["$defs"]["Reported"]["properties"]["standard"]
    if shape is Review and not remarks:
        del schema["$defs"]["Reported"]["properties"]["remark"]
    if shape is Review and not issues:
        del schema["properties"]["unmet"]
    return {"name": name, "description": description, "input_schema": _lean(schema, schema)}


def _lean(node: Mapping[str, Any], root: Mapping[str, Any]) -> dict[str, Any]:
    """The schema without references, titles, defaults and nulls, which cost tokens on every job."""
    if "anyOf" in node:
        node = {**node["anyOf"][0], **node}
    if "$ref" in node:
        node = root["$defs"][node["$ref"].rpartition("/")[2]]
    lean = {key: node[key] for key in ("type", "enum", "description", "maxItems") if key in node}
    if "items" in node:
        lean["items"] = _lean(node["items"], root)
    if "properties" in node:
        lean["properties"] = {name: _lean(field, root) for name, field in node["properties"].items()}
        lean["required"] = node["required"]
    return lean
