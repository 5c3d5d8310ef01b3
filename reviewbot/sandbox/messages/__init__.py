"""A loopback stand-in for the Messages API.

It shares no code with the rest of reviewbot, so its bill is an independent check on the ledger.
"""

from .faults import (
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
from .models import MODELS, ModelSpec, Prices, Usage
from .relay import Relay
from .request import Call, Reply, Request
from .scripted import ScriptedModel
from .server import MessagesServer

__all__ = [
    "MODELS",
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
    "Reply",
    "Request",
    "ScriptedModel",
    "Status",
    "Stop",
    "StreamError",
    "UnnamedEvents",
    "Usage",
]
