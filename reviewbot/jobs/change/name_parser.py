"""Finds a name in source code by its syntax.

The parsers are native code that reads untrusted text and cannot be interrupted, so they run in a process of their
own: this file, as a script. It imports nothing of ours, to start quickly.
"""

import json
import posixpath
import re
import subprocess
import sys
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Place(NamedTuple):
    line: int
    # The lines of the whole definition. For a use, both are its line.
    first: int
    last: int
    # The function that it is in, or else the type or constant.
    owner: str


class _Grammar(NamedTuple):
    """Each field is a list of words. All but `endings` are kinds of node."""

    endings: str
    names: str
    functions: str
    other_definitions: str


_SCRIPT_NAMES = (
    "identifier property_identifier private_property_identifier shorthand_property_identifier "
    "shorthand_property_identifier_pattern"
)
_SCRIPT_FUNCTIONS = (
    "function_declaration generator_function_declaration function_expression method_definition"
)
_TYPESCRIPT = _Grammar(
    ".ts .mts .cts",
    f"{_SCRIPT_NAMES} type_identifier",
    _SCRIPT_FUNCTIONS,
    "class_declaration abstract_class_declaration variable_declarator public_field_definition function_signature "
    "interface_declaration type_alias_declaration enum_declaration enum_assignment internal_module "
    "method_signature abstract_method_signature property_signature",
)
_GRAMMARS = {
    "python": _Grammar(".py .pyi", "identifier", "function_definition", "class_definition assignment"),
    "go": _Grammar(
        ".go",
        "identifier field_identifier type_identifier package_identifier",
        "function_declaration method_declaration",
        "type_spec type_alias const_spec var_spec field_declaration method_elem",
    ),
    "rust": _Grammar(
        ".rs",
        "identifier field_identifier type_identifier shorthand_field_identifier",
        "function_item",
        "function_signature_item struct_item enum_item union_item trait_item type_item associated_type const_item "
        "static_item mod_item macro_definition enum_variant field_declaration",
    ),
    "javascript": _Grammar(
        ".js .mjs .cjs .jsx",
        _SCRIPT_NAMES,
        _SCRIPT_FUNCTIONS,
        "class_declaration variable_declarator field_definition",
    ),
    "typescript": _TYPESCRIPT,
    "tsx": _TYPESCRIPT._replace(endings=".tsx"),
    "java": _Grammar(
        ".java",
        "identifier type_identifier",
        "method_declaration constructor_declaration",
        "class_declaration interface_declaration enum_declaration record_declaration enum_constant "
        "annotation_type_declaration variable_declarator",
    ),
    "csharp": _Grammar(
        ".cs",
        "identifier",
        "method_declaration constructor_declaration local_function_statement",
        "class_declaration interface_declaration struct_declaration enum_declaration record_declaration "
        "delegate_declaration enum_member_declaration property_declaration variable_declarator",
    ),
    "ruby": _Grammar(
        ".rb .rake", "identifier constant", "method singleton_method", "class module assignment"
    ),
    "php": _Grammar(
        ".php",
        "name",
        "function_definition method_declaration",
        "class_declaration interface_declaration trait_declaration enum_declaration",
    ),
}
_LANGUAGES = {ending: name for name, grammar in _GRAMMARS.items() for ending in grammar.endings.split()}
_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
_LEADING = ("decorator", "attribute_item", "comment", "line_comment", "block_comment")
_WRAPPERS = ("decorated_definition", "export_statement", "lexical_declaration", "expression_statement")
_LEADING_LINES = 12
_PLACES_IN_A_FILE = 100


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(posixpath.splitext(path)[1].lower())


def find_name(
    name: str, sources: Sequence[tuple[str, str]], seconds: float, *, definitions: bool
) -> list[list[Place] | None]:
    """The places in each path and text. None for one that did not parse, or was not reached."""
    if not sources:
        return []
    request = json.dumps([name, definitions, sources]).encode()
    try:
        # -P: no module may come from the working folder, which can be the change's checkout.
        command = [sys.executable, "-P", __file__]
        output = subprocess.run(
            command, input=request, capture_output=True, timeout=seconds, check=False
        ).stdout
    except subprocess.TimeoutExpired as stopped:
        output = stopped.stdout or b""
    answers = [json.loads(row) for row in output.split(b"\n")[:-1]]
    answers += [None] * (len(sources) - len(answers))
    return [None if places is None else [Place(*place) for place in places] for places in answers]


def _places(name: str, path: str, text: str, *, definitions: bool) -> list[Place] | None:
    from ast_grep_py import SgRoot

    language = language_of(path) or ""
    grammar = _GRAMMARS[language]
    root = SgRoot(text, language).root()
    if root.find(kind="ERROR"):
        return None
    places: dict[int, Place] = {}
    for node in root.find_all(
        any=[{"kind": kind} for kind in grammar.names.split()], regex=f"^{re.escape(name)}$"
    ):
        line = node.range().start.line + 1
        # `module.name = function () {}` has its name one level further down.
        near = islice(node.ancestors(), 2)
        defined = next((each for each in near if _is_defined_by(node, each, grammar)), None)
        if definitions and defined:
            places.setdefault(line, Place(line, *_extent(defined), _owner(defined, grammar)))
        elif not definitions and not defined:
            places.setdefault(line, Place(line, line, line, _owner(node, grammar)))
        if len(places) >= _PLACES_IN_A_FILE:
            break
    return list(places.values())


def _is_function(node: "SgNode", grammar: _Grammar) -> bool:
    if node.kind() in ("variable_declarator", "pair", "assignment_expression", "public_field_definition"):
        value = node.field("value") or node.field("right")
        return value is not None and value.kind() in _FUNCTION_VALUES
    return node.kind() in grammar.functions.split()


def _names(node: "SgNode", grammar: _Grammar) -> list["SgNode"]:
    """The names that a node defines."""
    if not (_is_function(node, grammar) or node.kind() in grammar.other_definitions.split()):
        return []
    if node.kind() == "assignment" and any(_is_function(each, grammar) for each in node.ancestors()):
        return []  # In a function, it may as well change a name that is defined elsewhere.
    names = [each for field in ("name", "left", "key", "property") for each in node.field_children(field)]
    return [name for each in names if (name := each.field("property") or each).is_leaf()]


def _is_defined_by(name: "SgNode", node: "SgNode", grammar: _Grammar) -> bool:
    return any(each.range().start.index == name.range().start.index for each in _names(node, grammar))


def _owner(node: "SgNode", grammar: _Grammar) -> str:
    named = [(each, names[0].text()) for each in node.ancestors() if (names := _names(each, grammar))]
    functions = [name for each, name in named if _is_function(each, grammar)]
    return functions[0] if functions else named[-1][1] if named else ""


def _extent(node: "SgNode") -> tuple[int, int]:
    """With the decorators and comments right above it."""
    while (parent := node.parent()) and (parent.kind() in _WRAPPERS or parent.kind() == "type_declaration"):
        if parent.kind() == "type_declaration" and len(parent.named_children()) > 1:
            break
        node = parent
    start = first = node.range().start.line
    end = node.range().end
    above = node.prev()
    while above and above.kind() in _LEADING and above.range().end.line >= first - 1:
        first = above.range().start.line
        above = above.prev()
    return max(first, start - _LEADING_LINES) + 1, end.line + bool(end.column)


if __name__ == "__main__":
    wanted, defining, files = json.load(sys.stdin.buffer)
    for file_path, source in files:
        sys.stdout.write(json.dumps(_places(wanted, file_path, source, definitions=defining)) + "\n")
        sys.stdout.flush()
