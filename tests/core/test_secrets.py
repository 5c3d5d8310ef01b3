import base64
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewbot.core.secrets import MASK, mask

# Assembled here, so that no scanner takes this file for a leak.
NOISE = "q7Zr2Lk9" + "Xw4Tb8Nc1Vd6Hs3Jf5Gm0PyAe2Ru"
BODY = base64.b64encode(random.Random(1).randbytes(200)).decode()
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
PREFIXES = ["glpat-", "ghp_", "sk-ant-api03-", "sk-proj-", "sk-", "AIza", "xoxb-12-", "sk_live_", "npm_"]
TOKENS = [
    *(prefix + NOISE for prefix in PREFIXES),
    "AKIA" + NOISE[:16].upper(),
    "pypi-Ag" + NOISE * 2,
    f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}",
]


def wrapped(width):
    return [BODY[start : start + width] for start in range(0, len(BODY), width)]


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("line", ["é use('{}')", "-{}", "see {}."])
def test_known_tokens(line, token):
    assert mask(line.format(token)) == line.format(MASK)


@pytest.mark.parametrize(
    "line",
    [
        "postgres://app:{}@db/main",
        "curl -H 'Authorization: Bearer {}'",
        "Authorization: Basic {}",
        'password = "{}"',
        '"apiKey": "{}",',
        'config["SECRET_KEY"] = "{}"',
        'const TOKEN: &str = "{}";',
        'token := "{}"',
        "export AWS_SECRET_ACCESS_KEY={}\r",
        "  client_secret: {}  # production",
        "https://a.test/?private_token={}&page=1",
        "https://hooks.slack.com/services/T01/B02/{}",
    ],
)
def test_values_known_by_their_place(line):
    assert mask(line.format(NOISE)) == line.format(MASK)


@pytest.mark.parametrize(
    "line",
    [
        "password = read_password(prompt)",
        "login(token=oauth2AccessToken)",
        "  secret: Uint8ArrayConstructor",
        "TOKEN=${CI_JOB_TOKEN}",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        'api_key = "your-api-key-here"',
        'secret = "AES_256_GCM_KEY_V2"',
        'url = f"https://user:{password}@host"',
        "https://oauth2:$TOKEN@host:8080/a@b",
        "Authorization: Bearer <token>",
        "glpat-" + "x" * 20,
        'commit = "18f7828977b74bf6e5153594a098ef90e773b3b7"',
        random.Random(2).randbytes(32).hex(),
        f'"integrity": "sha384-{BODY[:64]}"',
        "ThisIsAVeryLongIdentifierThatHappensToHaveSixtyFourCharactersToo",
        f'if line == "{BEGIN}":',
    ],
)
def test_code_is_left_alone(line):
    assert mask(line) == line


@pytest.mark.parametrize("width", [64, 70])
@pytest.mark.parametrize("line", ["{}", "-{}", "    {}\r", '  "{}\\n" +'])
def test_private_keys(line, width):
    body = wrapped(width)
    key = "\n".join(map(line.format, [BEGIN, *body, END]))
    assert mask(key) == "\n".join(map(line.format, [BEGIN, *[MASK] * len(body), END]))
    assert mask(line.format(body[1])) == line.format(MASK)


def test_a_private_key_on_one_line():
    assert mask("\\n".join([BEGIN, *wrapped(64), END])) == f"{BEGIN}\\n{MASK}\\n{END}"


def test_the_result_can_be_stored():
    assert mask("a\0b\udc80") == "a\u2400b\ufffd"


PIECES = [*TOKENS, NOISE, BODY[:64], BEGIN, MASK, *"\n\n \"'=:@-+\r\0", "\\n", "token", "Bearer ", "a://b:"]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_masking_is_idempotent_and_line_by_line(text):
    masked = mask(text)
    assert mask(masked) == masked
    assert masked.split("\n") == [mask(line) for line in text.split("\n")]
