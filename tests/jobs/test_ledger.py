import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from reviewbot.core.models.catalogue import Usage
from reviewbot.sandbox.messages import Reply
from reviewbot.store.schema import Base
from tests.support.world import finding, numbered_lines, submit


@pytest.fixture
def job(world):
    world.script.findings = [
        finding("app.py", 7, "value_7 = 7", title="Seven is [bold]wrong"),
        finding("app.py", 9, "not in the file", "suggestion", "Imagined"),
    ]
    search = Reply(tool_calls=[("search_code", {"queries": [{"pattern": "value_7"}]})])
    world.script.wakes("security", "performance")
    world.script.answers["security"] = lambda request: submit() if request.turn else search
    return world.review(world.merge_request({"app.py": numbered_lines(150)})).json["id"]


def test_each_call_has_a_row_that_equals_its_bill(world, job):
    shown = world.cli("show", job, "--format", "json").json

    stored = [
        (row["model"], *(row[name] for name in Usage._fields), round(row["cost_usd"], 9))
        for row in shown["calls"]
    ]
    billed = [
        (
            call.request.model,
            call.usage.input_tokens,
            call.usage.cache_write_5m_tokens,
            call.usage.cache_write_1h_tokens,
            call.usage.cache_read_tokens,
            call.usage.output_tokens,
            round(call.cost, 9),
        )
        for call in world.api.calls
    ]
    assert sorted(stored) == sorted(billed)
    assert sorted(row["effort"] for row in shown["calls"]) == [*["high"] * 4, "low", "low"]
    assert all(row["seconds"] and row["prefix_hash"] and not row["estimated"] for row in shown["calls"])
    assert shown["cost_usd"] == pytest.approx(world.api.bill)


def test_jobs_and_show_print_the_job_and_why_a_finding_was_dropped(world, job):
    world.set(COLUMNS=200)

    listed, shown = world.cli("jobs").out, world.cli("show", job).out

    assert "acme/shop1!1" in listed
    assert f"${world.api.bill:.3f}" in listed
    assert "Seven is [bold]wrong" in shown
    assert "dropped: its quote is not in the code" in shown
    assert [row["id"] for row in world.cli("jobs", "--format", "json").json] == [job]


def test_an_empty_ledger_says_what_to_do(world):
    assert "No jobs" in world.cli("jobs").out
    missing = world.cli("show", 7)
    assert (missing.status, "`reviewbot jobs`" in missing.err) == (2, True)


def test_the_migrations_make_the_tables_that_the_models_declare(world):
    with world.db.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
