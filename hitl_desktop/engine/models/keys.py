"""Secrets live in the OS keyring or, where there is none, in memory. Never in a file.

Each function may block on the keyring, so call it off the Qt thread. That library is slow to
import, and most runs need no secret.
"""

import os
import re
from collections.abc import Iterable

from hitl_desktop.core.errors import HitlError

_SERVICE = "hitl-desktop"
_SECRET_VARIABLE = re.compile(r"(_KEY|_TOKEN|_SECRET)$")
# Shorter values are placeholders such as "x", and hiding them would garble every message.
_MIN_SECRET_LENGTH = 8

_in_memory: dict[str, str] = {}


def read_secret(name: str) -> str | None:
    if name in _in_memory:
        return _in_memory[name]
    import keyring

    try:
        return keyring.get_password(_SERVICE, name)
    except Exception:  # Backends raise their own errors when they are absent or locked.
        return None


def store_secret(name: str, secret: str, *, or_in_memory: bool = True) -> bool:
    """True if the keyring took it. If not, it lasts at most until this process ends."""
    import keyring

    try:
        keyring.set_password(_SERVICE, name, secret)
        kept = keyring.get_password(_SERVICE, name) == secret  # The null backend drops it.
    except Exception:
        kept = False
    if kept:
        _in_memory.pop(name, None)
    elif or_in_memory:
        _in_memory[name] = secret
    return kept


def forget_secret(name: str) -> None:
    """A keyring that cannot be read may still hold it, so that is an error too."""
    import keyring.errors

    try:
        if keyring.get_password(_SERVICE, name) is not None:
            keyring.delete_password(_SERVICE, name)
    except keyring.errors.NoKeyringError:
        pass
    except Exception as error:
        raise HitlError(
            "The system keyring did not remove the key. Unlock it, and try again."
        ) from error
    _in_memory.pop(name, None)


def keyring_name() -> str | None:
    """The keyring that keeps secrets, or None if this system has none."""
    import keyring

    try:
        backend = keyring.get_keyring()
        return str(backend.name) if backend.priority > 0 else None
    except Exception:
        return None


def redact(text: str, secrets: Iterable[str | None] = ()) -> str:
    """Hide these secrets and the environment's, which a server may have echoed."""
    inherited = (value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name))
    known = {secret.strip() for secret in (*secrets, *inherited) if secret}
    for secret in sorted(known, key=len, reverse=True):
        if len(secret) >= _MIN_SECRET_LENGTH:
            text = text.replace(secret, "[hidden]")
    return text
