"""Signs people in to the dashboard through a forge's stand-in."""

import requests
from fastapi.testclient import TestClient

from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.web.web_app import build_web_app
from reviewbot.worker.process import Service

PUBLIC = "https://reviews.example.com"


def allow_sign_in(world, address=PUBLIC):
    oauth, kind = world.forge.oauth, world.forge.kind
    oauth.callback = f"{address}/dashboard/sign-in/{kind}/callback"
    world.set(
        REVIEWBOT_WEBHOOK_SECRET="secret",
        REVIEWBOT_PUBLIC_URL=address,
        REVIEWBOT_SESSION_SECRET="0123456789abcdef" * 2,
        **{
            f"REVIEWBOT_SIGN_IN__{kind.upper()}__CLIENT_ID": oauth.client_id,
            f"REVIEWBOT_SIGN_IN__{kind.upper()}__CLIENT_SECRET": oauth.client_secret,
        },
    )


def add_operator(world, user):
    world.set(REVIEWBOT_OPERATORS=f'["{world.forge.kind}:{world.forge.add_user(user).id}"]')


def new_app():
    services = Services(load_settings())
    return build_web_app(services, Service(lambda: None, lambda: True), services.webhook_readers())


def visitor():
    """A client of a new app, in this process."""
    return TestClient(new_app(), base_url=PUBLIC, follow_redirects=False)


def consent(world, client, user, target=""):
    """The address that the forge sends the user back to."""
    world.forge.oauth.visitor = user
    started = client.get(f"/dashboard/sign-in/{world.forge.kind}", params={"next": target})
    return requests.get(started.headers["location"], allow_redirects=False, timeout=30).headers["location"]


def signed_in(world, user):
    """A client with the session of this user of the forge. `allow_sign_in` comes first."""
    client = visitor()
    answer = client.get(consent(world, client, user))
    assert answer.status_code == 303, answer.text
    return client
