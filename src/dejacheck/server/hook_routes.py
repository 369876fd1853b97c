"""The address that WhatsApp's servers call."""

import json

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from dejacheck.desk.bots.arrivals import Arrivals
from dejacheck.desk.bots.whatsapp import WhatsApp
from dejacheck.server.errors import refusal
from dejacheck.server.log import log
from dejacheck.server.service import Served, Service

router = APIRouter(prefix="/hooks/whatsapp", include_in_schema=False)


def _bot(service: Service) -> WhatsApp:
    if not service.bots.whatsapp:
        raise HTTPException(404, "WhatsApp is not set up on this server")
    return service.bots.whatsapp


@router.get("")
def subscribe(service: Served, request: Request) -> PlainTextResponse:
    asked = request.query_params
    is_ours = _bot(service).is_own_token(asked.get("hub.verify_token", ""))
    if asked.get("hub.mode") != "subscribe" or not is_ours:
        raise refusal(403, "hub.verify_token", "it is not this server's")
    return PlainTextResponse(asked.get("hub.challenge", ""))


@router.post("")
async def receive(service: Served, request: Request) -> dict[str, int]:
    """The answer comes once the events are on disk, and before anything is done with them."""
    bot, body = _bot(service), await request.body()
    if not bot.is_signed(body, request.headers.get("x-hub-signature-256", "")):
        raise refusal(401, "X-Hub-Signature-256", "it does not fit the body")

    def queue() -> int:
        try:
            events = list(bot.events_in(json.loads(body)))
        except (ValueError, TypeError, AttributeError):
            log.warning("WhatsApp's webhook got a signed body that is not an event")
            raise refusal(400, "body", "not an event of the WhatsApp Cloud API") from None
        Arrivals(service.inbox).add(bot.channel, events)
        return len(events)

    return {"queued": await run_in_threadpool(queue)}
