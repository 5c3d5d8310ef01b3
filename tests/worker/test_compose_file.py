import os
import shutil
import subprocess

import pytest
import yaml

from reviewbot.core.models.providers import BUILT_IN
from reviewbot.settings import Settings
from tests.support.compose import FILE, SERVICES

REQUIRED = ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "FLOWER_PASSWORD")


@pytest.fixture(scope="module")
def compose():
    for command in (["docker", "compose"], ["docker-compose"]):
        if (
            shutil.which(command[0])
            and not subprocess.run([*command, "version"], capture_output=True).returncode
        ):
            return command
    pytest.skip("Not installed: docker-compose. `.ci/run` installs what the fleet tests need.")


def config(compose, folder, names):
    (folder / "env").write_text("".join(f"{name}=dummy\n" for name in names))
    command = [*compose, "--file", FILE, "--env-file", folder / "env", "config"]
    environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_compose_accepts_the_file_and_passes_optional_settings_on(compose, tmp_path):
    ran = config(compose, tmp_path, [*REQUIRED, "REVIEWBOT_WEBHOOK_SECRET"])

    assert ran.returncode == 0, ran.stderr
    services = yaml.safe_load(ran.stdout)["services"]
    assert set(services) == {"postgres", "redis", "migrate", "web", "worker", "flower"}
    assert services["web"]["environment"]["REVIEWBOT_WEBHOOK_SECRET"] == "dummy"


@pytest.mark.parametrize(
    "forge",
    [
        ["GITLAB_URL", "GITLAB_TOKEN"],
        ["GITHUB_URL", "GITHUB_TOKEN"],
        ["GITHUB_APP_ID", "GITHUB_APP_KEY"],
        ["REVIEWBOT_FORGES"],
    ],
)
def test_one_forge_is_enough_and_its_settings_are_passed_on(compose, tmp_path, forge):
    services = yaml.safe_load(config(compose, tmp_path, [*REQUIRED, *forge]).stdout)["services"]

    assert {services[service]["environment"][name] for service in ("web", "worker") for name in forge} == {
        "dummy"
    }


def test_workers_get_the_model_and_each_providers_variables():
    wanted = {name for variables in BUILT_IN.values() for name in (variables.url, variables.key) if name}

    assert {"REVIEWBOT_MODEL", "REVIEWBOT_PROVIDERS", *wanted} <= set(SERVICES["worker"]["environment"])


def test_workers_get_each_providers_headers():
    assert {variables.headers for variables in BUILT_IN.values()} - {None} <= set(
        SERVICES["worker"]["environment"]
    )


def test_certificates_a_proxy_and_the_operators_file_reach_the_service_and_the_workers(compose, tmp_path):
    names = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "HTTPS_PROXY", "NO_PROXY", "REVIEWBOT_CONFIG"]
    services = yaml.safe_load(config(compose, tmp_path, [*REQUIRED, *names]).stdout)["services"]

    for service in (services["web"], services["worker"]):
        assert {service["environment"][name] for name in names} == {"dummy"}
        assert str(FILE.parent / "files") in str(service["volumes"])


def test_the_service_gets_the_dashboards_settings():
    fields = {"dashboard_login", "public_url", "metrics_token", "sign_in", "session_secret", "operators"}

    assert fields <= set(Settings.model_fields)
    assert {f"REVIEWBOT_{name.upper()}" for name in fields} <= set(SERVICES["web"]["environment"])


@pytest.mark.parametrize("name", REQUIRED)
def test_no_password_has_a_default(compose, tmp_path, name):
    ran = config(compose, tmp_path, set(REQUIRED) - {name})

    assert ran.returncode != 0
    assert name in ran.stderr


@pytest.mark.parametrize("name", ["web", "worker"])
def test_a_stop_waits_longer_than_the_drain(name):
    grace = int(SERVICES[name]["stop_grace_period"].removesuffix("s"))
    assert grace > int(SERVICES[name]["environment"]["REVIEWBOT_DRAIN_SECONDS"])
