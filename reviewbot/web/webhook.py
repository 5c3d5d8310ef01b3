"""`POST /webhook`: authenticate, store, answer. Neither the forge nor the broker is asked anything."""

from collections.abc import Callable, Mapping

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from reviewbot.core.inbox_events import ChangeEvent
from reviewbot.core.limits import DELIVERY_CHARS, WEBHOOK_BYTES
from reviewbot.forge.deliveries import DeliveredEvent, MalformedDelivery, WebhookReader
from reviewbot.jobs.services import Services
from reviewbot.store import events, feedback

_NOT_AUTHENTIC = (
    "The secret token or signature is missing, wrong or stale. Check the webhook's settings and the clock."
)
_UNCLEAR = "Several forges have this secret. Give each its own, or send the event to /webhook/NAME."
_TOO_LARGE = f"The body is over the limit of {WEBHOOK_BYTES:,} bytes."


def webhook_router(
    services: Services, readers: Mapping[str, WebhookReader], wake: Callable[[], None]
) -> APIRouter:
    router = APIRouter()

    async def receive(request: Request, among: Mapping[str, WebhookReader]) -> JSONResponse:
        headers = request.headers
        possible = {name: reader for name, reader in among.items() if reader.may_be_authentic(headers)}
        if not possible:
            raise HTTPException(401, _NOT_AUTHENTIC)
        body = await _limited_body(request)
        reader = await run_in_threadpool(_sending_forge, possible, headers, body)
        delivery = reader.delivery_id(headers)
        if delivery and len(delivery) > DELIVERY_CHARS:
            raise HTTPException(400, f"The delivery's id is over the limit of {DELIVERY_CHARS} characters.")
        if not await run_in_threadpool(_store, services, reader, headers, body, delivery):
            # A forge may turn off a hook that keeps getting errors.
            return JSONResponse({"status": "ignored"})
        wake()
        return JSONResponse({"status": "accepted"}, 202)

    @router.post("/webhook")
    async def from_any_forge(request: Request) -> JSONResponse:
        return await receive(request, readers)

    @router.post("/webhook/{forge}")
    async def from_one_forge(request: Request, forge: str) -> JSONResponse:
        # An unknown name reads as a wrong secret, so that a stranger learns no names.
        return await receive(request, {name: reader for name, reader in readers.items() if name == forge})

    return router


def _sending_forge(
    possible: Mapping[str, WebhookReader], headers: Mapping[str, str], body: bytes
) -> WebhookReader:
    """The secret decides, and nothing that the delivery says of itself."""
    authentic = [reader for reader in possible.values() if reader.is_authentic(headers, body)]
    if not authentic:
        raise HTTPException(401, _NOT_AUTHENTIC)
    if len(authentic) > 1:
        raise HTTPException(400, _UNCLEAR)
    return authentic[0]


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
    wanted = [event for event in delivered if _is_wanted(services, event)]
    for event in wanted:
        events.add(services.db, event.ref, event.details, event.id or delivery)
    return bool(wanted)


def _is_wanted(services: Services, event: DeliveredEvent) -> bool:
    # That one is about an account, whose projects may have rules of their own.
    if event.details.kind == "coverage" or services.policy(event.ref).mode != "off":
        return True
    # An approval from before the project was turned off must not outlive its head.
    return isinstance(event.details, ChangeEvent) and feedback.was_approved(services.db, event.ref)
