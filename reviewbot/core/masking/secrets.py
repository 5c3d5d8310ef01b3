"""Mask values that are plainly credentials.

The rules here judge each line alone, so that a patch, a file and a quote agree. The price is that lines of
other wrapped base64, such as a certificate's, are masked like those of a private key.

Every pattern takes linear time: it is bounded, or cannot fail once it has begun to read a value.
"""

import re
import string
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from reviewbot.core.masking import secret_values as values
from reviewbot.core.masking.secret_blocks import mask_blocks, may_have_blocks
from reviewbot.core.masking.secret_values import CREDENTIAL_NAME, PASSWORD_NAME, PLAIN_PASSWORD_NAME
from reviewbot.core.masking.secret_values import MASK as MASK

_Hide = Callable[[re.Match[str]], str]

_B64 = "[A-Za-z0-9+/]"
_TOKEN = re.compile(
    r"""(?=[AGSdeghlnprswxy])(?:(?<![\w-])|(?<=\\n)|(?<=^-))(?P<value>
      gl(?:pat|dt|rt|rtr|cbt|ptt|ft|imt|agent|oas|soat|ffct|wt)-[\w-]{20,}+(?:\.[\w-]++)*+
    | GR1348941[\w-]{20,}+ | gh[pousr]_[A-Za-z0-9]{30,}+ | github_pat_\w{40,}+ | ghs_\d++_[\w-]++(?:\.[\w-]++){2}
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
# In `https://a.test:443#@b.test` the host is a.test, which a mask would pass off as a user's name.
_PORT = r"(?:(?<=http:)|(?<=https:))//[^\s:/@]*+:\d{0,5}+[#?\\]"
_URL_PASSWORD = re.compile(rf":(?!{_PORT})//[^\s:/@\"'\[]*+:(?P<value>[^\s/@\"'`]++)@(?=[\w\[$<{{])")
_AUTHORIZATION = re.compile(r"\b(?:[Bb]earer|Basic|[Tt]oken) (?P<value>[\w+/.~-]{12,}+=*+)(?![(\[\w])")

_NAME = rf"(?=[acelmprstkACELMPRSTK_])(?P<name>{CREDENTIAL_NAME}(?:_[A-Z]{{1,12}}+)?\d?)"
_ANY_NAME = re.compile(_NAME, re.VERBOSE)
_QUOTE = r"""(?:\\?["'`])"""
# It ends before the next `key=` of a query, a connection string or a call.
_WORD = r"""(?P<value>(?!\[)(?:[^\s"'`\\;&,<]++|[;&,<](?![\w ]{1,30}+=|/))++)"""
_STRING = re.compile(
    rf"""{_NAME}(?:{_QUOTE}\]?)?[ \t]*+(?::[ ]?&?\w{{1,12}}[ ]?=|:=|=>|[:=])[ \t]*+[bru]?{_QUOTE}{{1,3}}+{_WORD}""",
    re.VERBOSE,
)
_UNQUOTED = re.compile(rf"{_NAME}{_QUOTE}?(?:[ \t]*+(?:[:?]?=|:(?!-))[ \t]*+){_WORD}", re.VERBOSE)
_DEFAULT = re.compile(rf"{_NAME}:-{_WORD}", re.VERBOSE)
_ARGUMENT = re.compile(rf"{_NAME}(?:{_QUOTE},[ ]?{_QUOTE}|[ \t]++{_QUOTE}?)(?=[^\s=:]){_WORD}", re.VERBOSE)
_PAIR = re.compile(
    rf"""{_NAME}(?:{_QUOTE}?,?[ \t]*+{_QUOTE}?|</\w{{1,8}}>[ \t]*+<)(?i:(?:parameter)?value|string){_QUOTE}?
    [ \t]*+[:=>][ \t]*+{_QUOTE}?{_WORD}""",
    re.VERBOSE,
)
_ELEMENT = re.compile(
    rf"""{_NAME}["']?(?:[ ][^<>]{{0,200}}+)?>[ \t]*+(?:<!\[CDATA\[)?
    (?P<value>(?!\[)[^\s"'`<>]++)(?=[ \t]*+</|(?<=\]\])>)""",
    re.VERBOSE,
)
# Places where only a password can stand.
_PASSWORD = re.compile(
    rf"""(?:
        (?:--[\w-]{{0,30}}?|\b(?:ENV|ARG)[ ]\w{{0,60}}?){PASSWORD_NAME}[ \t=]++{_QUOTE}?
      | (?:PASS(?:WORD|WD|PHRASE)?|PWD|Password|Pwd|;pwd|;password)=
      | (?:^[ \t]*+|\blogin[ ]\S{{1,100}}+[ ])password[ \t]++
      | (?:PASSWORD|(?i:identified[ ]by))[ ]'
      | (?<!\S)(?:-[sSkfLiv]{{0,5}}u|--(?:proxy-)?user)[ =]?{_QUOTE}?[^\s:"']{{0,100}}+:
      | \b(?:mysql|mariadb|mongo|sshpass|sqlcmd|login[ ]).{{0,200}}?[ ]-[pP][ ]?{_QUOTE}?
      | \bredis-cli.{{0,200}}?[ ]-a[ ]{_QUOTE}?
    ){_WORD}""",
    re.VERBOSE,
)
# A whole line of YAML, or of an ini or properties file. Code would be indented, or end in punctuation.
_SETTING = re.compile(
    rf"""^(?:[ \t-]*+[\w.-]{{0,60}}?{PASSWORD_NAME}:[ ]|[\w.-]{{0,60}}?{PASSWORD_NAME}[ \t]*+=)[ \t]*+
    {_WORD}(?<![,;])(?=[ \t\r]*+(?:\#|$))""",
    re.VERBOSE,
)
_PLAIN_WORD = r"(?P<value>[A-Za-z][\w-]{3,100}+)"
_QUOTED_PASSWORD = re.compile(
    rf"""(?:
        {PLAIN_PASSWORD_NAME}(?:{_QUOTE}\]?)?[ \t]*+(?:,?[ ]?{_QUOTE}?value{_QUOTE}?)?(?::=|=>|[:=])[ \t]*+[bru]?{_QUOTE}
      | (?:PASSWORD|--password|(?i:identified[ ]by))[ ]{_QUOTE}
      | <[\w:.-]{{0,60}}?{PLAIN_PASSWORD_NAME}>
    ){_PLAIN_WORD}(?={_QUOTE}|</)""",
    re.VERBOSE,
)
_BARE_PASSWORD = re.compile(
    rf"""(?:
        (?:PASS(?:WORD|WD|PHRASE)|_PASS|_PWD?|;[ ]?(?i:password|pwd)|-password)=
      | PASSWORD:-
      | \b(?:ENV|ARG)[ ]\w{{0,60}}?{PLAIN_PASSWORD_NAME}[ ]
      | \bcurl[ ].{{0,200}}?(?<!\S)(?:-[sSkfLiv]{{0,5}}u|--user)[ =]?{_QUOTE}?[\w.@-]{{1,100}}+:
      | ^(?:[ \t-]*+[\w.-]{{0,60}}?{PLAIN_PASSWORD_NAME}:[ ]|[\w.-]{{0,60}}?{PLAIN_PASSWORD_NAME}[ \t]*+=)[ \t]*+
        (?=[\w-]++[ \t\r]*+(?:\#|$))
    ){_PLAIN_WORD}(?![^\s;"'}}])""",
    re.VERBOSE,
)
# Spaces may stand for line breaks, but only between what can be lines of a key.
_KEY_ON_ONE_LINE = re.compile(
    rf"PRIVATE KEY(?: BLOCK)?-----(?:\\++[rn]| )*+(?P<value>{_B64}{{20}}"
    rf"(?:(?:(?:\\++[rn])++| (?=[\w+/]{{60}}|[\w+/=]{{1,76}}+ ?-----END))?(?:{_B64}|=|\\/)++)*+)"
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

_TOKEN_BYTES = (string.ascii_letters + string.digits + "_-+/=").encode()
_SHAPES = bytes.maketrans(_TOKEN_BYTES, b"x" * len(_TOKEN_BYTES))
_NAME_HINTS = (b"pass", b"pwd", b"_pw", b"secret", b"token", b"auth", b"key", b"credential")
_COMMAND_HINTS = (b"pass", b"pwd", b"_pw", b"-u", b"curl", b" -p", b"redis-cli", b"identified by")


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
    named = {span for span in _lines_with(lower, _NAME_HINTS) if _ANY_NAME.search(text, *span)}
    commands = _lines_with(lower, _COMMAND_HINTS)
    rules: tuple[tuple[set[tuple[int, int]], re.Pattern[str], _Hide], ...] = (
        (_lines_with(lower, [b"private key"]), _KEY_ON_ONE_LINE, partial(_whole, values.is_real)),
        (_lines_with(shapes, [b"x" * 64]), _KEY_LINE, partial(_whole, values.is_key_material)),
        (_lines_with(shapes, [b"x" * 20]), _TOKEN, partial(_whole, values.is_token)),
        (_lines_with(lower, [b"hooks.slack"]), _WEBHOOK, partial(_whole, values.is_real)),
        (_lines_with(lower, [b"://"]), _URL_PASSWORD, partial(_data, values.is_password)),
        (
            _lines_with(lower, [b"bearer ", b"basic ", b"token "]),
            _AUTHORIZATION,
            partial(_data, values.is_random),
        ),
        (commands, _PASSWORD, partial(_data, values.is_weak_password)),
        (named, _STRING, _named_data),
        (named, _PAIR, _named_data),
        (named, _ELEMENT, _named_data),
        (named, _DEFAULT, _named_data),
        (named, _SETTING, partial(_expression, values.is_weak_password)),
        (named, _UNQUOTED, partial(_expression, values.is_random)),
        (named, _ARGUMENT, partial(_expression, values.is_random)),
        (commands, _QUOTED_PASSWORD, partial(_whole, values.is_quoted_password)),
        (commands, _BARE_PASSWORD, partial(_whole, values.is_bare_password)),
    )
    changed: dict[tuple[int, int], str] = {}
    for spans, pattern, hide in rules:
        for span in spans:
            line = changed.get(span) or text[span[0] : span[1]]
            if pattern.search(line):
                changed[span] = _replace(pattern, hide, line)

    has_blocks = any(may_have_blocks(text[start:end]) for start, end in named)
    pieces: list[str] = []
    position = 0
    for (start, end), line in sorted(changed.items()):
        pieces += text[position:start], line
        position = end
    text = "".join(pieces) + text[position:]
    if MASK in text:
        text = _replace(_KEY_LAST_LINE, lambda _: MASK, text)
    return mask_blocks(text) if has_blocks else text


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


def _replace(pattern: re.Pattern[str], hide: _Hide, text: str) -> str:
    def masked(match: re.Match[str]) -> str:
        return (
            text[match.start() : match.start("value")] + hide(match) + text[match.end("value") : match.end()]
        )

    return pattern.sub(masked, text)


def _whole(accept: values.Accept, match: re.Match[str]) -> str:
    return MASK if accept(match["value"]) else match["value"]


def _data(accept: values.Accept, match: re.Match[str]) -> str:
    return values.masked_value(match["value"], accept)


def _named_data(match: re.Match[str]) -> str:
    return _data(values.accept_for(match["name"]), match)


def _expression(accept: values.Accept, match: re.Match[str]) -> str:
    return values.masked_expression(match["value"], accept)
