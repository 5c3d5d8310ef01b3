"""Puts the routers together."""

import logging
from collections.abc import Mapping

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from reviewbot.core.errors import TransientError
from reviewbot.forge.deliveries import WebhookReader
from reviewbot.jobs.services import Services
from reviewbot.web.dashboard.pages import add_dashboard
from reviewbot.web.monitoring import monitoring_router
from reviewbot.web.webhook import webhook_router
from reviewbot.worker.process import Service

log = logging.getLogger(__name__)


def build_web_app(services: Services, service: Service, readers: Mapping[str, WebhookReader]) -> FastAPI:
    app = FastAPI(openapi_url=None, exception_handlers={TransientError: _unavailable})
    app.include_router(webhook_router(services, readers, service.wake))
    app.include_router(monitoring_router(services, service.healthy))
    shared = services.settings.dashboard_login
    if shared or services.settings.sign_in:
        login = shared.get_secret_value() if shared else None
        add_dashboard(app, services.db, login, services=services, naming=services.naming)
    return app


async def _unavailable(request: Request, error: Exception) -> JSONResponse:
    # The cause names the database's host, so only the log gets it.
    log.warning("%s was refused. %s", request.url.path, error)
    return JSONResponse({"detail": "The database cannot be used. The service's log says why."}, 503)
