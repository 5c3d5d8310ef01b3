"""Compares requests, replies and webhooks with GitHub's descriptions. Each function yields the mismatches."""

import re
from datetime import datetime
from functools import cache

import graphql
from jsonschema import Draft202012Validator, FormatChecker
from jsonschema.exceptions import best_match

from tests.support.github_descriptions import description

FORMATS = FormatChecker([])
ERROR = {"$ref": "#/components/schemas/basic-error"}


@FORMATS.checks("date-time", raises=ValueError)
def _is_time(value):
    return not isinstance(value, str) or ("T" in value and datetime.fromisoformat(value).tzinfo is not None)


def in_request(method, path, query, body):
    """`path` has no /api/v3, `query` is a mapping of strings, and `body` is None if there is none."""
    if not (operation := _operation(method, path)):
        yield f"{method} {path}: GitHub has no such route"
        return
    where = f"{method} {operation['path']} request"
    for name, text in query.items():
        if (schema := operation["query"].get(name)) is None:
            yield f"{where}: unknown parameter {name!r}"
        else:
            value = int(text) if schema.get("type") == "integer" and text.isdecimal() else text
            value = (
                {"true": True, "false": False}.get(text, text) if schema.get("type") == "boolean" else value
            )
            yield from _compare(f"{where} ?{name}", value, schema, "rest")
    if operation["body"] and (body is not None or operation["needs_body"]):
        yield from _compare(where, body, operation["body"], "rest")
    elif body:
        yield f"{where}: takes no body"


def in_reply(method, path, status, body):
    """`body` is None if it is not JSON."""
    if not (operation := _operation(method, path)):
        return
    where = f"{method} {operation['path']} reply {status}"
    # The description leaves out most of the errors and redirects that any route can give.
    if status < 300 and str(status) not in operation["replies"]:
        yield f"{where}: GitHub answers {', '.join(operation['replies'])}"
    elif schema := operation["replies"].get(str(status)) or (status >= 400 and ERROR):
        if body is not None:
            yield from _compare(where, body, schema, "rest", closed=status < 300)
    elif body and status < 300:
        yield f"{where}: has no body"


def in_webhook(event, payload):
    name = "-".join(filter(None, [event, payload.get("action")])).replace("_", "-")
    if schema := description("webhooks")["events"].get(name):
        yield from _compare(f"webhook {name}", payload, schema, "webhooks")
    else:
        yield f"webhook {name}: GitHub has no such event"


@cache
def _validated(query):
    try:
        document = graphql.parse(query)
    except graphql.GraphQLError as error:
        return None, [error]
    return document, graphql.validate(_schema_for(query), document)


def in_query(query, variables):
    document, errors = _validated(query)
    for operation in [] if errors else document.definitions:
        if isinstance(operation, graphql.OperationDefinitionNode):
            values = graphql.get_variable_values(
                _schema_for(query), operation.variable_definitions or (), variables
            )
            errors = errors + (values if isinstance(values, list) else [])
    yield from (f"GraphQL: {error.message}" for error in errors)


def in_graphql_schema(schema):
    """A schema that is part of GitHub's, type for type, can give only replies that GitHub could."""
    theirs = description("graphql")
    for ours in graphql.introspection_from_schema(schema)["__schema"]["types"]:
        if not ours["name"].startswith("__"):
            known = set(_declarations(theirs[ours["name"]])) if ours["name"] in theirs else set()
            yield from (
                f"GraphQL schema: GitHub has no {each}" for each in _declarations(ours) if each not in known
            )


def _declarations(kind):
    name = kind["name"]
    yield f"{kind['kind'].lower()} {name}"
    for field in kind.get("fields") or kind.get("inputFields") or []:
        yield f"{name}.{field['name']}: {_spelling(field['type'])}"
        for argument in field.get("args", []):
            yield f"{name}.{field['name']}({argument['name']}: {_spelling(argument['type'])})"
    for key in ("enumValues", "interfaces", "possibleTypes"):
        yield from (f"{each['name']} among the {key} of {name}" for each in kind.get(key) or [])


