"""Judges a value that stands where a credential could, and masks no more of it than is safe.

A mask covers one word. It never covers white space or punctuation that could call, chain or redirect.
"""

import re
from collections.abc import Callable

MASK = "[masked credential]"

Accept = Callable[[str], bool]

PASSWORD_NAME = r"(?i:pass(?:word|wd|phrase)|(?<![a-z])pass|requirepass|pwd|_pw)"
# These say so plainly enough that even an ordinary word after them is masked.
PLAIN_PASSWORD_NAME = r"(?:(?i:pass(?:word|wd|phrase))|_(?:PASS|PWD?))"
CREDENTIAL_NAME = rf"""(?:{PASSWORD_NAME}|_KEY|(?i:secret|token|auth(?:orization)?|credentials?|key_base|key-data
    |(?:api|app|access|secret|private|signing|encryption|master|account|auth|license)[_.-]?key))"""

_PLACEHOLDER = re.compile(r"(?i:example|placeholder|redacted|change_?me|your[_-]|x{6})|\*{3}|\.{3}|0{12}")
_EXPRESSION = re.compile(
    r"^(?:[$%]\w*+$|\$[A-Za-z_]\w*+\W|\./|sha\d++[:-]|[v^~]?\d++\.\d++\.\d)"
    r"|[$#%][{(]|\{\w*+[}.\[]|\{\{|<[\w-]++>|://"
)
_SAMPLE_PASSWORD = re.compile(r"(?i:(?:my|the|some)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token))|[A-Z_]+|.")
_NAME_PART = re.compile(
    r"[A-Z]*+\d*+|\d*+[a-z]*+\d*+|[a-z]\d{1,2}+[a-z]++"
    r"|[a-z]*+\d{0,3}+(?:[A-Z]{1,5}[a-z]{2,}+\d{0,3}+|[A-Z][a-z](?![a-z\d]))++[A-Z]{0,4}+"
)
_SYLLABLES = re.compile(r"[A-Z]?[a-z]{3,}")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{6,}+={0,2}")
_DIGITS = re.compile(r"[0-9]+")

# What code and settings put after a password's name: a switch, a type, a rule, a source, or another such name.
_ABOUT_A_PASSWORD = re.compile(
    r"""(?ix)true|false|null|none|undefined|empty|auto|default|always|never|(?:en|dis)abled?|allow(?:ed)?|deny
    |required|optional|nullable|sometimes|confirmed|hashed|hidden|plain(?:text)?|[bs]crypt|(?:sha|argon|pbkdf)\d\w*+
    |string|text|bool(?:ean)?|bytes|number|object|unknown|file|stdin|prompt|keyring|value|input
    |.*(?:passw\w*+|pwd|secret|token)"""
)
_SMALL_WORDS = re.compile(r"[a-z-]++")

_CLOSING = ",;)]}>"
# An equals sign assigns, unless it pads the end of base64.
_PIECE = re.compile(r"[^;&|()<>{}\[\]\\,=]++(?:={1,2}+(?![^;&,]))?")
_OPERATORS = "+-*/%^.?:"
_OPERAND = re.compile(
    rf"(?<![^{re.escape(_OPERATORS)}])(\$?(?:[A-Z]?[a-z]{{4,}}+|[a-z]{{2,}}+(?=[_A-Z]))"
    rf"(?:_[a-z]{{2,}}+|[A-Z][a-z]{{2,}}+)*+)(?![^{re.escape(_OPERATORS)}])"
)


def masked_value(value: str, accept: Accept) -> str:
    """For a value that is data, such as a string's content."""
    if value[0] in _OPERATORS:
        # In `"password="+name+""`, what follows the quote is code.
        return masked_expression(value, is_random if accept is is_weak_password else accept)
    return _masked_pieces(value, accept, lambda _: MASK)


def masked_expression(value: str, accept: Accept) -> str:
    """For a value that may be code: the names among its operators stay."""
    return _masked_pieces(value, accept, _all_but_operands)


def _masked_pieces(value: str, accept: Accept, hide: Callable[[str], str]) -> str:
    body = value.rstrip(_CLOSING)
    if _PIECE.fullmatch(body):
        return hide(body) + value[len(body) :] if accept(body) else value
    if not accept(body):
        return value

    def masked(piece: re.Match[str]) -> str:
        called = value.startswith(("(", "["), piece.end())
        return piece[0] if called or len(piece[0]) < 4 or _is_name(piece[0]) else hide(piece[0])

    return _PIECE.sub(masked, value)


def _all_but_operands(value: str) -> str:
    texts = _OPERAND.split(value)
    for index in range(0, len(texts), 2):
        text = texts[index]
        start = int(index > 0)
        end = len(text) - (index < len(texts) - 1)
        if text[start:end].strip(_OPERATORS):
            texts[index] = text[:start] + MASK + text[end:]
    return "".join(texts)


def is_real(value: str) -> bool:
    return not _PLACEHOLDER.search(value)


def is_token(value: str) -> bool:
    return is_real(value) and len(set(value)) > 8


def is_password(value: str) -> bool:
    return is_real(value) and not _EXPRESSION.search(value) and not _SAMPLE_PASSWORD.fullmatch(value)


def is_weak_password(value: str) -> bool:
    """Letters with a digit or a symbol, but no path and no name of several parts."""
    if len(value) < 7 or not is_password(value) or (_is_name(value) and re.search(r"[_./:]", value)):
        return False
    return is_random(value) or bool(re.search(r"[A-Za-z]", value) and re.search(r"[\d!@#^*]", value))


def is_quoted_password(value: str) -> bool:
    """Any word, where it cannot be a variable."""
    return len(value) >= 4 and is_password(value) and not _ABOUT_A_PASSWORD.fullmatch(value)


def is_bare_password(value: str) -> bool:
    """Without quotes, `newValue`, `new_value` and `Value` are more likely code."""
    is_word = _SMALL_WORDS.fullmatch(value) or (
        _DIGITS.search(value) and re.fullmatch(r"[A-Za-z][\w-]*+", value)
    )
    return bool(is_word) and is_quoted_password(value)


def is_key_material(value: str) -> bool:
    """Mixed case rules out checksums, and few syllables rule out long names and paths."""
    mixed_case = value not in (value.lower(), value.upper())
    return mixed_case and sum(map(len, _SYLLABLES.findall(value))) < 0.65 * len(value)


def is_random(value: str) -> bool:
    if len(value) < 8 or not value.isascii() or not is_password(value) or len(set(value)) < 6:
        return False
    if _is_name(value):
        return False
    numbers = len(_DIGITS.findall(value))
    if numbers >= 2:
        return any(map(str.isalpha, value))
    return (numbers > 0 or len(value) >= 12) and is_key_material(value)


def is_secret_data(value: str) -> bool:
    """Not any word, since code can be laid out to look like a Secret."""
    encoded = _BASE64.fullmatch(value) and is_real(value) and is_key_material(value)
    return bool(encoded) or is_weak_password(value)


def accept_for(name: str) -> Accept:
    """People choose passwords, and machines choose the other credentials."""
    return is_weak_password if re.search(f"{PASSWORD_NAME}$", name) else is_random


def _is_name(value: str) -> bool:
    return all(_is_name_part(part) for part in re.split(r"[\W_]", value))


def _is_name_part(part: str) -> bool:
    if len(part) >= 16 and (part in (part.lower(), part.upper()) or is_key_material(part)):
        return False
    return bool(_NAME_PART.fullmatch(part))
