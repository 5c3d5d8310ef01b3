"""A loopback stand-in for the Messages API.

It shares no code with the rest of reviewbot, so its bill is an independent check on the ledger.
"""

from reviewbot.sandbox.messages.faults import (
    Arguments,
    ConnectionCut,
    EndsEarly,
    Fault,
    Hang,
    MaxTokens,
    Prose,
    Refusal,
    Status,
    Stop,
    StreamError,
    UnnamedEvents,
)
from reviewbot.sandbox.messages.messages_server import MessagesServer
from reviewbot.sandbox.messages.models import MODELS, ModelSpec, Prices, Usage
from reviewbot.sandbox.messages.relay import Relay
from reviewbot.sandbox.messages.relay_server import RelayServer
from reviewbot.sandbox.messages.request import Call, Reply, Request
from reviewbot.sandbox.messages.scripting.scripted import ScriptedModel

__all__ = [
    "MODELS",
    "Arguments",
    "Call",
    "ConnectionCut",
    "EndsEarly",
    "Fault",
    "Hang",
    "MaxTokens",
    "MessagesServer",
    "ModelSpec",
    "Prices",
    "Prose",
    "Refusal",
    "Relay",
    "RelayServer",
    "Reply",
    "Request",
    "ScriptedModel",
    "Status",
    "Stop",
    "StreamError",
    "UnnamedEvents",
    "Usage",
]
