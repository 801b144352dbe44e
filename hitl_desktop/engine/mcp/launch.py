"""How a server is reached, read from the `mcpServers` JSON that servers' manuals give."""

import json
import re
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.shell_words import join_command, split_command
from hitl_desktop.core.text import single_line, storable

MAX_CONFIG_CHARS = 1_000_000
_MAX_NAME_CHARS = 60
_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_COMMENT_OR_FENCE = re.compile(rf"{_STRING}|//.*|```\w*")
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")
_OF_AN_EDITOR = re.compile(r"\$\{(input:|config:|command:|workspaceFolder)")
_EXAMPLE = '{"mcpServers": {"NAME": {"command": "…", "args": ["…"]}}}'


class Launch(BaseModel):
    """Other apps' keys are dropped, `autoApprove` among them: no pasted text lowers a gate."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = Field(default="", validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}
    timeout_s: float = Field(
        default=60, gt=0, le=3600, validation_alias=AliasChoices("timeout_s", "timeoutSeconds")
    )

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("it needs either a command or a url")
        if self.url and not self.url.startswith("${"):
            parts = urlsplit(self.url)
            if parts.scheme not in ("http", "https") or not parts.netloc:
                raise ValueError("its url must start with http:// or https://")
        return self

    @property
    def address(self) -> str:
        return self.url or join_command((self.command, *self.args))


def read_config(text: str | bytes) -> dict[str, Launch]:
    """The servers by name. Errors never quote the text, which may hold secrets."""
    if len(text) > MAX_CONFIG_CHARS:
        raise Refusal("bad_server", f"That is longer than {MAX_CONFIG_CHARS:,} characters.")
    try:
        config = json.loads(_as_plain_json(text))
    except (ValueError, RecursionError) as error:
        raise Refusal("bad_server", f"That is not valid JSON: {error}.") from None
    if isinstance(config, dict):
        config = config.get("mcpServers", config.get("servers", config))
    if not isinstance(config, dict) or not all(isinstance(e, dict) for e in config.values()):
        raise Refusal("bad_server", f"The JSON must name each server, as in {_EXAMPLE}.")
    named = (_named(name, entry) for name, entry in config.items() if not entry.get("disabled"))
    if not (servers := dict(named)):
        raise Refusal("bad_server", "The JSON holds no server that is switched on.")
    return servers


def read_form(name: str, address: str, secrets: str) -> dict[str, Launch]:
    """A command line or URL, with a `NAME=value` or `Header: value` on each line of `secrets`."""
    address = address.strip()
    is_url = address.lower().startswith(("http://", "https://"))
    separator, pairs = ":" if is_url else "=", {}
    for number, line in enumerate(secrets.splitlines(), 1):
        key, found, value = line.partition(separator)
        if found and key.strip():
            pairs[key.strip()] = value.strip()
        elif line.strip():
            form = "Header: value" if is_url else "NAME=value"
            raise Refusal("bad_server", f"Line {number} of the secrets is not written as {form}.")
    if is_url:
        return dict([_named(name, {"url": address, "headers": pairs})])
    try:
        words = split_command(address)
    except ValueError as error:
        raise Refusal("bad_server", f"The command cannot be read: {error}.") from None
    return dict([_named(name, {"command": "".join(words[:1]), "args": words[1:], "env": pairs})])


def _as_plain_json(text: str | bytes) -> str:
    """Manuals and editors' files have comments, last commas and pieces with no outer braces."""
    if isinstance(text, bytes):
        text = text.decode(json.detect_encoding(text))
    text = _COMMENT_OR_FENCE.sub(r"\1", text)
    return _LAST_COMMA.sub(r"\1", f"{{{text}}}" if text.lstrip().startswith('"') else text)


def _named(name: str, entry: dict[str, Any]) -> tuple[str, Launch]:
    name = single_line(name, what="server's name", max_length=_MAX_NAME_CHARS)
    if not name:
        raise Refusal("bad_server", "The server needs a name.")
    written = json.dumps(entry, ensure_ascii=False)
    if storable(written) != written:
        cause = "it holds text that is not valid Unicode"
    elif found := _OF_AN_EDITOR.search(written):
        cause = f"only an editor can fill in {found[0]}…}}; write the value, or ${{NAME}}"
    elif entry.get("type") == "sse":
        cause = "it uses the old SSE transport; ask for its streamable HTTP address"
    else:
        try:
            return name, Launch.model_validate({k: v for k, v in entry.items() if v is not None})
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join((*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")))
    raise Refusal("bad_server", f"The server {name} cannot be added: {cause}.")
