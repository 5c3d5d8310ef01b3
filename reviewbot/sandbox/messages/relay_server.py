"""The server for answers that take minutes."""

from reviewbot.sandbox.messages.cache import Cache
from reviewbot.sandbox.messages.messages_server import MessagesServer
from reviewbot.sandbox.messages.request import Model


class RelayServer(MessagesServer):
    """Its cache never expires, so that the bill does not depend on how long the answers took."""

    _ping_seconds = 20.0

    def __init__(self, model: Model, *, port: int = 0) -> None:
        super().__init__(model, port=port)
        self._cache = Cache(clock=lambda: 0)
