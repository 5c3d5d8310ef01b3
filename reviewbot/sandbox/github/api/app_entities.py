"""Apps, installations, hooks and their deliveries as the REST API shows them."""

from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github.api.entities import timestamp, user
from reviewbot.sandbox.github.apps import App, Installation
from reviewbot.sandbox.github.hooks import Attempt, Hook


def app(record: App) -> Json:
    site = record.site
    return {
        "id": record.id,
        "node_id": f"A_{record.id}",
        "slug": record.slug,
        "name": record.slug,
        "description": None,
        "owner": user(site, record.owner),
        "external_url": site.url,
        "html_url": f"{site.url}/github-apps/{record.slug}",
        "permissions": record.permissions,
        "events": record.events,
        **dict.fromkeys(("created_at", "updated_at"), timestamp(record.created_at)),
    }


def installation(record: Installation) -> Json:
    site = record.app.site
    account = record.account
    owner = f"/organizations/{account.login}" if account.organization else ""
    # Octokit's copy of the description asks for an enterprise's fields as well as a user's.
    as_enterprise = dict.fromkeys(("name", "slug"), account.login) | dict.fromkeys(
        ("created_at", "updated_at")
    )
    return {
        "id": record.id,
        "app_id": record.app.id,
        "app_slug": record.app.slug,
        "account": user(site, account) | as_enterprise,
        "target_id": account.id,
        "target_type": account.type,
        "repository_selection": "all" if record.selected is None else "selected",
        "permissions": record.permissions,
        "events": record.events,
        "access_tokens_url": f"{site.api_url}/app/installations/{record.id}/access_tokens",
        "repositories_url": f"{site.api_url}/installation/repositories",
        "html_url": f"{site.url}{owner}/settings/installations/{record.id}",
        "single_file_name": None,
        "suspended_at": timestamp(record.suspended_at),
        "suspended_by": user(site, site.author) if record.suspended_at else None,
        **dict.fromkeys(("created_at", "updated_at"), timestamp(record.created_at)),
    }


def hook_config(hook: Hook) -> Json:
    secret = {"secret": "********"} if hook.secret else {}
    return {"url": hook.url, "content_type": hook.content_type, "insecure_ssl": "0", **secret}


def attempt(record: Attempt) -> Json:
    payload = record.payload
    return {
        "id": record.id,
        "guid": payload.guid,
        "delivered_at": timestamp(record.delivered_at),
        "redelivery": record.redelivery,
        "duration": 0.01,
        "status": record.status,
        "status_code": record.status_code,
        "event": payload.event,
        "action": payload.get("action"),
        "installation_id": payload.get("installation", {}).get("id"),
        "repository_id": payload.get("repository", {}).get("id"),
    }
