"""Signs the markers that the bot writes on one change, and checks those that it reads.

Its account proves little: other programs may post as it, and people can edit its notes.
"""

import hashlib
import hmac
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from pydantic import SecretStr

from reviewbot.core.change_request import Discussion, Note
from reviewbot.core.errors import SetupError
from reviewbot.core.notes import markers
from reviewbot.forge.base import NewComment, NewReply, NewThread
from reviewbot.settings import Settings

N = TypeVar("N", bound=NewComment | NewThread | NewReply)
# A signature starts with a digest of the change's name, which tells a copy from a marker that another key signed.
_CHANGE_BYTES = 8

# The fewest characters of a model's key that can sign. A server of one's own often takes a well-known word for a
# key, and the tokens of Bedrock and Vertex may last only an hour.
_MODEL_KEY_CHARS = {"anthropic": 10, "openai": 10, "azure": 10, "foundry": 10, "openai-compatible": 32}


def signing_key(settings: Settings, forge_secret: SecretStr | None) -> str:
    """`forge_secret` is None where the forge's token is new in each run."""
    if secret := settings.signing_key or forge_secret:
        return secret.get_secret_value()
    for provider in settings.providers.values():
        key = provider.key.get_secret_value() if provider.key else ""
        if provider.kind in _MODEL_KEY_CHARS and len(key) >= _MODEL_KEY_CHARS[provider.kind]:
            return key
    raise SetupError(
        "Other workflows can post as this account, so the bot needs a lasting secret to sign its notes. "
        "Set the model's key, such as ANTHROPIC_API_KEY. If your provider needs none, or is Bedrock or Vertex, "
        "set REVIEWBOT_SIGNING_KEY to the output of `openssl rand -hex 32`."
    )


class Signatures:
    def __init__(self, key: Callable[[], str], project_id: Callable[[], int], number: int) -> None:
        self._key = key
        # An id outlasts a rename.
        self._project_id = project_id
        self._number = number

    def require_key(self) -> None:
        self._key()

    def signed(self, body: str) -> str:
        if markers.signature_of(body) is None:
            return body
        return markers.with_signature(body, self._signature(body))

    def signed_note(self, note: N) -> N:
        if isinstance(note, NewThread) and note.fix:
            note = replace(note, fix=replace(note.fix, body=self.signed(note.fix.body)))
        return replace(note, body=self.signed(note.body))

    def checked(self, discussions: list[Discussion], bot: int, *, shared_account: bool) -> list[Discussion]:
        """Each marker of the bot's account comes back verified, unverified or removed. See `markers.is_verified`."""
        for discussion in discussions:
            for note in discussion.notes:
                if note.author.id == bot and markers.is_ours(note.body):
                    note.body = self._checked(note, shared_account)
        return discussions

    def _checked(self, note: Note, shared_account: bool) -> str:
        body = note.body
        given = markers.signature_of(body)
        if given is None:
            # As release 0.1 wrote them, which never posted as such an account.
            may_be_ours = not shared_account
        elif hmac.compare_digest(given, self._signature(body)):
            return markers.with_signature(body, markers.BLANK)
        else:
            # Resolving a forged thread would dismiss whichever finding its marker names.
            harmless = not shared_account or markers.is_part_of_summary(body)
            may_be_ours = harmless and given[:_CHANGE_BYTES] == self._change()[:_CHANGE_BYTES]
        return body if may_be_ours and not markers.is_newer(body) else markers.without_marker(body)

    def _change(self) -> bytes:
        return hashlib.sha256(f"{self._project_id()} {self._number}".encode()).digest()

    def _signature(self, body: str) -> bytes:
        change = self._change()
        message = b"reviewbot marker" + change + markers.blank_marker(body).encode()
        code = hmac.digest(self._key().encode(), message, "sha256")
        return (change[:_CHANGE_BYTES] + code)[: len(markers.BLANK)]
