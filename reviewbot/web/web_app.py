"""Puts the routers together."""

from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler

from reviewbot.core.errors import TransientError
from reviewbot.forge.deliveries import WebhookReader
from reviewbot.jobs.services import Services
from reviewbot.web.dashboard.pages import add_dashboard
from reviewbot.web.monitoring import monitoring_router
from reviewbot.web.outage import outage
from reviewbot.web.webhook import webhook_router
from reviewbot.worker.process import Service


def build_web_app(services: Services, service: Service, readers: Mapping[str, WebhookReader]) -> FastAPI:
    app = FastAPI(openapi_url=None, exception_handlers={TransientError: _unavailable})
    app.include_router(webhook_router(services, readers, service.wake))
    app.include_router(monitoring_router(services, service.healthy))
    shared = services.settings.dashboard_login
    if shared or services.settings.sign_in:
        login = shared.get_secret_value() if shared else None
        add_dashboard(app, services.db, login, services=services, naming=services.naming)
    return app


async def _unavailable(request: Request, error: Exception) -> Response:
    return await http_exception_handler(request, outage(request, error))
