"""In the worker: gets one file from the model hub, through whatever goes wrong on the way."""

import os
import re
import ssl
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import sleep

import httpx2
import urllib3

from hitl_desktop.engine.models.protocol import ModelError, NotServed

_TIMEOUT_S = 60
_TRIES = 7  # In a row with no new byte. The waits between them double, and add up to a minute.
_TRIES_TO_BEGIN = 3  # Whoever is offline from the start should hear so soon.
_MAX_WAIT_S = 300


class _Interrupted(Exception):
    def __init__(self, cause: str, *, wait_s: float = 0, tries: int = _TRIES) -> None:
        super().__init__(cause)
        self.wait_s, self.tries = wait_s, tries


def held_bytes(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def fetch(path: str, target: Path, size_bytes: int, report: Callable[[str, int], None]) -> None:
    """Completes `target`. Each try starts at the hub, which signs a new address at its CDN."""
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    url, most_bytes, failures = httpx2.URL(f"{hub}/{path}"), held_bytes(target), 0
    with _client() as client:
        while held_bytes(target) < size_bytes:
            try:
                _try(client, url, target, size_bytes, report)
                return
            except _Interrupted as error:
                # Against the most so far, since a server that ignores ranges starts over.
                if held_bytes(target) > most_bytes:
                    most_bytes, failures = held_bytes(target), 0
                failures += 1
                if failures >= error.tries:
                    raise ModelError(f"{error} Start it again to carry on from there.") from None
                report("reconnecting", held_bytes(target))
                sleep(min(max(error.wait_s, 2 ** (failures - 1)), _MAX_WAIT_S))


def _client() -> httpx2.Client:
    """It trusts SSL_CERT_FILE or SSL_CERT_DIR if set, and else the system's store."""
    for name, value in os.environ.items():
        if name.lower().endswith("_proxy") and value.startswith("socks://"):  # GNOME's spelling.
            os.environ[name] = value.replace("socks", "socks5", 1)
    try:
        # A range of a compressed answer would not continue the file.
        headers = {"Accept-Encoding": "identity"}
        return httpx2.Client(headers=headers, follow_redirects=True, timeout=_TIMEOUT_S)
    except OSError as error:
        raise ModelError(f"Cannot read the certificates in SSL_CERT_FILE ({error}).") from None
    except (ValueError, httpx2.InvalidURL):  # Its text could quote a password.
        raise ModelError(
            "The proxy's address cannot be used. Set HTTPS_PROXY or ALL_PROXY to one such as "
            "http://host:port or socks5://host:port."
        ) from None


def _try(
    client: httpx2.Client,
    url: httpx2.URL,
    target: Path,
    size_bytes: int,
    report: Callable[[str, int], None],
) -> None:
    start = held_bytes(target)
    headers = {"Range": f"bytes={start}-"} if start else {}
    try:
        with client.stream("GET", url, headers=headers) as response:
            if response.status_code == 416:
                return  # Its file is shorter, so the hash will not match.
            _require_file(response, url, target.name)
            # A server that ignores the range sends the whole file.
            with target.open("ab" if response.status_code == 206 else "wb", buffering=0) as output:
                for chunk in response.iter_bytes():
                    output.write(chunk)
                    if output.tell() > size_bytes:
                        return  # Its hash will not match.
                    report("downloading", output.tell())
    except httpx2.RequestError as error:
        raise _explained(error, has_begun=held_bytes(target) > 0) from None
    if held_bytes(target) < size_bytes:
        raise _Interrupted(f"The download from {url.host} ended early.")


def _require_file(response: httpx2.Response, asked: httpx2.URL, name: str) -> None:
    status, host = response.status_code, response.url.host
    if status in (200, 206):
        # A network's sign-in page must not replace what has been downloaded.
        if response.headers.get("Content-Type", "").startswith("text/html"):
            raise ModelError(
                f"A web page came instead of {name}. The network may block {host}, or want you "
                "to sign in."
            )
        return
    if status == 407:
        raise ModelError("The proxy wants a user name and password (HTTP 407).")
    cause = f"{host} answered with an error (HTTP {status})."
    if status in (408, 429) or status >= 500 or response.url.netloc != asked.netloc:
        raise _Interrupted(cause, wait_s=_asked_wait_s(response.headers))
    if status in (401, 403, 404):
        raise NotServed(f"{host} does not serve {name} (HTTP {status}).")
    raise ModelError(f"{cause} Try again later.")


def _asked_wait_s(headers: httpx2.Headers) -> float:
    with suppress(urllib3.exceptions.InvalidHeader):
        return urllib3.Retry().parse_retry_after(headers.get("Retry-After", ""))
    used_up = re.search(r"\br=0; *t=(\d+)", headers.get("RateLimit", ""))  # Hugging Face's way.
    return int(used_up[1]) if used_up else 0


def _explained(error: httpx2.RequestError, *, has_begun: bool) -> Exception:
    url = error.request.url
    cause: BaseException | None = error
    while cause := cause and (cause.__cause__ or cause.__context__):
        if isinstance(cause, ssl.SSLCertVerificationError):
            reason = getattr(cause, "verify_message", cause)
            return ModelError(
                f"The certificate of {url.host} is not trusted ({reason}). If your network "
                "inspects traffic, add its certificate authority to the system's store, or to "
                "the file in SSL_CERT_FILE if that is set."
            )
    if isinstance(error, httpx2.ProxyError) and re.search(r"(?i)^4\d\d|password", str(error)):
        return ModelError(f"The proxy refused the connection to {url.host} ({error}).")
    where = url.host + _through_proxy(url)
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        tries = _TRIES if has_begun else _TRIES_TO_BEGIN
        return _Interrupted(f"The download cannot reach {where} ({error}).", tries=tries)
    return _Interrupted(f"The download from {where} stopped ({error}).")


def _through_proxy(url: httpx2.URL) -> str:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.host):
        return ""
    return f" through the proxy {proxy.rpartition('@')[2]}"  # Without its password.
