"""Alembic's entry point. `reviewbot.store.database` hands it an open, locked transaction."""

from alembic import context

from reviewbot.store.schema import Base

context.configure(
    connection=context.config.attributes["connection"], target_metadata=Base.metadata, render_as_batch=True
)
with context.begin_transaction():
    context.run_migrations()
