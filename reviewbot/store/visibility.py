"""Limits a query to the projects that someone may see."""

from sqlalchemy import ColumnElement, false, or_, true

from reviewbot.core.change_ref import ForgeProject
from reviewbot.store.schema import Job, Spend

# None is all of them.
Visible = frozenset[ForgeProject] | None


def only(table: type[Job | Spend], visible: Visible) -> ColumnElement[bool]:
    if visible is None:
        return true()
    by_forge: dict[str, list[int]] = {}
    for project in sorted(visible):
        by_forge.setdefault(project.forge, []).append(project.id)
    return or_(
        false(), *((table.forge == forge) & table.project_id.in_(ids) for forge, ids in by_forge.items())
    )
