"""The docs name every setting, command and option, and none that does not exist."""

import json
import re
import tomllib

import pytest
import yaml
from typer.main import get_command

from reviewbot.cli.main import app, run
from reviewbot.core.config.policy import Rollout, Rule
from reviewbot.core.config.review_config import ExtraReviewer, ReviewConfig
from reviewbot.core.models.catalogue import Model
from reviewbot.core.models.providers import BUILT_IN, ProviderConfig
from reviewbot.forge.github.app.permissions import EXTRAS, LEAST
from reviewbot.forge_settings import ForgeEntry
from reviewbot.settings import Settings
from tests.support.world import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = get_command(app).commands
CONFIGURATION = (ROOT / "docs/configuration.md").read_text()
MODELS = (ROOT / "docs/models.md").read_text()
VARIABLE = r"\b(?:(?:REVIEWBOT|ANTHROPIC|GITLAB|GITHUB)_[A-Z_]+|CI_JOB_TOKEN)"


def variable(name):
    alias = Settings.model_fields[name].validation_alias
    return getattr(alias, "choices", [alias])[0] or f"REVIEWBOT_{name.upper()}"


VARIABLES = {variable(name): field for name, field in Settings.model_fields.items()}
# The providers read these for themselves.
PROVIDER_VARIABLE = r"\b(?:ANTHROPIC|AWS|AZURE|CLOUD_ML|OPENAI)_[A-Z_]+"
PROVIDER_SOURCES = [ROOT / "reviewbot/core/models/providers.py", *(ROOT / "reviewbot/llm").rglob("*.py")]
PROVIDER_VARIABLES = {
    name for path in PROVIDER_SOURCES for name in re.findall(PROVIDER_VARIABLE, path.read_text())
}


def test_every_variable_is_documented():
    assert set(re.findall(rf"\| `({VARIABLE})` \|", CONFIGURATION)) == set(VARIABLES)


def test_the_documented_defaults_are_the_real_ones():
    for name, field in VARIABLES.items():
        if isinstance(field.default, str | int | float) and field.default != "":
            assert f"`{name}` | `{str(field.default).lower()}` |" in CONFIGURATION


def test_every_key_is_documented():
    keys = {*ReviewConfig.model_fields, *ExtraReviewer.model_fields}
    assert set(re.findall(r"(?m)^\| `([a-z_]+)` \|", CONFIGURATION)) == keys


def models_section(heading):
    return re.split(r"\n#+ ", MODELS.partition(f"# {heading}\n")[2])[0]


@pytest.mark.parametrize(
    ("heading", "entry"), [("Your own providers", ProviderConfig), ("Names and prices", Model)]
)
def test_every_field_of_a_provider_and_a_model_is_documented(heading, entry):
    assert set(re.findall(r"(?m)^\| `([a-z_]+)` \|", models_section(heading))) == set(entry.model_fields)


def test_the_models_page_has_every_built_in_providers_variables_and_no_others():
    built_in = {name for variables in BUILT_IN.values() for name in variables if name}
    assert built_in <= set(re.findall(PROVIDER_VARIABLE, MODELS)) <= PROVIDER_VARIABLES


def test_the_models_pages_examples_are_valid():
    tables = dict(re.findall(r"export (\w+)='(.*)'", MODELS))
    settings = Settings(
        REVIEWBOT_PROVIDERS=json.loads(tables["REVIEWBOT_PROVIDERS"]),
        models=json.loads(tables["REVIEWBOT_MODELS"]),
    )
    named = re.findall(r"REVIEWBOT_MODEL=(\S+)", MODELS)
    assert {settings.catalogue[name].provider for name in named} == {*BUILT_IN, "local"} - {"anthropic"}
    assert all(settings.catalogue[name].price for name in [*named, "azure/reviews"])
    rollout = Rollout.model_validate(tomllib.loads(re.search(r"(?s)```toml\n(.*?)```", MODELS)[1]))
    assert list(rollout.projects[0].providers) == ["bedrock"]


def test_the_example_configuration_is_valid():
    example = re.search(r"(?s)```toml\n(.*?)```", CONFIGURATION)[1]
    assert not ReviewConfig.model_validate(tomllib.loads(example)).reviewer("documentation").enabled


