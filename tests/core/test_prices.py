"""What each provider's ids cost and can do."""

import subprocess
import sys

import genai_prices
import pytest
from pydantic import ValidationError

from reviewbot.core.cost.job_budget import Allowance, Quote, allow
from reviewbot.core.models.catalogue import KNOWN_MODELS, Catalogue, Model, Price, Usage
from reviewbot.core.models.price_list import listed
from reviewbot.core.models.providers import ProviderConfig

SONNET = "claude-sonnet-5-5"
ARN = "bedrock/arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/a1b2"
SHORT = Usage(1_000, 2_000, 0, 30_000, 4_000)
LONG = Usage(1_000, 2_000, 0, 300_000, 4_000)


def catalogue(models=None, **providers):
    return Catalogue(
        {name: Model.model_validate(entry) for name, entry in (models or {}).items()},
        {name: ProviderConfig.model_validate(entry) for name, entry in providers.items()},
    )


def server(url="http://127.0.0.1:8000/v1", **more):
    return {"kind": "openai-compatible", "base_url": url, **more}


@pytest.mark.parametrize(
    ("given", "stored", "provider", "sent"),
    [
        (SONNET, SONNET, "anthropic", SONNET),
        (f"anthropic/{SONNET}", SONNET, "anthropic", SONNET),
        ("team/claude", "team/claude", "team", "team/claude"),
        ("anthropic/team/claude", "anthropic/team/claude", "anthropic", "team/claude"),
        ("anthropic/bedrock/claude", "anthropic/bedrock/claude", "anthropic", "bedrock/claude"),
        ("local/Qwen/qwen3:14b@q4", "local/Qwen/qwen3:14b@q4", "local", "Qwen/qwen3:14b@q4"),
        (ARN, ARN, "bedrock", ARN.removeprefix("bedrock/")),
    ],
)
def test_a_name_says_who_serves_the_model_and_what_is_sent(given, stored, provider, sent):
    models = catalogue(local=server())

    assert (models.name(given), models[given].provider, models[given].provider_name) == (
        stored,
        provider,
        sent,
    )
    assert models[stored] == models[given]


@pytest.mark.parametrize("name", KNOWN_MODELS)
def test_our_table_agrees_with_the_price_list(name):
    ours = KNOWN_MODELS[name]
    theirs = listed("anthropic", name)

    for usage in (SHORT._replace(write_1h_tokens=500), LONG):
        assert ours.price.split(usage) == pytest.approx(theirs.price.split(usage))
    assert ours.context_tokens == theirs.context_tokens


@pytest.mark.parametrize("usage", [SHORT, LONG])
@pytest.mark.parametrize(
    ("name", "seller"),
    [
        ("claude-fable-5-1", "anthropic"),
        ("openai/gpt-6.2-sol", "openai"),
        ("openai/gpt-6-luna", "openai"),
        ("openai/gpt-4.1-2025-04-14", "openai"),
        ("azure/gpt-6.1-terra", "azure"),
        (f"bedrock/global.anthropic.{SONNET}", "aws"),
        (f"bedrock/eu.anthropic.{SONNET}", "aws"),
        (f"bedrock/anthropic.{SONNET}", "aws"),
        ("bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0", "aws"),
        ("vertex/claude-haiku-4-5@20251001", "google"),
    ],
)
def test_a_call_costs_what_genai_prices_computes(name, seller, usage):
    entry = catalogue()[name]
    counts = genai_prices.Usage(
        input_tokens=usage.prompt_tokens,
        cache_write_tokens=usage.write_5m_tokens,
        cache_read_tokens=usage.read_tokens,
        output_tokens=usage.output_tokens,
    )

    theirs = genai_prices.calc_price(counts, entry.provider_name, provider_id=seller)

    assert entry.price.cost(usage) == pytest.approx(float(theirs.total_price))


@pytest.mark.parametrize(
    ("name", "tokens"),
    [
        ("bedrock/global.anthropic.claude-opus-4-6-v1", 4096),
        ("vertex/claude-opus-4-5@20251101", 4096),
        ("foundry/claude-opus-4-7", 2048),
        ("claude-sonnet-4-6", 1024),
    ],
)
def test_older_claude_models_cache_only_longer_prefixes(name, tokens):
    assert catalogue()[name].cache_min_tokens == tokens


def test_openais_twelve_hour_write_and_input_limit():
    sol = catalogue()["openai/gpt-6.2-sol"]

    assert (sol.price.write_5m, sol.price.write_1h, sol.context_tokens) == (2.5, 5, 922_000)


@pytest.mark.parametrize(
    ("name", "entry", "rate"),
    [
        (f"world/{SONNET}", {}, 2),
        (f"europe/{SONNET}", {}, 2.2),
        ("europe/claude-sonnet-4-5@20250929", {}, 3.3),
        ("europe/claude-opus-4-1@20250805", {}, 15),
        ("bedrock/us.anthropic.claude-opus-4-1-20250805-v1:0", {}, 15),
        ("resident/gpt-6.2-sol", {}, 2.2),
        ("foundry/ours", {"base": SONNET}, 2),
        ("foundry/ours", {"base": SONNET, "regional": True}, 2.2),
        ("azure/ours", {"base": "gpt-6.1-terra"}, 1),
        ("azure/ours", {"base": "openai/gpt-6.1-terra"}, 1),
        (ARN, {"base": f"bedrock/eu.anthropic.{SONNET}"}, 2.2),
        (ARN, {"base": f"bedrock/eu.anthropic.{SONNET}", "regional": True}, 2.2),
        (f"europe/{SONNET}", {"price": {"input": 1.5, "output": 7}}, 1.5),
    ],
)
def test_the_regional_premium_is_added_once_and_never_to_a_stated_price(name, entry, rate):
    models = catalogue(
        {name: entry},
        world={"kind": "vertex", "region": "global"},
        europe={"kind": "vertex", "region": "eu"},
        resident={"kind": "openai", "base_url": "https://eu.api.openai.com/v1"},
    )

    assert models[name].price.input == pytest.approx(rate)


