"""What all the tables share."""

from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar

from sqlalchemy import (
    JSON,
    ColumnElement,
    Dialect,
    Double,
    MetaData,
    Text,
    TypeDecorator,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from reviewbot.core.change_ref import GITLAB, ChangeRef
from reviewbot.core.job_kinds import Kind
from reviewbot.core.job_states import EndReason, JobState, Origin, RunState, Stage

# The provider of every call before there was a second.
FIRST_PROVIDER = "anthropic"


class _EnumText(TypeDecorator[StrEnum]):
    """An enum's value as plain text, so that a new member needs no migration."""

    impl = Text
    cache_ok = True

    def __init__(self, enum: type[StrEnum]) -> None:
        super().__init__()
        self.enum = enum

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> StrEnum | None:
        return None if value is None else self.enum(value)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        float: Double,
        dict[str, Any]: JSON(none_as_null=True),
        **{enum: _EnumText(enum) for enum in (EndReason, JobState, Kind, Origin, RunState, Stage)},
    }


class OfChange:
    """A row that belongs to one change."""

    forge: Mapped[str] = mapped_column(server_default=GITLAB)
    project: Mapped[str]
    if TYPE_CHECKING:
        # Each table declares its own, since only a job may have none.
        number: Mapped[Any]

    @property
    def ref(self) -> ChangeRef:
        return ChangeRef(self.forge, self.project, self.number)

    @property
    def project_ref(self) -> ChangeRef:
        return ChangeRef(self.forge, self.project, None)

    @classmethod
    def is_for(cls, ref: ChangeRef) -> ColumnElement[bool]:
        return (cls.forge == ref.forge) & (cls.project == ref.project) & (cls.number == ref.number)


def same_change(one: type[OfChange], other: type[OfChange]) -> ColumnElement[bool]:
    return (one.forge == other.forge) & (one.project == other.project) & (one.number == other.number)
