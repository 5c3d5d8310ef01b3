"""Masks values that only another line shows to be credentials.

These are name and value pairs, a Kubernetes Secret's data, and a value on the line after its key. Structure is read
from indentation, since templates and pieces of files do not parse.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from reviewbot.core.masking import secret_values as values
from reviewbot.core.masking.secret_values import CREDENTIAL_NAME, PLAIN_PASSWORD_NAME

_ENTRY = re.compile(
    r"""(?P<margin>[ \t]*+(?P<item>[-{][ \t]++)?)
    (?: ["']?(?P<key>[\w.-]++)["']?[ \t]*+(?::(?!\S)|(?<=["']):|=(?=[ "']))
      | <(?P<tag>[\w.:-]++)>
      | variable[ ]"(?P<variable>[\w-]++)"
    )?
    [ \t]*+["']?(?P<value>[^\s"'`<]*+)(?P<rest>.*)""",
    re.VERBOSE,
)
_AFTER_VALUE = re.compile(r"""["']?,?[ \t\r]*+(?:$|\#|</|\})""")
_CREDENTIAL = re.compile(rf"{CREDENTIAL_NAME}$", re.VERBOSE)
_PLAIN_PASSWORD = re.compile(rf"{PLAIN_PASSWORD_NAME}$")
_HINT = re.compile(
    rf"""(?=[acelmprstkACELMPRSTK_]){CREDENTIAL_NAME}
    ["']?(?:</\w++>|[ ]?[:,>{{]?(?:[ ][|>][-+]?)?)[ \t\r]*+(?:\#|$)""",
    re.VERBOSE | re.MULTILINE,
)
_NAME_KEYS = ("name", "key", "parameterkey")
_VALUE_KEYS = ("value", "string", "parametervalue", "default")
_SCRIPTS = (".sh", ".bash", ".ps1", ".py", ".rb", ".pl", ".js", ".lua", ".php", ".sql")
_BEFORE_TEXT = ("|", "|-", "|+", ">", ">-", ">+")


@dataclass
class _Entry:
    key: str
    text: str
    # Each line that holds a word of the value: its index and its match.
    words: list[tuple[int, re.Match[str]]] = field(default_factory=list)


@dataclass
class _Mapping:
    column: int
    parent: "tuple[_Mapping, _Entry] | None"
    entries: dict[str, _Entry] = field(default_factory=dict)

    def text_of(self, *keys: str) -> str:
        return next((self.entries[key].text for key in keys if key in self.entries), "")


def may_have_blocks(text: str) -> bool:
    """Whether a line names a credential, or a Secret, and holds no value."""
    return bool(_HINT.search(text))


def mask_blocks(text: str) -> str:
    lines = text.split("\n")
    # Read to the end first, since a name may come after its value.
    for mapping, entry in list(_entries(lines)):
        if entry.words and (accept := _accept(mapping, entry)):
            for index, found in entry.words:
                masked = values.masked_value(found["value"], accept)
                lines[index] = lines[index][: found.start("value")] + masked + found["rest"]
    return "\n".join(lines)


def may_depend_on_other_lines(line: str) -> bool:
    """Whether the rest of the file could show this line to hold a credential."""
    found = _ENTRY.match(line)
    return bool(found and _is_one_word(found))


def _is_one_word(found: re.Match[str]) -> bool:
    value = found["value"]
    return len(value) >= 4 and not value.startswith("[") and bool(_AFTER_VALUE.match(found["rest"]))


def _accept(mapping: _Mapping, entry: _Entry) -> values.Accept | None:
    name = ""
    if mapping.parent:
        outer, holder = mapping.parent
        if holder.key in ("data", "stringdata") and outer.text_of("kind") == "Secret":
            return None if entry.key.endswith(_SCRIPTS) else values.is_secret_data
        name = holder.key
    if entry.key in _VALUE_KEYS:
        name = mapping.text_of(*_NAME_KEYS) or name
    elif not entry.text or entry.text in _BEFORE_TEXT:
        name = entry.key
    else:
        return None
    # Only its end counts, and many entries may share one long name.
    name = name[-30:]
    if entry.key in _VALUE_KEYS and _PLAIN_PASSWORD.search(name):
        return lambda value: values.is_weak_password(value) or values.is_bare_password(value)
    return values.accept_for(name) if _CREDENTIAL.search(name) or name.endswith("_key") else None


def _entries(lines: list[str]) -> Iterator[tuple[_Mapping, _Entry]]:
    # The open mappings, from the outermost, each with its latest entry.
    stack: list[tuple[_Mapping, _Entry]] = []
    for index, line in enumerate(lines):
        found = _ENTRY.match(line)
        if not found or line.lstrip()[:1] in ("", "#"):
            continue
        column = len(found["margin"])
        key = (found["key"] or found["tag"] or found["variable"] or "").lower()
        while stack and stack[-1][0].column > column:
            stack.pop()
        sibling = stack.pop()[0] if stack and stack[-1][0].column == column else None
        if key:
            if not sibling or found["item"] or key in sibling.entries:
                sibling = _Mapping(column, stack[-1] if stack else None)
            entry = _Entry(key, found["value"].rstrip(","))
            sibling.entries[key] = entry
            stack.append((sibling, entry))
            yield sibling, entry
        if stack and _is_one_word(found):
            stack[-1][1].words.append((index, found))