@pytest.mark.parametrize(
    "name",
    [
        ARN,
        "foundry/claude-haiku-4-5-cheap",
        "foundry/reviews",
        "azure/gpt-4o-mini-ours",
        "claude-sonnet-4-5-team",
        "local/gpt-oss-120b",
        "local/gpt-6.2-sol",
        f"local/{SONNET}",
    ],
)
def test_an_id_that_does_not_show_its_model_is_unpriced(name):
    models = catalogue(local=server())

    assert (models[name].price, models.chain(name), models.knows_window(name)) == (None, [name], False)
    assert models.budget_price(name).output == 40


def test_a_hosted_compatible_service_is_known_by_its_address():
    name = "hosted/openai/gpt-oss-120b"

    assert catalogue(hosted=server("https://openrouter.ai/api/v1"))[name].price.input > 0
    assert catalogue(hosted=server("https://openrouter.ai.example.com/v1"))[name].price is None


def test_one_model_or_a_whole_provider_can_be_free():
    models = catalogue(
        {"one/a": {"price": 0}, "all/paid": {"price": 3}, "all/sonnet": {"base": SONNET}},
        one=server(),
        all=server(price=0, context_tokens=64_000),
    )

    assert [models.budget_price(name).cost(LONG) for name in ("one/a", "all/a", "all/sonnet")] == [0, 0, 0]
    assert (models["all/paid"].price.read, models.budget_price("one/b").output) == (3, 40)
    assert (models["all/a"].context_tokens, models.knows_window("all/a")) == (64_000, True)


def test_a_free_call_fits_a_budget_that_other_models_have_spent():
    assert allow(Quote(Price.model_validate(0), 50_000, 0, 8_000), 5, 5.2, 1) == Allowance(8_000, False)


@pytest.mark.parametrize("price", [-1, True, "free", float("inf"), {"input": 1}])
def test_a_price_that_makes_no_sense_is_refused(price):
    with pytest.raises(ValidationError):
        Model(price=price)


@pytest.mark.parametrize(
    ("name", "fallback"),
    [
        (f"anthropic/{SONNET}", "claude-sonnet-5"),
        (f"bedrock/eu.anthropic.{SONNET}", "bedrock/eu.anthropic.claude-sonnet-5"),
        ("bedrock/us.anthropic.claude-haiku-5-5", "bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0"),
        ("bedrock/anthropic.claude-haiku-5-5", "bedrock/anthropic.claude-haiku-4-5"),
        ("europe/claude-haiku-5-5", "europe/claude-haiku-4-5@20251001"),
        (f"foundry/{SONNET}", None),
        ("openai/gpt-6.2-sol", None),
    ],
)
def test_default_fallbacks_stay_with_the_provider_and_its_profile(name, fallback):
    models = catalogue(europe={"kind": "vertex", "region": "eu"})

    assert models[name].fallback == fallback
    assert all(models[each].price for each in models.chain(name))


@pytest.mark.parametrize(
    ("name", "abilities"),
    [
        (f"vertex/{SONNET}", (True, True, True, "max")),
        (f"bedrock/global.anthropic.{SONNET}", (False, True, True, "max")),
        ("bedrock/global.anthropic.claude-opus-5-5", (True, True, True, "max")),
        (ARN, (False, True, True, "max")),
        ("openai/gpt-6.2-sol", (True, True, True, "max")),
        ("azure/gpt-6.2-sol", (False, True, False, "max")),
        ("azure/misspelt", (False, False, False, "high")),
        ("azure/circular", (False, False, False, "high")),
        ("openai/gpt-5", (False, False, False, "high")),
        ("openai/gpt-4.1", (False, False, False, None)),
        ("local/qwen3", (False, False, False, None)),
    ],
)
def test_abilities_depend_on_provider_and_model(name, abilities):
    bases = {ARN: SONNET, "azure/misspelt": "gpt-62-sol", "azure/circular": "azure/circular"}
    entry = catalogue({each: {"base": base} for each, base in bases.items()}, local=server())[name]

    assert (
        entry.per_message_effort,
        entry.cache_breakpoints,
        entry.prewarm,
        entry.effort_for("max"),
    ) == abilities


def test_the_price_list_is_not_loaded_for_a_model_in_our_table():
    program = f"""
import sys
from reviewbot.core.models.catalogue import Catalogue
models = Catalogue({{}})
for name in (*models.chain("{SONNET}"), "anthropic/team/claude", "bedrock/eu.anthropic.{SONNET}"):
    models.budget_price(name)
print("genai_prices" in sys.modules)
"""

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
