"""Helm lints and renders the chart, and what it renders reviews a merge request."""

import json
import re
import threading
from pathlib import Path

import certifi
import pytest
import yaml
from sqlalchemy import select

from reviewbot.core.models.providers import BUILT_IN, SECRET_VARIABLES
from reviewbot.settings import Settings
from reviewbot.store.schema import Job
from tests.real_servers.chart import Pod, helm, pod_specs, render
from tests.support.compose import SECRETS, Fleet, deliver
from tests.support.fleet import need
from tests.support.servers import HOST
from tests.support.service import wait_until
from tests.support.world import ROOT, finding, numbered_lines, submit

EXAMPLE = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/kubernetes.md").read_text())[1])
ROLE = {"eks.amazonaws.com/role-arn": "arn:aws:iam::1:role/reviewbot"}
FULL = EXAMPLE | {
    "flower": {"enabled": True, "secrets": ["flower"]},
    "certificates": {"configMap": "authorities"},
    "serviceAccount": {"annotations": ROLE},
    "imagePullSecrets": ["registry"],
    "volumes": [{"name": "standards", "emptyDir": {}}],
    "volumeMounts": [{"name": "standards", "mountPath": "/srv/standards"}],
    "worker": {"secrets": ["model"], "nodeSelector": {"pool": "a"}, "podLabels": {"team": "b"}},
}


def variables(spec):
    return {each["name"]: each.get("value") for each in spec["containers"][0]["env"]}


@pytest.mark.parametrize("values", [EXAMPLE, FULL])
def test_the_chart_is_clean(tmp_path, values):
    done = helm(tmp_path, values, "lint", "--strict")
    assert done.returncode == 0, done.stdout


def test_every_pod_fits_the_image_and_can_write_only_to_its_mounts(tmp_path):
    image = (ROOT / "docker/Dockerfile").read_text()
    writable = {"/tmp", *re.findall(r"(?:WORKDIR |REVIEWBOT_CACHE_DIR=)(\S+)", image)}
    specs = pod_specs(render(tmp_path, FULL))

    assert set(specs) == {"web", "worker", "flower", "migration"}
    for spec in specs.values():
        (container,) = spec["containers"]
        assert f"USER {spec['securityContext']['runAsUser']}\n" in image
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert writable <= {
            each["mountPath"] for each in container["volumeMounts"] if not each.get("readOnly")
        }
        assert spec["enableServiceLinks"] is spec["automountServiceAccountToken"] is False


def test_only_workers_get_the_clouds_role_and_the_models_key(tmp_path):
    objects = render(tmp_path, FULL)
    specs = pod_specs(objects)

    assert objects["ServiceAccount", specs["worker"]["serviceAccountName"]]["metadata"]["annotations"] == ROLE
    assert [name for name, spec in specs.items() if "serviceAccountName" in spec] == ["worker"]
    assert [name for name, spec in specs.items() if "'model'" in str(spec)] == ["worker"]


@pytest.mark.parametrize(("drain", "grace"), [(0, 30), ("900", 930), (1.5, 32), (2_000_000, 2_000_030)])
def test_the_grace_period_follows_the_drain(tmp_path, drain, grace):
    specs = pod_specs(render(tmp_path, EXAMPLE | {"worker": {"env": {"REVIEWBOT_DRAIN_SECONDS": drain}}}))

    assert variables(specs["worker"])["REVIEWBOT_DRAIN_SECONDS"] == str(drain)
    assert [specs[name]["terminationGracePeriodSeconds"] for name in ("worker", "web")] == [grace, 330]


def test_values_become_the_text_that_the_settings_read(tmp_path):
    providers = {"corp": {"kind": "anthropic", "base_url": "https://a.example", "key_variable": "CORP"}}
    env = {
        "REVIEWBOT_PROVIDERS": providers,
        "REVIEWBOT_GATE": False,
        "REVIEWBOT_CACHE_BYTES": 10**10,
        "A": "$(B)",
    }
    given = variables(pod_specs(render(tmp_path, EXAMPLE | {"env": env}))["web"])

    assert json.loads(given["REVIEWBOT_PROVIDERS"]) == providers
    assert [given[name] for name in list(env)[1:]] == ["false", "10000000000", "$$(B)"]


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"image": ""}, "image"),
        ({"connectionSecret": ""}, "connectionSecret"),
        ({"worker": {"replica": 3}}, "replica"),
        ({"flower": {"enabled": True}}, "REVIEWBOT_FLOWER_LOGIN"),
        ({"config": {"text": "a", "configMap": "b"}}, "not both"),
        ({"env": {"REVIEWBOT_DRAIN_SECONDS": "5m"}}, "number of seconds"),
        ({"env": {"REVIEWBOT_FORGES": {"corp": {"token": "dummy"}}}}, "holds a secret"),
    ],
)
def test_a_mistake_is_refused(tmp_path, values, named):
    done = helm(tmp_path, EXAMPLE | values, "template")
    assert (done.returncode, named in done.stderr) == (1, True)


