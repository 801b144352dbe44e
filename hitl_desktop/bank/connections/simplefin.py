"""The two requests of the SimpleFIN protocol. No error quotes an address, which holds a secret."""

import asyncio
import base64
from datetime import UTC, date, datetime, time, timedelta
from urllib.parse import quote

import httpx2

from hitl_desktop.bank.formats.statements.records import Reading, tidy
from hitl_desktop.bank.formats.statements.simplefin import read_simplefin
from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.models.endpoint import is_loopback
from hitl_desktop.engine.models.keys import redact

MAX_REPLY_BYTES = 20 * 2**20
MAX_SECONDS = 90

_MAX_ADDRESS_BYTES = 2_000
_MAX_MESSAGE_CHARS = 300
_ANEW = "Make a new set-up token at SimpleFIN"
_CLAIM_REFUSED = (
    "That token has been used, or does not exist. If you did not use it, somebody else may have: "
    f"disable it. {_ANEW}."
)
_EXPIRED = f"The link has expired or was revoked. {_ANEW}, add it, and remove this connection."
_OTHER_FAULTS = {
    402: "SimpleFIN wants a payment. Renew your subscription there.",
    429: "SimpleFIN has had too many requests. Try again tomorrow.",
}


async def claim(token: str) -> str:
    """The access URL. A token works once."""
    try:
        decoded = base64.b64decode("".join(token.split()) + "==", altchars=b"-_").decode()
    except ValueError:
        decoded = ""
    url = _checked(decoded, "That is no set-up token. Copy all of it from SimpleFIN.")
    reply = await _request("POST", url, _MAX_ADDRESS_BYTES, _CLAIM_REFUSED)
    access = _checked(reply.decode(errors="replace"), "The server's reply is no access URL.")
    if is_loopback(str(access)) and not is_loopback(str(url)):
        raise Refusal("bad_token", "The server's reply points at this computer, and was not used.")
    return str(access)


def host_of(access_url: str) -> str:
    return httpx2.URL(access_url).host


async def fetch(access_url: str, first_day: date, last_day: date) -> Reading:
    """Posted rows only, since a pending one comes again under another id."""
    url = httpx2.URL(access_url)
    first, end = (datetime.combine(e, time(), UTC) for e in (first_day, last_day + timedelta(1)))
    asked = {"version": 2, "start-date": int(first.timestamp()), "end-date": int(end.timestamp())}
    url = url.copy_with(path=f"{url.path.rstrip('/')}/accounts", params=asked)
    reply = await _request("GET", url, MAX_REPLY_BYTES, _EXPIRED)
    reading = await asyncio.to_thread(read_simplefin, reply, first_day, last_day)
    basic = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    secrets = access_url, url.userinfo.decode(), url.password, quote(url.password), basic
    reading.warnings = [redact(each, secrets)[:_MAX_MESSAGE_CHARS] for each in reading.warnings]
    return reading


def _checked(address: str, otherwise: str) -> httpx2.URL:
    try:
        url = httpx2.URL(address.strip())
    except (httpx2.InvalidURL, ValueError):
        url = httpx2.URL()
    if len(address) > _MAX_ADDRESS_BYTES or url.scheme not in ("http", "https") or not url.host:
        raise Refusal("bad_token", otherwise)
    if url.scheme == "http" and not is_loopback(str(url)):
        raise Refusal("bad_token", f"{tidy(url.host)} is named without TLS, which is required.")
    return url


async def _request(method: str, url: httpx2.URL, most_bytes: int, if_refused: str) -> bytes:
    """It follows no redirect, and takes no compression, which could hide a reply's size."""
    auth = (url.username, url.password) if url.userinfo else None
    plain, host, body = url.copy_with(userinfo=b""), tidy(url.host), bytearray()
    headers, is_far = {"Accept-Encoding": "identity"}, not is_loopback(str(plain))
    try:
        http = await asyncio.to_thread(  # Loading the certificates would stall the window.
            httpx2.AsyncClient, auth=auth, headers=headers, timeout=None, trust_env=is_far
        )
        async with asyncio.timeout(MAX_SECONDS), http, http.stream(method, plain) as reply:
            if (status := reply.status_code) != 200:
                other = _OTHER_FAULTS.get(status, f"{host} answered with the status {status}.")
                raise Refusal("feed_refused", if_refused if status in (401, 403) else other)
            async for chunk in reply.aiter_raw():
                body += chunk
                if len(body) > most_bytes:
                    raise Refusal("feed_failed", f"{host} sent more than {most_bytes:,} bytes.")
    except TimeoutError:
        cause = f"{host} did not answer within {MAX_SECONDS} seconds."
    except httpx2.ConnectError as error:
        is_untrusted = "CERTIFICATE" in str(error).upper()
        cause = f"{host} has no valid certificate." if is_untrusted else f"Cannot reach {host}."
    except httpx2.HTTPError:
        cause = f"The reply of {host} was cut off."
    except (OSError, ValueError, httpx2.InvalidURL):
        cause = f"Cannot reach {host} with this computer's proxy and certificate settings."
    else:
        return bytes(body)
    raise Refusal("feed_failed", f"{cause} Nothing was changed.")