def test_the_operators_file_is_documented_and_its_example_is_valid():
    text = section("operating.md", "Roll-out")
    first_cells = " ".join(re.findall(r"(?m)^\| (`[^|]+)", text))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(Rule.model_fields)
    assert Rollout.model_validate(tomllib.loads(re.search(r"(?s)```toml\n(.*?)```", text)[1])).projects


def section(page, heading):
    return (ROOT / "docs" / page).read_text().partition(f"## {heading}\n")[2].partition("\n## ")[0]


def test_every_key_of_a_forge_is_documented_and_the_example_is_valid():
    text = section("operating.md", "Several forges")
    first_cells = " ".join(re.findall(r"(?m)^\| (`[^|]+)", text.partition("| Key |")[2]))
    keys = {re.sub(r"_(variable|file)$", "", key) for key in ForgeEntry.model_fields}
    assert set(re.findall(r"`(\w+)`", first_cells)) == keys
    example = json.loads(re.search(r"REVIEWBOT_FORGES='(.*)'", text)[1])
    assert Settings(REVIEWBOT_FORGES=example).forges["corp"].app_id == "12"


def test_the_apps_permissions_are_documented_with_the_option_that_gives_each():
    grants = {"Always": LEAST} | {f"`--allow {extra}`": grant for extra, grant in EXTRAS.items()}
    assert set(re.findall(r"(?m)^\| `(\w+): (\w+)` \| (.+?) \|", section("github.md", "An App"))) == {
        (name, level, given) for given, grant in grants.items() for name, level in grant.permissions.items()
    }


def test_the_actions_inputs_and_outputs_are_documented():
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    text = section("github.md", "The Action")
    assert set(re.findall(r"(?m)^\| `([\w-]+)` \|", text)) == set(action["inputs"])
    assert all(f"`{output}`" in text for output in action["outputs"])


def leaves(commands, prefix=""):
    for name, command in commands.items():
        if hasattr(command, "commands"):
            yield from leaves(command.commands, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def test_every_command_and_option_is_documented():
    _, *parts = re.split(r"(?m)^## `reviewbot ([a-z -]+)`$", (ROOT / "docs/commands.md").read_text())
    documented = {
        name: set(re.findall(r"(?m)^\| `(--[a-z-]+)", text))
        for name, text in zip(parts[::2], parts[1::2], strict=True)
    }
    assert documented == {
        name: {option for parameter in command.params for option in parameter.opts if option[:2] == "--"}
        for name, command in leaves(COMMANDS)
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_only_what_exists(page):
    text = page.read_text()
    # The user names these, so they are no settings.
    fixed = re.sub(r"\bREVIEWBOT_JUDGE_(?:<NAME>|[A-Z0-9_]+)_(?:URL|KEY)\b", "", text)
    # What follows "__" is a key inside the setting.
    assert {name.partition("__")[0] for name in re.findall(VARIABLE, fixed)} <= {
        *VARIABLES,
        *PROVIDER_VARIABLES,
    }
    assert set(re.findall(r"(?m)(?:^|`)reviewbot ([a-z]+)", text)) <= set(COMMANDS)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", page.read_text()))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_link_leads_to_one_place(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchors(target).count(anchor) == 1, f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text().partition("## Pages")[2]
    assert {ROOT / path for path in re.findall(r"\((docs/\w+\.md)\)", table)} == set(ROOT.glob("docs/*.md"))


def test_the_architecture_page_names_only_files_that_exist():
    named = re.findall(r"`([a-z_]+/[a-z_/]*(?:\.py)?)`", (ROOT / "docs/architecture.md").read_text())
    places = (ROOT, ROOT / "reviewbot", ROOT / "reviewbot/web/dashboard")
    assert len(named) > 80
    assert [name for name in named if not any((place / name).exists() for place in places)] == []


def test_help_lists_each_command_without_cutting_its_summary(capsys):
    for group in ([], *([name] for name, command in COMMANDS.items() if hasattr(command, "commands"))):
        run([*group, "--help"])
        listed = capsys.readouterr().out.partition("Commands:")[2]
        assert listed and "..." not in listed
