"""The authorization code flow with PKCE, as both forges serve it. The consent page is left out."""

import base64
import hashlib
import secrets
from dataclasses import dataclass, field
from urllib.parse import urlencode

from reviewbot.sandbox.forge.routing import ApiError, Reply
from reviewbot.sandbox.forge.state import Json


@dataclass
class OAuthApplication:
    client_id: str = "sandbox-client"
    client_secret: str = "sandbox-client-secret"
    callback: str = ""
    # Who is at the browser and consents. With nobody, consent is refused.
    visitor: str | None = None
    _codes: dict[str, tuple[str, Json]] = field(default_factory=dict)

    def authorize(self, params: Json) -> Reply:
        asked = tuple(
            map(params.get, ("client_id", "redirect_uri", "response_type", "code_challenge_method"))
        )
        if asked != (self.client_id, self.callback, "code", "S256"):
            raise ApiError(400, "invalid_request", "error")
        answer = {"error": "access_denied"}
        if self.visitor:
            answer = {"code": secrets.token_hex()}
            self._codes[answer["code"]] = self.visitor, params
        query = urlencode(answer | {"state": params.get("state", "")})
        return Reply(302, headers={"Location": f"{self.callback}?{query}"})

    def redeem(self, params: Json) -> tuple[str, str] | None:
        """The user and the scope. A code is good once."""
        user, asked = self._codes.pop(params.get("code", ""), ("", {}))
        digest = hashlib.sha256(params.get("code_verifier", "").encode()).digest()
        challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        given = (*map(params.get, ("client_id", "client_secret", "redirect_uri")), challenge)
        if given != (self.client_id, self.client_secret, self.callback, asked.get("code_challenge")):
            return None
        return user, asked.get("scope", "")