def _spelling(reference):
    if reference.get("name"):
        return reference["name"]
    inner = _spelling(reference["ofType"])
    return f"[{inner}]" if reference["kind"] == "LIST" else f"{inner}!"


@cache
def _schema_for(query):
    """The part of GitHub's schema that the query's words reach. The whole takes a second to build."""
    types = description("graphql")
    words = set(re.findall(r"\w+", query))
    waiting = ["Query", "Mutation", "String", "Boolean", *(words & types.keys())]
    kept = {}
    while waiting:
        if (name := waiting.pop()) in kept:
            continue
        kind = kept[name] = dict(types[name])
        fields = kind["fields"] = [each for each in kind.get("fields", []) if each["name"] in words]
        typed = [*fields, *kind.get("inputFields", []), *(each for field in fields for each in field["args"])]
        waiting += [_spelling(each["type"]).strip("[]!") for each in typed]
    for kind in kept.values():
        for key in ("interfaces", "possibleTypes"):
            kind[key] = [each for each in kind.get(key, []) if each["name"] in kept]
    roots = {"queryType": {"name": "Query"}, "mutationType": {"name": "Mutation"}}
    schema = graphql.build_client_schema({"__schema": {**roots, "types": list(kept.values())}})
    return graphql.GraphQLSchema(**{**schema.to_kwargs(), "directives": None, "assume_valid": True})


@cache
def _operation(method, path):
    """Of several routes that fit, the one that spells out most of the path."""
    fitting = [
        each
        for each in description("rest")["operations"]
        if each["method"] == method
        and all(part in path for part in re.split(r"\{.*?\}", each["path"]))
        and re.fullmatch(_pattern(each), path)
    ]
    return max(fitting, key=lambda each: len(re.sub(r"\{.*?\}", "", each["path"])), default=None)


def _pattern(operation):
    def parameter(found):
        return ".+" if found[1] in operation["with_slashes"] else "[^/]+"

    return re.sub(r"\{(.*?)\}", parameter, operation["path"].replace(".", r"\."))


def _compare(where, value, schema, source, closed=True):
    schemas = description(source)["schemas"]
    validator = Draft202012Validator({**schema, "components": {"schemas": schemas}}, format_checker=FORMATS)
    for error in validator.iter_errors(value):
        error = best_match([error])
        # The description forbids it, but a pull request outlives its fork.
        if not (error.instance is None and error.json_path.endswith(".head.repo")):
            yield f"{where}: {re.sub(r'[0-9]+]', ']', error.json_path)}: {error.message[-200:]}"
    if closed:
        yield from (f"{where}: unknown key {key}" for key in _unknown_keys(value, [schema], schemas, "$"))


def _unknown_keys(value, candidates, schemas, path):
    """The descriptions allow any further key, so a misspelt one would pass."""
    if not isinstance(value, list | dict):
        return
    parts = [part for each in candidates for part in _parts(each, schemas)]
    if isinstance(value, list):
        items = [part["items"] for part in parts if "items" in part]
        for each in value:
            yield from _unknown_keys(each, items, schemas, f"{path}[]")
        return
    listed = [
        # A description can require a key that it does not list.
        {key: {} for key in part.get("required", ())} | part["properties"]
        for part in parts
        if part.get("properties")
    ]
    for key, each in value.items():
        if declared := [properties[key] for properties in listed if key in properties]:
            yield from _unknown_keys(each, declared, schemas, f"{path}.{key}")
        elif listed and not any(part.get("additionalProperties") for part in parts):
            yield f"{path}.{key}"


def _parts(schema, schemas):
    yield schema
    inner = [*schema.get("allOf", []), *schema.get("anyOf", [])]
    inner += [schema["else"]] if "else" in schema else []
    inner += [schemas[schema["$ref"].rpartition("/")[2]]] if "$ref" in schema else []
    for each in inner:
        yield from _parts(each, schemas)
