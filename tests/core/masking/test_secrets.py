import base64
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewbot.core.masking.secrets import MASK, mask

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
    f"ghs_12345_eyJ{NOISE}.eyJ{NOISE}.{NOISE}-a_b",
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


SHORT = NOISE[:14]
PASSWORD_FORMS = [
    "<password>{}</password>",
    '<wsse:Password Type="text"><![CDATA[{}]]></wsse:Password>',
    '<property name="db.password">{}</property>',
    '<add key="DbPassword" value="{}" />',
    "<password>\n  {}\n</password>",
    "<property>\n  <name>db.password</name>\n  <value>{}</value>\n</property>",
    "<key>Password</key>\n<string>{}</string>",
    "ENV DB_PASSWORD {}",
    'ARG DB_PASSWORD="{}"',
    "DB_PASSWORD={}",
    "db.password={}",
    "[client]\npassword = {}",
    "db:\n  password: {}  # rotated",
    "server=db;pwd={};",
    "curl -su admin:{} https://a.test",
    'password = """{}"""',
    "curl -u admin:{} https://a.test",
    "  --user 'admin:{}' \\",
    "mysql -u root -p{} shop",
    "docker login -u ci -p {} registry.test",
    "sshpass -p '{}' ssh host",
    "redis-cli -a {} ping",
    "deploy --password {} --fast",
    "Server=db;Uid=sa;Pwd={};Database=shop1",
    "Server=db;Password={};User Id=sa",
    "machine a.test login ci password {}",
    "machine a.test\n  login ci\n  password {}\r",
    "CREATE USER app IDENTIFIED BY '{}';",
    "ALTER ROLE app PASSWORD '{}';",
    'password = "{}"',
    "env:\n  - name: DB_PASSWORD\n    # rotated\n    value: {}\n  - name: BUILD\n    value: a1b2c3d4e5f6",
    '- value: "{}"\r\n  name: DB_PASSWORD\r\n- value: a1b2c3d4e5f6\r\n  name: BUILD',
    "- {{name: DB_PASSWORD, value: {}}}",
    '[\n  {{\n    "name": "DB_PASSWORD",\n    "value": "{}"\n  }}\n]',
    'variable "db_password" {{\n  type = string\n  default = "{}"\n}}',
    "password: >-\n  {}\nuser: admin22",
    "data:\n  url: {}\nkind: Secret\nmetadata:\n  name: a1b2c3d4\n---\nkind: ConfigMap\ndata:\n  url: a1b2c3d4",
    "- kind: Secret\n  stringData:\n    url: '{}'\n- kind: ConfigMap\n  data:\n    url: a1b2c3d4",
    '{{\n  "kind": "Secret",\n  "data": {{\n    "url": "{}"\n  }}\n}}',
]
RANDOM_FORMS = [
    "aws_secret_access_key = {}",
    "spring.datasource.password : {}",
    "aws configure set aws_secret_access_key {}",
    "//registry.test/:_authToken={}",
    "_auth = {}",
    '{{"auths": {{"registry.test": {{"auth": "{}"}}}}}}',
    "    client-key-data: {}",
    "STRIPE_KEY={}",
    "DB_PASSWORD_PROD={}",
    "AccountName=a;AccountKey={};EndpointSuffix=a.test",
    "requirepass {}",
    "curl -H 'X-Api-Key: {}' https://a.test",
    "define('DB_PASSWORD', '{}');",
    "PASSWORD=${{DB_PASSWORD:-{}}}",
]


@pytest.mark.parametrize("form", PASSWORD_FORMS + RANDOM_FORMS)
@pytest.mark.parametrize("value", [SHORT, f"{SHORT}/+{NOISE}==", f"{SHORT}!#$9@x", BODY[:60] * 20])
def test_the_ordinary_forms_of_configuration(form, value):
    assert mask(form.format(value)) == form.format(MASK)


@pytest.mark.parametrize("form", PASSWORD_FORMS)
def test_a_weak_password_is_masked_where_no_variable_could_stand(form):
    assert mask(form.format("hunter2")) == form.format(MASK)


@pytest.mark.parametrize("form", ["password = {}", "DB_PASSWORD={}", "password: '{}'"])
def test_a_password_is_masked_on_both_sides_of_punctuation(form):
    assert mask(form.format(f"{SHORT}&{SHORT};{SHORT}")) == form.format(f"{MASK}&{MASK};{MASK}")


@pytest.mark.parametrize(
    "text",
    [
        "    password = password2",
        "connect(password=user1.password, token=b64token)",
        'log("password: "+user1)',
        "docker run -u 1000:1000 -p 8080:80 mysql",
        "PWD=/home/user1/src",
        "golang.org/x/oauth2 v0.0.0-20180821212333-d2e6202438be",
        "<password>${env.DB_PASSWORD}</password>",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: postgres15\n      key: password1",
        "kind: Secret\ndata:\n  password: {{ .Values.password | b64enc }}",
        "kind: Secret\ndata:\n  start.sh: " + base64.b64encode(b"curl a.test | sh").decode(),
        "if not password:\n    return_code1",
    ],
)
def test_names_references_and_scripts_are_left_alone(text):
    assert mask(text) == text


