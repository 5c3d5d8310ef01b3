"""GitHub's own descriptions of its APIs: fetched from npm once, cut down to what validation reads, and cached."""

import json
from functools import cache
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from tests.support.npm_files import CACHE, fetch_json

PACKAGES = {
    "rest": ("@octokit/openapi@24.0.0", "generated/api.github.com.json"),
    "webhooks": ("@octokit/openapi-webhooks@12.1.0", "generated/api.github.com.json"),
    "graphql": ("@octokit/graphql-schema@16.0.0", "schema.json"),
}
# So that a new version, or a new way to cut it down, makes new files.
EDITION = sha256(Path(__file__).read_bytes()).hexdigest()[:12]
PROSE = {"description", "title", "example", "examples", "default", "discriminator", "deprecated"}


@cache
def why_unavailable():
    """Fills the cache. None if that worked."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "lock"):
        for name, reduce in {"rest": _rest, "webhooks": _webhooks, "graphql": _graphql}.items():
            if _file(name).exists():
                continue
            if reason := fetch_json(*PACKAGES[name], _file(name), reduce):
                return reason
    return None


@cache
def description(name):
    assert not why_unavailable(), why_unavailable()
    return json.loads(_file(name).read_bytes())


def _file(name):
    return CACHE / f"{name}-{EDITION}.json"


def _rest(whole):
    def resolved(item):
        if "$ref" not in item:
            return item
        kind, name = item["$ref"].split("/")[-2:]
        return whole["components"][kind][name]

    operations = []
    for path, methods in whole["paths"].items():
        for method, operation in methods.items():
            parameters = [resolved(each) for each in operation.get("parameters", [])]
            body = operation.get("requestBody", {})
            operations.append(
                {
                    "method": method.upper(),
                    "path": path,
                    "with_slashes": [each["name"] for each in parameters if each.get("x-multi-segment")],
                    "query": {
                        each["name"]: _schema(each["schema"]) for each in parameters if each["in"] == "query"
                    },
                    "body": _content(body),
                    "needs_body": body.get("required", False),
                    "replies": {
                        code: _content(resolved(each)) for code, each in operation["responses"].items()
                    },
                }
            )
    return {"operations": operations, "schemas": _named(whole["components"]["schemas"])}


def _webhooks(whole):
    events = {name: _content(each["post"]["requestBody"]) for name, each in whole["webhooks"].items()}
    return {"events": events, "schemas": _named(whole["components"]["schemas"])}


def _content(message):
    schema = message.get("content", {}).get("application/json", {}).get("schema")
    return schema and _schema(schema)


def _named(schemas):
    return {name: _schema(each) for name, each in schemas.items()}


def _schema(source):
    """From OpenAPI's dialect to JSON Schema."""
    if not isinstance(source, dict):
        return source
    schema = {}
    for key, value in source.items():
        if key == "properties":
            schema[key] = _named(value)
        elif key in ("items", "additionalProperties", "not"):
            schema[key] = _schema(value)
        elif key in ("allOf", "anyOf", "oneOf"):
            # GitHub's alternatives overlap, so its own replies often match more than one.
            schema["allOf" if key == "allOf" else "anyOf"] = [_schema(each) for each in value]
        elif key not in PROSE and key != "nullable" and not key.startswith("x-"):
            schema[key] = value
    return {"if": {"type": "null"}, "else": schema} if source.get("nullable") else schema


def _graphql(whole):
    def bare(value):
        if isinstance(value, list):
            return [bare(each) for each in value]
        if isinstance(value, dict):
            dropped = ("description", "isDeprecated", "deprecationReason")
            return {key: bare(each) for key, each in value.items() if key not in dropped and each is not None}
        return value

    return {each["name"]: bare(each) for each in whole.get("data", whole)["__schema"]["types"]}
