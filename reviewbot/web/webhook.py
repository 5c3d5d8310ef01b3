"""`POST /webhook`: authenticate, store, answer. Neither the forge nor the broker is asked anything."""

from collections.abc import Callable, Mapping

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from reviewbot.core.limits import DELIVERY_CHARS, WEBHOOK_BYTES
from reviewbot.forge.deliveries import MalformedDelivery, WebhookReader
from reviewbot.jobs.services import Services
from reviewbot.store import events

_NOT_AUTHENTIC = (
    "The secret token or signature is missing, wrong or stale. Check the webhook's settings and the clock."
)
_TOO_LARGE = f"The body is over the limit of {WEBHOOK_BYTES:,} bytes."


def webhook_router(services: Services, reader: WebhookReader, wake: Callable[[], None]) -> APIRouter:
    router = APIRouter()

    @router.post("/webhook")
    async def receive(request: Request) -> JSONResponse:
        body = await _authentic_body(request, reader)
        delivery = reader.delivery_id(request.headers)
        if delivery and len(delivery) > DELIVERY_CHARS:
            raise HTTPException(400, f"The delivery's id is over the limit of {DELIVERY_CHARS} characters.")
        if not await run_in_threadpool(_store, services, reader, request.headers, body, delivery):
            # A forge may turn off a hook that keeps getting errors.
            return JSONResponse({"status": "ignored"})
        wake()
        return JSONResponse({"status": "accepted"}, 202)

    return router


async def _authentic_body(request: Request, reader: WebhookReader) -> bytes:
    if not reader.may_be_authentic(request.headers):
        raise HTTPException(401, _NOT_AUTHENTIC)
    body = await _limited_body(request)
    if not reader.is_authentic(request.headers, body):
        raise HTTPException(401, _NOT_AUTHENTIC)
    return body


async def _limited_body(request: Request) -> bytes:
    if int(request.headers.get("content-length", 0)) > WEBHOOK_BYTES:
        raise HTTPException(413, _TOO_LARGE)
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > WEBHOOK_BYTES:
                raise HTTPException(413, _TOO_LARGE)
    except ClientDisconnect:
        raise HTTPException(400, "The body was cut short.") from None
    return bytes(body)


def _store(
    services: Services, reader: WebhookReader, headers: Mapping[str, str], body: bytes, delivery: str | None
) -> bool:
    try:
        delivered = reader.read(headers, body)
    except MalformedDelivery as error:
        raise HTTPException(400, str(error)) from None
    wanted = [
        event
        for event in delivered
        # That one is about an account, whose projects may have rules of their own.
        if event.details.kind == "coverage" or services.policy(event.ref.project).mode != "off"
    ]
    for event in wanted:
        events.add(services.db, event.ref, event.details, event.id or delivery)
    return bool(wanted)
