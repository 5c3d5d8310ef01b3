"""A server's Apps and hooks: what people do with them, and which of them hear an event."""

from __future__ import annotations

import json
import re
import secrets
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlencode

from reviewbot.sandbox.forge.state import Json, locked
from reviewbot.sandbox.github import webhooks
from reviewbot.sandbox.github.api import app_entities, entities
from reviewbot.sandbox.github.apps import ALL_PERMISSIONS, EVENTS, App, Installation
from reviewbot.sandbox.github.hooks import Courier, Hook
from reviewbot.sandbox.github.site import Event, Site, User
from reviewbot.sandbox.github.webhooks import Payload

if TYPE_CHECKING:
    from reviewbot.sandbox.github.project import Project

MANIFEST_FIELDS = {
    *("name", "description", "url", "hook_attributes", "redirect_url", "public"),
    *("default_permissions", "default_events"),
}
LONGEST_NAME = 34


class Integrations:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.apps: list[App] = []
        # Those of repositories and organizations.
        self.hooks: list[Hook] = []
        # Who may manage an organization's hooks.
        self.organization_owners: set[tuple[str, User]] = set()
        # The Apps that wait to be claimed, by their codes.
        self.codes: dict[str, tuple[App, datetime]] = {}
        self.courier = Courier(site)
        site.on_event.append(self._on_event)

    @locked
    def add_app(
        self,
        name: str,
        owner: str,
        permissions: Mapping[str, str] = ALL_PERMISSIONS,
        events: list[str] | None = None,
    ) -> App:
        """By default it hears every event that its permissions allow. It becomes the site's bot."""
        possible = [event for event, permission in EVENTS.items() if permission in permissions]
        if unknown := {*permissions} - {*ALL_PERMISSIONS, "statuses"} or {*(events or ())} - {*possible}:
            raise ValueError(f"Not a permission, or an event that the permissions allow: {sorted(unknown)}")
        site = self.site
        self.apps.append(App(site, name, site.account(owner), dict(permissions), events or possible))
        site.bot = self.apps[-1].user
        return self.apps[-1]

    @locked
    def confirm_manifest(self, action: str, form: Mapping[str, str]) -> str:
        """What `author` does on the page that the form is posted to. Returns where the browser goes next."""
        page = re.fullmatch(
            rf"{re.escape(self.site.url)}(?:/organizations/([^/]+))?/settings/apps/new\?(.*)", action
        )
        manifest = json.loads(form["manifest"])
        if not page or (page[1] and not self.site.account(page[1]).organization):
            raise ValueError(f"There is no page at {action}.")
        if set(manifest) - MANIFEST_FIELDS or not manifest.get("url") or len(manifest["name"]) > LONGEST_NAME:
            raise ValueError("Invalid GitHub App configuration.")
        slug = re.sub(r"[^a-z0-9]+", "-", manifest["name"].lower()).strip("-")
        owner = page[1] or self.site.author.login
        app = self.add_app(slug, owner, manifest["default_permissions"], manifest["default_events"])
        app.public = manifest.get("public", False)
        app.hook.url = manifest["hook_attributes"]["url"]
        app.hook.active = manifest["hook_attributes"].get("active", True)
        app.hook.secret = secrets.token_hex(20)
        self.ping(app.hook)
        code = secrets.token_hex(20)
        self.codes[code] = (app, self.site.now())
        return (
            f"{manifest['redirect_url']}?{urlencode({'code': code, 'state': parse_qs(page[2])['state'][0]})}"
        )

    @locked
    def install(self, app: App, account: str, only: list[Project] | None = None) -> Installation:
        owner = self.site.account(account)
        if not (app.public or owner is app.owner):
            raise ValueError("A private App can be installed only on the account that owns it.")
        installation = app.add_installation(owner, only)
        self._tell(installation, "installation", {"action": "created"})
        return installation

    @locked
    def uninstall(self, installation: Installation) -> None:
        installation.app.everywhere = False
        installation.app.installations.remove(installation)
        installation.revoke_tokens()
        self._tell(installation, "installation", {"action": "deleted"})

    @locked
    def suspend(self, installation: Installation, suspended: bool = True) -> None:
        installation.suspended_at = self.site.now() if suspended else None
        installation.revoke_tokens()
        self._tell(installation, "installation", {"action": "suspend" if suspended else "unsuspend"})

    @locked
    def accept_permissions(self, installation: Installation) -> None:
        installation.permissions = dict(installation.app.permissions)
        installation.events = list(installation.app.events)
        self._tell(installation, "installation", {"action": "new_permissions_accepted"})

    @locked
    def add_repository(self, installation: Installation, project: Project) -> None:
        assert installation.selected is not None
        installation.selected.append(project)
        shown = entities.repository(project)
        body = {
            "action": "added",
            "repository_selection": "selected",
            "repositories_added": [
                {key: shown[key] for key in ("id", "node_id", "name", "full_name", "private")}
            ],
            "repositories_removed": [],
            "requester": None,
        }
        self._tell(installation, "installation_repositories", body)

    def ping(self, hook: Hook) -> None:
        if hook.active:
            self.courier.send(hook, Payload("ping", {"zen": "Keep it simple.", "hook_id": hook.id}))

    def announce(self, project: Project, event: str, build: Callable[[], Payload]) -> None:
        """The payload is built only for a hook that wants it, since that runs git."""
        for hook in self.hooks:
            if hook.owner in (project, project.owner) and hook.wants(event):
                self.courier.send(hook, build())
        for app in self.apps:
            installation = app.covering(project) if app.hook.active else None
            if installation is not None and event in installation.events and not installation.suspended_at:
                payload = build()
                payload["installation"] = {"id": installation.id, "node_id": f"I_{installation.id}"}
                self.courier.send(app.hook, payload)

    def _on_event(self, event: Event) -> None:
        self.announce(event.mr.project, event.name, lambda: webhooks.of_event(event))
        if self.site.on_hook and event.subject:
            self.site.on_hook(webhooks.of_event(event))

    def _tell(self, installation: Installation, event: str, body: Json) -> None:
        """Every App hears of its own installations."""
        if installation.app.hook.active:
            sender = entities.user(self.site, self.site.author)
            body = body | {"installation": app_entities.installation(installation), "sender": sender}
            self.courier.send(installation.app.hook, Payload(event, body))
