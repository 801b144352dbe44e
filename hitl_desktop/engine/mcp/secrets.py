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

# `${NAME}`, or with a default as in a shell: `${NAME:-text}`, `${NAME-text}`, `${NAME:-${OTHER}}`.
_REFERENCE = re.compile(
    r"\$\{(?:env:)?(?P<name>\w+)(?:(?P<sign>:?-)(?P<default>(?:\$\{[^{}]*+\}|[^{}])*+))?\}"
)
_ONLY_A_REFERENCE = re.compile(rf"((Bearer|Basic|Token) )?{_REFERENCE.pattern}")
_SECRET_NAME = r"[\w-]*(?:key|token|secret|password|passwd|auth|authorization|header)"
_SECRET_WORD = re.compile("key|token|secret|pass|auth|credential|cookie", re.IGNORECASE)
_SECRET_FLAG = re.compile(rf"-{_SECRET_NAME}", re.IGNORECASE)
_SECRET_SETTING = re.compile(rf"({_SECRET_NAME}[=:])(.+)", re.IGNORECASE | re.DOTALL)
# A URL's credentials, its query, or a part of its path that is long enough to be a key.
_SECRET_IN_URL = re.compile(r"(?<=://)[^/?]+(?=@)|(?<=\?).+|(?<=/)[\w=-]{32,}(?=[/?]|$)")


def conceal(server: str, launch: Launch) -> tuple[Launch, dict[str, str]]:
    """The launch with a `${NAME}` for each secret, and the secrets by those names.

    Every variable and header counts as one. In arguments and URLs, what looks like one does.
    """
    found: dict[str, str] = {}

    def hide(value: str, name: str = "", *, is_secret: bool = False) -> str:
        is_secret = is_secret or bool(_SECRET_WORD.search(name))
        is_reference = _ONLY_A_REFERENCE.fullmatch(value)
        if not value or (is_reference and not _has_secret_default(value, is_secret=is_secret)):
            return value
        name = re.sub(r"\W", "_", name or f"{server}_secret_{len(found) + 1}".upper())
        while name in found:
            name += "_"
        found[name] = value
        return f"${{{name}}}"

    def hide_in_url(text: str) -> str:
        if _has_secret_default(text):
            return hide(text)
        return _SECRET_IN_URL.sub(lambda it: hide(it[0]), text) if "://" in text else text

    def hide_in_argument(before: str, text: str) -> str:
        if _SECRET_FLAG.fullmatch(before) and not text.startswith("--"):
            return hide(text, is_secret=True)
        setting = _SECRET_SETTING.fullmatch(text)
        return setting[1] + hide(setting[2], is_secret=True) if setting else hide_in_url(text)

    stored = {
        "env": {name: hide(value, name) for name, value in launch.env.items()},
        "headers": {n: hide(value, f"{server}_{n}".upper()) for n, value in launch.headers.items()},
        "args": tuple(map(hide_in_argument, ("", *launch.args), launch.args)),
        "url": hide_in_url(launch.url),
    }
    return launch.model_copy(update=stored), found


def _has_secret_default(text: str, *, is_secret: bool = False) -> bool:
    """Any other default is a setting, and must still be there on a computer with no keyring."""
    for reference in _REFERENCE.finditer(text):
        default = reference["default"] or ""
        is_in_url = "://" in default and _SECRET_IN_URL.search(default)
        if _REFERENCE.sub("", default) and (
            is_secret or is_in_url or _SECRET_WORD.search(reference["name"])
        ):
            return True
        if _has_secret_default(default, is_secret=is_secret):
            return True
    return False


def store(server_id: str, secrets: dict[str, str]) -> list[str]:
    """Returns the names of those that no keyring took, which last until this process ends."""
    return [n for n, value in secrets.items() if not keys.store_secret(f"{server_id}/{n}", value)]


def forget(server_id: str, stored: Launch) -> None:
    for reference in _REFERENCE.finditer(stored.model_dump_json()):
        keys.forget_secret(f"{server_id}/{reference['name']}")


def reveal(server_id: str, stored: Launch) -> tuple[Launch, list[str]]:
    """The launch as it really is, and the texts to hide in whatever the server sends back."""
    hidden: list[str] = []

    def from_environment(reference: re.Match[str]) -> str:
        name, sign = reference["name"], reference["sign"]
        if sign and (name not in os.environ or (sign == ":-" and not os.environ[name])):
            return _REFERENCE.sub(from_environment, reference["default"])
        if name == "userHome":  # As editors write it.
            return str(Path.home())
        if name not in os.environ:
            raise HitlError(
                f"It needs {name}, which is in neither the keyring nor the environment. "
                "Set that variable, or add the server again."
            )
        return remembered(os.environ[name])

    def from_anywhere(reference: re.Match[str]) -> str:
        kept = keys.read_secret(f"{server_id}/{reference['name']}")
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
