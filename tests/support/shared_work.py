"""A plugin that does once for all tests what a running service does once."""

import gc

import pytest
from sqlalchemy import create_engine

from reviewbot.store import database


def pytest_configure():
    gc.set_threshold(50_000, 20, 50)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def compiled_statements():
    """Each test has a new engine, and SQLAlchemy caches its SQL by engine and by dialect."""
    statements, dialects = {}, {}

    def sharing(url, **options):
        if url.drivername != "sqlite":
            return create_engine(url, **options)
        engine = create_engine(url, execution_options={"compiled_cache": statements}, **options)
        engine.dialect = dialects.setdefault(url.drivername, engine.dialect)
        return engine

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "create_engine", sharing)
        yield
