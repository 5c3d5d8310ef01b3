"""`GET /healthz` and `GET /metrics`."""

import hmac
from collections.abc import Callable

from fastapi import APIRouter, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest

from reviewbot.jobs.services import Services
from reviewbot.store.health import check_writable
from reviewbot.store.scheduling import workers
from reviewbot.web.prometheus import Metrics, MoneyMetrics


def monitoring_router(services: Services, healthy: Callable[[], bool]) -> APIRouter:
    router = APIRouter()
    metrics = Metrics(services)
    money = MoneyMetrics(services)

    @router.get("/healthz")
    def health() -> dict[str, str | int]:
        """Events can be stored with no broker and no worker, so neither makes this process unhealthy."""
        if not healthy():
            raise HTTPException(503, "This process's worker has stopped.")
        check_writable(services.db)
        return {"status": "ok", "workers": len(workers.alive(services.db))}

    @router.get("/metrics")
    def scrape(request: Request) -> Response:
        token = services.settings.metrics_token
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        registry = CollectorRegistry()
        registry.register(metrics)
        if token and scheme.lower() == "bearer":
            if not hmac.compare_digest(given.encode(), token.get_secret_value().encode()):
                raise HTTPException(401, "That is not the metrics token.", {"WWW-Authenticate": "Bearer"})
            registry.register(money)
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return router
