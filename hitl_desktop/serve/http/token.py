"""The bearer token that keeps other users of this computer from spending the owner's key."""

import os
import secrets
from collections.abc import Callable


class Token:
    def __init__(self, announce: Callable[[str], None]) -> None:
        given = os.environ.get("HITL_SERVE_TOKEN", "").strip()
        self.is_set = bool(given)
        """By the owner, who then wants it of every caller."""
        self.value = given or secrets.token_urlsafe(32)
        self._announce = None if given else announce

    def is_in(self, authorization: str) -> bool:
        scheme, _, offered = authorization.partition(" ")
        as_bytes = (each.encode(errors="surrogateescape") for each in (offered.strip(), self.value))
        return scheme.lower() == "bearer" and secrets.compare_digest(*as_bytes)

    def needed(self) -> None:
        """Tell the owner a new token, once."""
        announce, self._announce = self._announce, None
        if announce:
            announce(self.value)
