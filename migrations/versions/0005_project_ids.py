"""A job keeps the forge's id of its project, since a path can pass to another project."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for table in ("jobs", "spend"):
        op.add_column(table, sa.Column("project_id", sa.BigInteger(), nullable=True))
