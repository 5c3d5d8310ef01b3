"""The web app on a real socket, with nothing behind it to handle its events."""

from contextlib import contextmanager

import requests

from reviewbot.cli.daemon import listen
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.web.web_app import build_web_app
from reviewbot.web.web_server import serving
from reviewbot.worker.process import Service

SECRET = "a-webhook-secret"


class Web:
    def __init__(self, services, port):
        self.services, self.port = services, port

    def get(self, path, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return requests.get(f"http://127.0.0.1:{self.port}{path}", headers=headers, timeout=30)

    def post(self, headers=None, **body):
        headers = {"X-Gitlab-Token": SECRET} if headers is None else headers
        return requests.post(f"http://127.0.0.1:{self.port}/webhook", headers=headers, timeout=30, **body)

    def break_database(self):
        db = self.services.db
        db.engine.dispose()
        self.services.settings.data_dir.rename(self.services.settings.data_dir.with_name("gone"))


@contextmanager
def web_app(healthy=True):
    services = Services(load_settings())
    app = build_web_app(services, Service(lambda: None, lambda: healthy), services.webhook_readers())
    with listen("127.0.0.1", 0) as listener, serving(app, listener):
        yield Web(services, listener.getsockname()[1])
