"""`AppAdmin` for GitHub."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlencode

from pydantic import SecretStr

from reviewbot.core.change_ref import GITHUB
from reviewbot.core.errors import SetupError
from reviewbot.forge.admin import AppForm, Delivery, Extra, Installation, NewApp, Place
from reviewbot.forge.base import Refused
from reviewbot.forge.github.app.permissions import BUYS, EXTRAS, LEAST, Grant, grant_with, listed
from reviewbot.forge.github.client import GitHub
from reviewbot.forge.github.webhooks import delivery_log
from reviewbot.forge.github.webhooks.registration import config_fault, hook_config
from reviewbot.forge.http import unless_missing
from reviewbot.settings import Settings

_LONGEST_NAME = 34
_DELIVERIES = "/app/hook/deliveries"


class GitHubAppAdmin:
    def __init__(self, github: GitHub, settings: Settings) -> None:
        self._github = github
        self._config = github.config
        self._settings = settings

    @property
    def _app(self) -> dict[str, Any]:
        return self._github.app.description

    @property
    def exists(self) -> bool:
        return self._config.app_id is not None

    def explain_permissions(self, extras: Collection[Extra]) -> list[str]:
        lines = [f"The App will be private, with {listed(grant_with(extras))}.", "Optional permissions:"]
        for extra, grant in EXTRAS.items():
            state = "on " if extra in extras else "off"
            lines.append(f"  {state} --allow {extra} ({listed(grant)}) {BUYS[extra]}.")
        return lines

    def form(
        self, account: str, name: str | None, extras: Collection[Extra], *, hook: str, back: str, state: str
    ) -> AppForm:
        if name and len(name) > _LONGEST_NAME:
            raise SetupError(f"--app-name: GitHub allows at most {_LONGEST_NAME} characters.")
        grant = grant_with(extras)
        manifest = {
            # A name can be taken only once on a server. The operator may change it on GitHub's page.
            "name": name or f"reviewbot-{account}"[:_LONGEST_NAME],
            "description": "Reviews pull requests.",
            "url": hook.removesuffix("/webhook"),
            "hook_attributes": {"url": hook, "active": True},
            "redirect_url": back,
            "public": False,
            "default_permissions": grant.permissions,
            "default_events": grant.events,
        }
        page = self._settings_page(account, personal=self._is_person(account))
        return AppForm(f"{page}/new?{urlencode({'state': state})}", {"manifest": json.dumps(manifest)})

    def claim(self, code: str) -> NewApp:
        try:
            made = self._github.anonymous.post(f"/app-manifests/{quote(code, safe='')}/conversions")
        except Refused as refusal:
            raise SetupError(
                f"GitHub did not hand over the App ({refusal.status}). Its code works once, within an hour. "
                "Delete the App on GitHub if it is there, and run this again."
            ) from None
        key = SecretStr(made["pem"])
        config = replace(self._config, app_id=str(made["id"]), app_key=key)
        github = GitHub(config, self._settings)
        kept = ("slug", "html_url", "owner", "permissions", "events")
        github.app.description = {name: made[name] for name in kept}
        return NewApp(made["slug"], key, GitHubAppAdmin(github, self._settings))

    def settings_to_add(self, key_file: str) -> list[str]:
        config = self._config
        if config.name == GITHUB:
            return [
                f"GITHUB_URL={config.url}",
                f"GITHUB_APP_ID={config.app_id}",
                f"GITHUB_APP_KEY_FILE={key_file}",
            ]
        added = {"app_id": config.app_id, "app_key_file": key_file}
        return [f"in REVIEWBOT_FORGES, add to {json.dumps(config.name)}: {json.dumps(added)}"]

    def describe(self) -> str:
        app = self._app
        return f"@{app['slug']}, App {self._config.app_id} of {_login(app['owner'])}. GitHub accepts its key."

    def install_url(self) -> str:
        return f"{self._app['html_url']}/installations/new"

    def point_hook(self, url: str) -> str | None:
        before: str | None = self._hook().get("url")
        self._github.app.api.patch("/app/hook/config", **hook_config(self._config, url))
        return before

    def resend_failed_delivery(self) -> bool:
        return delivery_log.resend_latest_if_failed(self._github.app.api, _DELIVERIES)

    def check_permissions(self) -> str:
        held = _grant(self._app)
        # With the permission alone, a merge queue would still wait.
        queues = [Extra.MERGE_QUEUES] if "merge_queues" in held.permissions else []
        if lacking := held.lacking(grant_with(queues)):
            raise SetupError(f"The App lacks {', '.join(lacking)}. Add that at {self._own_page}/permissions")
        absent = [each for grant in EXTRAS.values() for each in held.lacking(Grant(grant.permissions))]
        optional = f" Optional, and not given: {', '.join(absent)}." if absent else ""
        return f"It has the {len(LEAST.permissions)} permissions and {len(LEAST.events)} events it needs.{optional}"

    def check_hook(self) -> str:
        hook = self._hook()
        if fault := config_fault(hook):
            raise SetupError(f"The App's webhook is {fault}. Run `reviewbot connect`.")
        return str(hook["url"])

    def installations(self) -> list[Installation]:
        return [self._installation(each) for each in self._github.app.installations()]

    def installation(self, place: Place) -> Installation | None:
        found = self._github.app.installation(place.path)
        return self._installation(found) if found else None

    def recent_deliveries(self) -> list[Delivery]:
        return delivery_log.recent(self._github.app.api, _DELIVERIES)

    def _hook(self) -> dict[str, Any]:
        hook = unless_missing(lambda: self._github.app.api.get("/app/hook/config"))
        if hook is None:
            raise SetupError(f"The App's webhook is turned off. Tick Active at {self._own_page}")
        return hook

    def _installation(self, found: dict[str, Any]) -> Installation:
        unaccepted = _grant(found).lacking(_grant(self._app))
        return Installation(
            _login(found["account"]), bool(found["suspended_at"]), unaccepted, found["html_url"]
        )

    def _is_person(self, account: str) -> bool:
        """A server in private mode tells a stranger nothing, and most accounts that ask are organisations."""
        try:
            return bool(self._github.anonymous.get(f"/users/{account}")["type"] == "User")
        except Refused:
            return False

    @property
    def _own_page(self) -> str:
        owner = self._app["owner"]
        if "login" in owner:
            page = self._settings_page(owner["login"], personal=owner["type"] == "User")
        else:
            page = f"{self._config.url}/enterprises/{owner['slug']}/settings/apps"
        return f"{page}/{self._app['slug']}"

    def _settings_page(self, account: str, *, personal: bool) -> str:
        return f"{self._config.url}{'' if personal else f'/organizations/{account}'}/settings/apps"


def _grant(holder: dict[str, Any]) -> Grant:
    return Grant(holder["permissions"], holder["events"])


def _login(account: dict[str, Any]) -> str:
    """An enterprise has a slug instead."""
    return str(account.get("login") or account["slug"])
