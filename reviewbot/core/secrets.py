"""Mask values that are plainly credentials.

Each line is judged alone, so that a patch, a file and a quote agree. The price is that lines of other
wrapped base64, such as a certificate's, are masked like those of a private key.
"""

import re
import string
from collections.abc import Callable, Iterable
from typing import Any

MASK = "[masked credential]"

_B64 = "[A-Za-z0-9+/]"
_TOKEN = re.compile(
    r"""(?=[AGSdeghlnprswxy])(?:(?<![\w-])|(?<=\\n)|(?<=^-))(?P<value>
      gl(?:pat|dt|rt|rtr|cbt|ptt|ft|imt|agent|oas|soat|ffct|wt)-[\w-]{20,}+(?:\.[\w-]++)*+
    | GR1348941[\w-]{20,}+ | gh[pousr]_[A-Za-z0-9]{30,}+ | github_pat_\w{40,}+
    | sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}+ | sk-[A-Za-z0-9]{32,}+
    | A[KS]IA[A-Z0-9]{16} | AIza[\w-]{35,}+ | GOCSPX-[\w-]{24,}+ | ya29\.[\w-]{30,}+
    | (?:xox[abeprs]|xapp)-\d[\w-]{18,}+ | [sr]k_(?:live|test)_[A-Za-z0-9]{16,}+ | whsec_[\w+/]{24,}+=*+
    | npm_[A-Za-z0-9]{36,}+ | pypi-Ag[\w-]{48,}+ | hf_[A-Za-z0-9]{34,}+ | dckr_pat_[\w-]{24,}+
    | do[opr]_v1_[a-f0-9]{64} | shp(?:at|ca|pa|ss)_[a-f0-9]{32} | hv[sb]\.[\w-]{24,}+ | lin_api_\w{40}
    | gl(?:sa|c)_[\w+/]{32,}+=*+ | SG\.[\w-]{22}\.[\w-]{43} | AGE-SECRET-KEY-1[A-Z0-9]{58}
    | eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]{10,}+
    )(?!\w)""",
    re.VERBOSE | re.ASCII,
)
_WEBHOOK = re.compile(r"hooks\.slack\.com/services/T\w++/B\w++/(?P<value>\w{20,}+)")
_URL_PASSWORD = re.compile(r"://[^\s:/@\"'\[]*+:(?P<value>[^\s/@\"'`]++)@(?=[\w\[$<{])")
_AUTHORIZATION = re.compile(r"\b(?:[Bb]earer|Basic|[Tt]oken) (?P<value>[\w+/.~-]{12,}+=*+)(?![(\[\w])")
_ASSIGNMENT = re.compile(
    r"""(?=[aelmpstkAELMPSTK_.])
    (?i:pass(?:word|wd|phrase)|[_.]pass|_pwd|secret|token|authorization|_auth|key_base
        |(?:api|access|secret|private|signing|encryption|master|account|auth|license)[_-]?key)
    (?:
        (?:\\?["']\]?)?[ \t]*+(?::[ ]?&?\w{1,12}[ ]?=|:=|=>|[:=])[ \t]*+[bru]?\\?(?P<quote>["'`])
      | (?P<env>=) | :[ \t]++
    )
    (?P<value>(?(quote)[^\s"'`\\]{8,512}+|[\w+/~!@#%^*.-]{12,512}+=*+))
    (?(quote)(?=\\?(?P=quote))|(?(env)(?=[\s"'`&;]|$)|(?=[ \t]*+(?:[#"'\r]|$))))""",
    re.VERBOSE,
)
_KEY_ON_ONE_LINE = re.compile(
    rf"PRIVATE KEY(?: BLOCK)?-----(?:\\++[rn]| )*+"
    rf"(?P<value>{_B64}{{20}}(?:(?:\\++[rn]| )*+(?:{_B64}|=|\\/)++)*+)"
)
# PEM wraps at 64 columns, OpenSSH at 70 and MIME at 76. The line may be quoted, or part of a patch.
_MARGIN = r"[+-]??[ \t]*+(?:(?:\#|//|\*|>|\+)[ ])?(?:b?[\"'`])?"
_LINE_END = r"(?:\\r)?(?:\\n)?[\"'`]?[ \t\r,;+\\]*+"
_KEY_LINE = re.compile(
    rf"(?:^{_MARGIN}|\\n)(?P<value>(?:{_B64}{{62}}|{_B64}{{68}}|{_B64}{{74}})[A-Za-z0-9+/=]{{2}})"
    rf"(?=\\[rn]|{_LINE_END}$)"
)
_KEY_LAST_LINE = re.compile(
    rf"{re.escape(MASK)}{_LINE_END}\n{_MARGIN}(?P<value>{_B64}{{1,76}}+=*+)"
    rf"(?={_LINE_END}\n(?:{_MARGIN}={_B64}{{4}}{_LINE_END}\n)?{_MARGIN}-----END [A-Z ]{{0,20}}PRIVATE KEY)"
)

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_PLACEHOLDER = re.compile(r"(?i:example|placeholder|redacted|change_?me|your[_-]|x{6})|\*{3}|\.{3}|0{12}")
_EXPRESSION = re.compile(
    r"^(?:[$%]\w*+$|\$[A-Za-z_]\w*+\W|\./|sha\d++[:-])|[$#%][{(]|\{\w*+[}.\[]|\{\{|<[\w-]++>|://"
)
_SAMPLE_PASSWORD = re.compile(r"(?i:(?:my|the|some)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token))|[A-Z_]+|.")
_NAME_PART = re.compile(r"[A-Z]*+\d*+|\d*+[a-z]*+\d*+|[a-z]*+(?:[A-Z][a-z]{2,}+)++\d*+")
_SYLLABLES = re.compile(r"[A-Z]?[a-z]{3,}")
_DIGITS = re.compile(r"[0-9]+")

