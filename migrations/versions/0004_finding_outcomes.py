"""A finding says why it was dismissed and whether it was fixed by the merge, and is found by its key."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("findings", sa.Column("dismissal_reason", sa.Text(), nullable=False, server_default=""))
    op.add_column("findings", sa.Column("fixed_at_merge", sa.Boolean(), nullable=True))
    op.create_index("ix_findings_key", "findings", ["key"])
