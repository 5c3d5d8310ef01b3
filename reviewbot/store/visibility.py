"""Limits a query to the projects that someone may see."""

from sqlalchemy import ColumnElement, false, or_, true

from reviewbot.store.schema import Event, Job, Pause, Spend

# Each project with its forge. None is all of them.
Visible = frozenset[tuple[str, str]] | None


def only(table: type[Job | Spend | Event | Pause], visible: Visible) -> ColumnElement[bool]:
    if visible is None:
        return true()
    by_forge: dict[str, list[str]] = {}
    for forge, project in sorted(visible):
        by_forge.setdefault(forge, []).append(project)
    return or_(
        false(), *((table.forge == forge) & table.project.in_(names) for forge, names in by_forge.items())
    )
