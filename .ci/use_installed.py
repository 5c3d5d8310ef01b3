"""Uses the reviewbot that is installed beside this Python, from an empty folder. See check-wheel."""

import json
import os
import pkgutil
import subprocess
import sys
from importlib import import_module
from importlib.metadata import distributions
from pathlib import Path

import requests

import reviewbot
from reviewbot.cli.daemon import listen
from reviewbot.jobs.services import Services
from reviewbot.resources import root
from reviewbot.sandbox.credentials import NO_CREDENTIAL_SEARCH
from reviewbot.sandbox.gitlab import GitLabServer
from reviewbot.sandbox.messages import MessagesServer, Reply
from reviewbot.sandbox.providers import STAND_INS
from reviewbot.settings import load_settings
from reviewbot.web.web_app import build_web_app
from reviewbot.web.web_server import serving
from reviewbot.worker.process import Service

CHECKOUT = Path(__file__).resolve().parent.parent
PACKAGE = Path(reviewbot.__file__).parent
EXECUTABLE = Path(sys.executable).with_name("reviewbot")
NO_SERVER = "http://127.0.0.1:9"
LOGIN = ("ann", "a-password")
BUG = {
    "path": "app.py",
    "line": 1,
    "quote": "total = price / count",
    "severity": "warning",
    "title": "Divides by zero",
    "explanation": "An empty cart has no items.",
}


def model(request):
    if "submit_risks" in request.tools:
        return Reply(tool_calls=[("submit_risks", {"risks": []})])
    if "submit_rulings" in request.tools:
        return Reply(tool_calls=[("submit_rulings", {"rulings": [{"finding": 1, "ruling": "keep"}]})])
    return Reply(
        tool_calls=[("submit_findings", {"findings": [BUG], "fixed": [], "summary": "Adds a total."})]
    )


def command(*arguments, env=None):
    return subprocess.check_output([EXECUTABLE, *arguments], text=True, env=env, timeout=300)


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix() for path in found}


def check_contents():
    assert root().is_relative_to(sys.prefix), f"reviewbot was loaded from {root()}"
    for source, installed in (
        ("prompts", root() / "prompts"),
        ("migrations", root() / "migrations"),
        ("reviewbot/web", PACKAGE / "web"),
    ):
        missing = files_in(CHECKOUT / source) - files_in(installed)
        assert not missing, f"the installation lacks these of {source}: {sorted(missing)}"
    # Commands import lazily, so running a few would not show every missing dependency.
    for module in pkgutil.walk_packages(reviewbot.__path__, "reviewbot."):
        if not module.name.endswith("__main__"):
            import_module(module.name)


def check_missing_extras(url):
    installed = {distribution.name for distribution in distributions()}
    libraries = {"boto3", "google-auth", "azure-identity"}
    assert not installed & libraries, "a cloud's library was installed without its extra"
    clouds = {
        "ANTHROPIC_BEDROCK_BASE_URL": NO_SERVER,
        "AWS_ACCESS_KEY_ID": "dummy-id",
        "AWS_SECRET_ACCESS_KEY": "dummy-key",
        "AWS_REGION": "us-east-1",
        "ANTHROPIC_VERTEX_BASE_URL": NO_SERVER,
        "ANTHROPIC_VERTEX_PROJECT_ID": "dummy-project",
        "CLOUD_ML_REGION": "global",
        "AZURE_OPENAI_ENDPOINT": NO_SERVER,
    }
    for name, library, extra in (
        ("bedrock/global.anthropic.claude-sonnet-5-5", "boto3", "[bedrock]"),
        ("vertex/claude-sonnet-5-5", "google", "[vertex]"),
        ("azure/gpt-6.2-sol", "Entra", "azure-identity"),
    ):
        environment = {**os.environ, **clouds, "REVIEWBOT_MODEL": name}
        ran = subprocess.run(
            [EXECUTABLE, "review", url], env=environment, capture_output=True, text=True, timeout=300
        )
        assert ran.returncode and "Traceback" not in ran.stderr, ran
        assert all(words in ran.stderr for words in (library, "pip install", extra)), ran


def check_clouds(url):
    import_module("azure.identity")
    for kind in ("bedrock", "vertex", "azure"):
        with STAND_INS[kind](model) as cloud:
            environment = {**os.environ, **cloud.environment, "REVIEWBOT_MODEL": cloud.model_name}
            result = json.loads(command("review", url, "--no-post", "--format", "json", env=environment))
            assert result["verdict"] == "approved_with_comments" and cloud.calls, result


def check_review(extras):
    with MessagesServer(model) as api, GitLabServer(Path.cwd() / "gitlab") as gitlab:
        os.environ.update(
            ANTHROPIC_BASE_URL=api.url,
            ANTHROPIC_API_KEY=api.key,
            GITLAB_URL=gitlab.url,
            GITLAB_TOKEN=gitlab.token,
        )
        project = gitlab.add_project("acme/shop", {"README.md": "A shop.\n"})
        project.commit("feature", {"app.py": f"{BUG['quote']}\n"})
        request = project.open_merge_request("feature", title="Add a total")
        (check_clouds if extras else check_missing_extras)(request.url)
        result = json.loads(command("review", request.url, "--format", "json"))
        assert result["verdict"] == "approved_with_comments", result
        assert BUG["title"] in request.threads[0].notes[0].body


def check_dashboard():
    os.environ.update(REVIEWBOT_WEBHOOK_SECRET="a-secret", REVIEWBOT_DASHBOARD_LOGIN=":".join(LOGIN))
    services = Services(load_settings())
    app = build_web_app(services, Service(lambda: None, lambda: True), services.webhook_readers())
    static = [f"static/{name}" for name in files_in(CHECKOUT / "reviewbot/web/static")]
    with listen("127.0.0.1", 0) as listener, serving(app, listener):
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/dashboard"
        for path in ("", "jobs", "jobs/1", "experiments", *static):
            requests.get(f"{address}/{path}", auth=LOGIN, timeout=60).raise_for_status()


if __name__ == "__main__":
    os.environ.update(NO_CREDENTIAL_SEARCH, ANTHROPIC_BASE_URL=NO_SERVER, ANTHROPIC_API_KEY="dummy-key")
    check_contents()
    assert "$" in command("demo"), "the demo did not say what its review cost"
    check_review(extras=sys.argv[1] == "extras")
    check_dashboard()
    print(f"reviewbot {reviewbot.__version__} works as installed, on Python {sys.version.split()[0]}.")
