import pytest

from reviewbot.core import limits
from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.config.toml import parse_toml
from reviewbot.core.errors import SetupError
from reviewbot.core.files.globs import Globs
from reviewbot.core.reviewers import REVIEWERS, ROLES
from reviewbot.core.roles import COORDINATOR, FIRST_CHECK, ROUTER
from reviewbot.settings import load_settings


def parse(text):
    return parse_toml(".reviewbot.toml", text if isinstance(text, bytes) else text.encode(), ReviewConfig)


def test_every_reviewer_and_the_coordinator_can_be_configured():
    assert set(ROLES) == {*REVIEWERS, ROUTER, FIRST_CHECK, COORDINATOR}


def test_a_file_saved_on_windows_reads_the_same():
    text = 'exclude = ["docs/"]\ninstructions = """\nOne.\nTwo.\n"""\n'
    assert parse("\ufeff" + text.replace("\n", "\r\n")) == parse(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n[reviewers.securty]\nenabled = false", "line 2: .*no such reviewer. Did you mean `security`\\?$"),
        ("[reviewers.code-quality]", "Did you mean `code_quality`"),
        ("reviewers.zzz.effort = 'low'", "Choose from: generalist"),
        ("[reviewers.security]\nefort = 'low'", "line 2: unknown key .*Did you mean `effort`"),
        ("[reviewers.security]\neffort = 'huge'", "line 2: .*'low'"),
        ("exlude = []", "Did you mean `exclude`"),
        ("exclude = 'docs/'", "`exclude`: .*list"),
        ("exclude = ['!']", "not a valid pattern"),
        ("base_url = 'http://127.0.0.1:9'", "unknown key `base_url`"),
        ("job_budget_usd = 0", "greater than 0"),
        ("# Ours\rexclude = []\r", "LF or CRLF"),
        ("job_budget_usd = inf", "finite"),
        ("model = claude", "not valid TOML.*`model = claude`"),
        pytest.param("max_suggestions = " + "9" * 5000, "too long", id="digits"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="nesting"),
        pytest.param("#" * (limits.CONFIG_BYTES + 1), "over the limit", id="size"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(SetupError, match=message):
        parse(text)


def test_a_quoted_line_shows_no_part_of_a_credential():
    with pytest.raises(SetupError) as raised:
        parse(f'api_key = "{"q7Zp2Lx9Vb4N" * 9}" oops')
    assert "q7Zp" not in str(raised.value)


def test_a_repository_changes_only_what_it_states():
    operator = parse("max_suggestions = 9\n[reviewers.security]\nmodel = 'big'")
    config = operator.overlaid(parse("[reviewers.security]\neffort = 'low'"))
    security = config.reviewer("security")
    assert (config.max_suggestions, security.model, security.effort) == (9, "big", "low")


@pytest.mark.parametrize(("asked", "granted"), [(1, 1), (50, 5)])
def test_a_repository_can_only_lower_the_budget(asked, granted):
    assert parse(f"job_budget_usd = {asked}").within(ReviewConfig()).job_budget_usd == granted


def test_a_repository_cannot_undo_the_operators_sensitive_paths():
    config = parse("sensitive = ['tax/', '!billing/pay.py']").within(parse("sensitive = ['billing/']"))
    assert all(map(Globs(config.sensitive), ["billing/pay.py", "tax/rate.py"]))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("REVIEWBOT_REVIEWERS__SECURTY__EFFORT", "low", "^REVIEWBOT_REVIEWERS__SECURTY: .*`security`\\?$"),
        ("REVIEWBOT_NEVER_SEND", "a,b", "REVIEWBOT_NEVER_SEND must be JSON"),
        ("REVIEWBOT_THREADS", "0", "REVIEWBOT_THREADS: "),
        ("REVIEWBOT_APPROVE", "maybe", "REVIEWBOT_APPROVE: "),
        ("REVIEWBOT_JOB_BUDGET_USD", "inf", "REVIEWBOT_JOB_BUDGET_USD: .*finite"),
        ("REVIEWBOT_RUN_SECONDS", "inf", "REVIEWBOT_RUN_SECONDS: .*finite"),
        ("GITLAB_URL", "localhost", "GITLAB_URL: .*https://"),
        ("GITLAB_URL", "http://:hunter2@localhost", "GITLAB_URL: .*no password"),
        ("GITLAB_URL", "http://localhost:port", "GITLAB_URL: Port"),
        ("GITLAB_URL", "http://localhost/?private_token=hunter2", "GITLAB_URL: .*own address"),
        ("GITLAB_TOKEN", "hunter2\nmore", "GITLAB_TOKEN: .*paste it again"),
    ],
)
def test_a_bad_variable_is_named_and_no_secret_repeated(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=message) as raised:
        load_settings()
    assert "hunter2" not in str(raised.value)
