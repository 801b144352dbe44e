"""Takes a server's secrets out of its stored configuration, and puts them back to start it.

Everything here but `conceal` may block on the keyring.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path

from hitl_desktop.core.errors import HitlError
from hitl_desktop.engine.mcp.launch import Launch
from hitl_desktop.engine.models import keys

_REFERENCE = re.compile(r"\$\{(?:env:)?(\w+)\}")
_ONLY_A_REFERENCE = re.compile(rf"((Bearer|Basic|Token) )?{_REFERENCE.pattern}")
_SECRET_NAME = r"[\w-]*(?:key|token|secret|password|passwd|auth|authorization|header)"
_SECRET_FLAG = re.compile(rf"-{_SECRET_NAME}", re.IGNORECASE)
_SECRET_SETTING = re.compile(rf"({_SECRET_NAME}[=:])(.+)", re.IGNORECASE | re.DOTALL)
# A URL's credentials, its query, or a part of its path that is long enough to be a key.
_SECRET_IN_URL = re.compile(r"(?<=://)[^/?]+(?=@)|(?<=\?).+|(?<=/)[\w=-]{32,}(?=[/?]|$)")


def conceal(server: str, launch: Launch) -> tuple[Launch, dict[str, str]]:
    """The launch with a `${NAME}` for each secret, and the secrets by those names.

    Every variable and header counts as one. In arguments and URLs, what looks like one does.
    """
    found: dict[str, str] = {}

    def hide(value: str, name: str = "") -> str:
        if not value or _ONLY_A_REFERENCE.fullmatch(value):
            return value
        name = re.sub(r"\W", "_", name or f"{server}_secret_{len(found) + 1}".upper())
        while name in found:
            name += "_"
        found[name] = value
        return f"${{{name}}}"

    def hide_in_url(text: str) -> str:
        return _SECRET_IN_URL.sub(lambda it: hide(it[0]), text) if "://" in text else text

    def hide_in_argument(before: str, text: str) -> str:
        if _SECRET_FLAG.fullmatch(before) and not text.startswith("--"):
            return hide(text)
        setting = _SECRET_SETTING.fullmatch(text)
        return setting[1] + hide(setting[2]) if setting else hide_in_url(text)

    stored = {
        "env": {name: hide(value, name) for name, value in launch.env.items()},
        "headers": {n: hide(value, f"{server}_{n}".upper()) for n, value in launch.headers.items()},
        "args": tuple(map(hide_in_argument, ("", *launch.args), launch.args)),
        "url": hide_in_url(launch.url),
    }
    return launch.model_copy(update=stored), found


def store(server_id: str, secrets: dict[str, str]) -> list[str]:
    """Returns the names of those that no keyring took, which last until this process ends."""
    return [n for n, value in secrets.items() if not keys.store_secret(f"{server_id}/{n}", value)]


def forget(server_id: str, stored: Launch) -> None:
    for name in _REFERENCE.findall(stored.model_dump_json()):
        keys.forget_secret(f"{server_id}/{name}")


def reveal(server_id: str, stored: Launch) -> tuple[Launch, list[str]]:
    """The launch as it really is, and the texts to hide in whatever the server sends back."""
    hidden: list[str] = []

    def from_environment(reference: re.Match[str]) -> str:
        name = reference[1]
        if name not in os.environ:
            raise HitlError(
                f"It needs {name}, which is in neither the keyring nor the environment. "
                "Set that variable, or add the server again."
            )
        return remembered(os.environ[name])

    def from_anywhere(reference: re.Match[str]) -> str:
        kept = keys.read_secret(f"{server_id}/{reference[1]}")
        if kept is None:
            return from_environment(reference)
        return remembered(_REFERENCE.sub(from_environment, kept))

    def remembered(value: str) -> str:
        # A folder given in a variable is no secret, and results full of paths need it.
        if not (Path(value).is_absolute() and os.access(value, os.F_OK)):
            hidden.extend((value, value.rpartition(" ")[2], *re.findall(r"[:=]([^:=&]+)", value)))
        return value

    return _mapped(stored, lambda text: _REFERENCE.sub(from_anywhere, text)), hidden


def _mapped(launch: Launch, change: Callable[[str], str]) -> Launch:
    changed = {
        "command": change(launch.command),
        "args": tuple(map(change, launch.args)),
        "env": {name: change(value) for name, value in launch.env.items()},
        "cwd": launch.cwd and change(launch.cwd),
        "url": change(launch.url),
        "headers": {name: change(value) for name, value in launch.headers.items()},
    }
    return launch.model_copy(update=changed)