_TOKEN_BYTES = (string.ascii_letters + string.digits + "_-+/=").encode()
_SHAPES = bytes.maketrans(_TOKEN_BYTES, b"x" * len(_TOKEN_BYTES))
_NAME_HINTS = (b"pass", b"_pwd", b"secret", b"token", b"auth", b"key")


def mask(text: str) -> str:
    """The text with its credentials masked, line for line, and fit to be stored and sent."""
    text = text.replace("\0", "\u2400")
    try:
        text.encode()
    except UnicodeEncodeError:
        text = _SURROGATE.sub("\ufffd", text)

    # One byte a character, so offsets hold. Regexes see only the lines that these searches point at.
    lower = text.encode("ascii", "replace").lower()
    shapes = lower.translate(_SHAPES)
    rules = (
        (_lines_with(lower, [b"private key"]), _KEY_ON_ONE_LINE, _is_real),
        (_lines_with(shapes, [b"x" * 64]), _KEY_LINE, _is_key_material),
        (_lines_with(shapes, [b"x" * 20]), _TOKEN, _is_token),
        (_lines_with(lower, [b"hooks.slack"]), _WEBHOOK, _is_real),
        (_lines_with(lower, [b"://"]), _URL_PASSWORD, _is_password),
        (_lines_with(lower, [b"bearer ", b"basic ", b"token "]), _AUTHORIZATION, _is_random),
        (_lines_with(lower, _NAME_HINTS), _ASSIGNMENT, _is_random),
    )
    changed: dict[tuple[int, int], str] = {}
    for spans, pattern, accept in rules:
        for span in spans:
            line = changed.get(span) or text[span[0] : span[1]]
            if pattern.search(line):
                changed[span] = _replace(pattern, accept, line)
    if not changed and MASK not in text:
        return text

    pieces: list[str] = []
    position = 0
    for (start, end), line in sorted(changed.items()):
        pieces += text[position:start], line
        position = end
    return _replace(_KEY_LAST_LINE, bool, "".join(pieces) + text[position:])


def mask_json(value: Any) -> Any:
    """The same value, with each string in it masked."""
    if isinstance(value, dict):
        return {mask(key): mask_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [mask_json(item) for item in value]
    return mask(value) if isinstance(value, str) else value


def _lines_with(haystack: bytes, hints: Iterable[bytes]) -> set[tuple[int, int]]:
    """The start and end of each line that holds a hint."""
    spans = set()
    for hint in hints:
        end = 0
        while (found := haystack.find(hint, end)) >= 0:
            end = haystack.find(b"\n", found)
            if end < 0:
                end = len(haystack)
            spans.add((haystack.rfind(b"\n", 0, found) + 1, end))
    return spans


def _replace(pattern: re.Pattern[str], accept: Callable[[str], bool], text: str) -> str:
    def masked(match: re.Match[str]) -> str:
        if not accept(match["value"]):
            return match[0]
        return text[match.start() : match.start("value")] + MASK + text[match.end("value") : match.end()]

    return pattern.sub(masked, text)


def _is_real(value: str) -> bool:
    return not _PLACEHOLDER.search(value)


def _is_token(value: str) -> bool:
    return _is_real(value) and len(set(value)) > 8


def _is_password(value: str) -> bool:
    return _is_real(value) and not _EXPRESSION.search(value) and not _SAMPLE_PASSWORD.fullmatch(value)


def _is_key_material(value: str) -> bool:
    """Mixed case rules out checksums, and few syllables rule out long names and paths."""
    mixed_case = value not in (value.lower(), value.upper())
    return mixed_case and sum(map(len, _SYLLABLES.findall(value))) < 0.65 * len(value)


def _is_random(value: str) -> bool:
    if not value.isascii() or not _is_password(value) or len(set(value)) < 6:
        return False
    parts = re.split(r"[_./:-]", value)
    if all(len(part) < 16 and _NAME_PART.fullmatch(part) for part in parts):
        return False
    numbers = len(_DIGITS.findall(value))
    if numbers >= 3:
        return any(map(str.isalpha, value))
    return (numbers > 0 or len(value) >= 20) and _is_key_material(value)