def test_no_secret_can_be_given_as_a_value(tmp_path):
    names = {
        field.validation_alias or f"REVIEWBOT_{name.upper()}"
        for name, field in Settings.model_fields.items()
        if "SecretStr" in str(field.annotation)
    }
    assert "GITLAB_TOKEN" in names
    for name in {*names, *SECRET_VARIABLES, *(each.key for each in BUILT_IN.values())}:
        assert f"{name} is a secret" in helm(tmp_path, EXAMPLE | {"env": {name: "dummy"}}, "template").stderr


@pytest.fixture
def empty_fleet(postgres, world, tmp_path):
    need("redis-server", "redis-cli")
    fleet = Fleet(world, postgres.new_database(), tmp_path)
    world.set(REVIEWBOT_DATABASE_URL=fleet.database)
    yield fleet
    fleet.down()


def test_the_pods_migrate_review_and_drain(world, empty_fleet, tmp_path):
    fleet = empty_fleet
    fleet.up("redis")
    rules = '[[projects]]\nmatch = "*"\nnever_send = ["private.py"]\n'
    env = {"GITLAB_URL": world.gitlab.url, "ANTHROPIC_BASE_URL": world.api.url}
    objects = render(tmp_path, FULL | {"env": env, "config": {"text": rules}})
    specs = pod_specs(objects)
    sources = {
        "connections": {
            "REVIEWBOT_DATABASE_URL": fleet.database,
            "REVIEWBOT_BROKER_URL": f"redis://:{SECRETS['REDIS_PASSWORD']}@{HOST}:{fleet.redis_port}/0",
        },
        "forge": {"GITLAB_TOKEN": world.gitlab.token},
        "web": {"REVIEWBOT_WEBHOOK_SECRET": SECRETS["REVIEWBOT_WEBHOOK_SECRET"]},
        "model": {"ANTHROPIC_API_KEY": world.api.key},
        "flower": {"REVIEWBOT_FLOWER_LOGIN": "admin:dummy-flower"},
        "authorities": {"ca.crt": Path(certifi.where()).read_text()},
    }

    # The hook runs while nothing else of the chart exists.
    hooks = objects["Job", "reviewbot-migration"]["metadata"]["annotations"]["helm.sh/hook"]
    assert hooks == "pre-install,pre-upgrade"
    migration = Pod(fleet, tmp_path / "migration", specs.pop("migration"), sources)
    migration.start()
    assert migration.process.wait(60) == 0, migration.log

    sources["reviewbot-config"] = objects["ConfigMap", "reviewbot-config"]["data"]
    pods = {name: Pod(fleet, tmp_path / name, spec, sources) for name, spec in specs.items()}
    assert not any(pod.healthy() for pod in pods.values())
    for pod in pods.values():
        pod.start()
    for pod in pods.values():
        wait_until(pod.healthy, 90)

    asked, go_on = threading.Event(), threading.Event()

    def held(request):
        asked.set()
        go_on.wait(60)
        return submit(finding("app.py", 3, "value_3 = 3", "critical", "Three is wrong"))

    world.script.answers["code_quality"] = held
    mr = world.merge_request({"app.py": numbered_lines(20), "private.py": "kept_back = 1\n"})
    deliver(pods["web"], mr)
    assert asked.wait(60)
    worker = pods["worker"]
    worker.process.terminate()
    wait_until(lambda: "Draining, for 300 s" in worker.log)
    go_on.set()

    assert worker.process.wait(60) == 0
    with world.db.read() as session:
        assert session.scalars(select(Job.state)).all() == ["done"]
    assert len(mr.threads) == 1
    sent = "".join(call.request.text for call in world.api.calls)
    assert ("value_3" in sent, "kept_back" in sent) == (True, False)