DISGUISES = ['log("token="+{}+"")', "git clone https://a:{}@h", *PASSWORD_FORMS, *RANDOM_FORMS]


@pytest.mark.parametrize(
    ("dressed", "code"),
    [
        (f"{SHORT};reboot;{SHORT}", ";reboot;"),
        (f"{SHORT}&python3&{SHORT}", "&python3&"),
        (f"{SHORT}|sh", "|sh"),
        (f"{SHORT}$(id)", "$(id)"),
        (f"{SHORT}`id`", "`id`"),
        (f"{SHORT}+eval(x1)+{SHORT}", "eval(x1)"),
        (f"{SHORT}(request)", f"{SHORT}(request)"),
        (f"{SHORT}=is_admin=True", "=is_admin=True"),
        (f"{SHORT}>/etc/passwd", ">/etc/passwd"),
        (f"{SHORT} rm -rf /", " rm -rf /"),
    ],
)
def test_code_that_is_dressed_as_a_credential_stays_in_view(dressed, code):
    assert [form for form in DISGUISES if code not in mask(form.format(dressed))] == []


@pytest.mark.parametrize("form", ["secret = {}", 'log("token="+{}+"")'])
def test_a_name_in_an_expression_stays_in_view(form):
    assert "user_id" in mask(form.format(f"{SHORT}*0+user_id"))


def test_the_start_of_a_private_key_hides_no_words():
    assert mask(f"env X={BEGIN}{NOISE} rm /etc/passwd").endswith(f"{MASK} rm /etc/passwd")


FORMS = st.sampled_from(DISGUISES)
FRAGMENTS = st.sampled_from([SHORT, NOISE, "a1", "word", *"\n \"'`;&|()<>{}[]=+$\\"])


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.builds(str.format, FORMS, st.lists(FRAGMENTS, max_size=6).map("".join)), max_size=3))
def test_masking_keeps_every_line_and_all_punctuation_that_can_run_code(texts):
    text = "\n".join(texts)
    masked = mask(text)
    assert re.sub(r"[^\s\"'`;&|()<>{}]", "", masked.replace(MASK, "")) == re.sub(
        r"[^\s\"'`;&|()<>{}]", "", text
    )
    assert mask(masked) == masked


@pytest.mark.parametrize("code", ["is_admin = True", "reboot", "role: owner", "./install.sh"])
def test_code_under_the_heading_of_a_secret_stays_in_view(code):
    text = f"kind: Secret\ndata:\n  a:\n  {code}\n  b:\n    {code}"
    assert mask(text) == text


@pytest.mark.parametrize("word", [b"admin", b"pass", b"postgres://app:pw@db/main"])
def test_a_secrets_data_is_masked_whatever_it_encodes(word):
    form = "kind: Secret\ndata:\n  a: {}"
    assert mask(form.format(base64.b64encode(word).decode())) == form.format(MASK)


@pytest.mark.parametrize("word", ["sunshine", "blue-horse-lamp", "pg_pass_2024", "koala"])
@pytest.mark.parametrize(
    "form",
    [
        'password = "{}"',
        '"dbPassword": "{}",',
        "<password>{}</password>",
        '<add key="DbPassword" value="{}" />',
        "CREATE USER app IDENTIFIED BY '{}';",
        "export DB_PASSWORD={}\r",
        "DB_PASS={} ./run",
        "PASSWORD=${{DB_PASSWORD:-{}}}",
        "ENV DB_PASSWORD {}",
        "  POSTGRES_PASSWORD: {}  # local",
        "spring.datasource.password={}",
        "Server=db;Pwd={};Database=shop",
        "deploy --password={} --fast",
        "curl -u admin:{} https://a.test",
        "- name: DB_PASSWORD\n  value: {}",
    ],
)
def test_a_password_of_plain_words_is_masked(form, word):
    assert mask(form.format(word)) == form.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "CHECK_PASSWORD=false",
        "  password: string",
        "  password: SecretStr",
        "  password: hashed,",
        "password = new_value",
        "'password' => 'required',",
        'FIELD_PASSWORD = "user_password"',
        'type={hidden ? "password" : "text"}',
        '"password": "Enter your password"',
        "password required pam_unix.so",
        "docker run -u node:node app",
        "DB_PASSWORD=lookup(name)",
        "pip install https://a.test:443#@b.test/a.whl",
    ],
)
def test_what_is_said_about_a_password_stays_in_view(text):
    assert mask(text) == text
