"""Downloads through a bad network, proxies and private certificates, all on loopback."""

import os
import select
import socket
import ssl
import sys
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
import trustme

from hitl_desktop.app import built_in_model
from hitl_desktop.engine.models.local import catalog, fetch
from hitl_desktop.engine.models.protocol import ModelError, NotServed
from tests.support.toy_model import Hub

FILE = "/toy/toy/resolve/abc/toy.gguf"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)
    waits = []
    monkeypatch.setattr("hitl_desktop.engine.models.local.hub.sleep", waits.append)
    return waits


@pytest.fixture
def download(tmp_path):
    """It returns only if the file's hash is right."""
    return lambda: fetch.download_gguf(catalog.GGUF, tmp_path, lambda *_: None)


@pytest.fixture
def cdn(hub, tmp_path, monkeypatch):
    with Hub(tmp_path, monkeypatch) as cdn:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        hub.script = [(302, {"Location": cdn.url + FILE})] * 20
        yield cdn


@pytest.fixture
def authority(tmp_path, monkeypatch):
    """The file of a company's certificate authority, which has signed the hub's certificate."""
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(file := str(tmp_path / "company.pem"))
    with Hub(tmp_path, monkeypatch, tls):
        yield file


class _Proxy(StreamRequestHandler):
    """Speaks SOCKS5 without a password. To HTTP it answers that it wants one."""

    def handle(self):
        if self.rfile.read(3) != b"\5\1\0":
            self.rfile.read1()
            self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
            return
        self.wfile.write(b"\5\0")
        port = int.from_bytes(self.rfile.read(10)[-2:])
        self.server.connections += 1
        with socket.create_connection(("127.0.0.1", port)) as far, suppress(OSError):
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            other = {far: self.request, self.request: far}
            while data := (source := select.select(other, [], [])[0][0]).recv(65_536):
                other[source].sendall(data)


@pytest.fixture
def proxy():
    with ThreadingTCPServer(("127.0.0.1", 0), _Proxy) as server:
        server.connections, server.address = 0, f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_tries_start_over_with_each_new_byte(hub, download, waits):
    hub.script = [1_000, 0, (500, {}), (503, {}), (408, {})] * 3
    download()
    assert waits == [1, 2, 4, 8, 16] * 3
    assert hub.requests[-1][1] == "bytes=3000-"


@pytest.mark.parametrize(
    ("step", "cause"), [(1_000, "stopped"), ((502, {}), "HTTP 502"), ((429, {}), "HTTP 429")]
)
def test_tries_that_bring_nothing_new_end(hub, download, waits, step, cause):
    hub.script, hub.honours_ranges = [step] * 20, False
    with pytest.raises(ModelError, match=f"{cause}.*carry on from there"):
        download()
    assert waits == [1, 2, 4, 8, 16, 32]


@pytest.mark.parametrize(
    ("headers", "wait_s"),
    [
        ({"Retry-After": "17"}, 17),
        ({"Retry-After": "86400"}, 300),
        ({"Retry-After": formatdate(time.time() + 86_400, usegmt=True)}, 300),
        ({"Retry-After": "soon"}, 1),
        ({"RateLimit": '"resolvers";r=0;t=55'}, 55),
        ({"RateLimit": '"resolvers";r=9;t=55'}, 1),
    ],
)
def test_it_waits_as_long_as_the_server_asks_up_to_a_bound(hub, download, waits, headers, wait_s):
    hub.script = [(429, headers)]
    download()
    assert waits == [wait_s]


def test_an_expired_link_is_renewed_at_the_hub(hub, cdn, download):
    cdn.script = [1_000, (403, {})]
    download()
    assert hub.requests == cdn.requests == [(FILE, None), *[(FILE, "bytes=1000-")] * 2]


def test_a_cdn_that_always_refuses_is_not_taken_for_a_missing_file(cdn, download):
    cdn.files.clear()
    with pytest.raises(ModelError, match=r"answered with an error \(HTTP 403\)") as raised:
        download()
    assert raised.type is not NotServed


@pytest.mark.parametrize("status", [401, 403, 404])
@pytest.mark.parametrize("renamed", [[], [(307, {"Location": FILE})]])
def test_the_hubs_own_refusal_is_final(hub, download, waits, status, renamed):
    hub.script = [*renamed, (status, {})]
    with pytest.raises(NotServed, match=f"HTTP {status}"):
        download()
    assert waits == []


def test_a_sign_in_page_does_not_replace_what_was_downloaded(hub, download):
    hub.script = [1_000, (200, {"Content-Type": "text/html; charset=utf-8"})]
    with pytest.raises(ModelError, match="A web page came"):
        download()
    download()
    assert hub.requests[-1][1] == "bytes=1000-"


def test_an_unknown_authority_is_named_at_once(authority, download, waits):
    with pytest.raises(ModelError, match=r"certificate of 127\.0\.0\.1 is not trusted"):
        download()
    assert waits == []


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux's store is a file")
def test_an_authority_in_the_systems_store_is_trusted(authority, download, monkeypatch):
    paths = ssl.get_default_verify_paths()._replace(cafile=authority, openssl_cafile=authority)
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)
    download()


def test_a_missing_file_of_certificates_is_named(authority, download, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", authority + ".gone")
    with pytest.raises(ModelError, match="Cannot read the certificates in SSL_CERT_FILE"):
        download()


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
async def test_it_installs_through_a_socks_proxy_with_ssl_cert_file(
    authority, proxy, monkeypatch, scheme
):
    monkeypatch.setenv("SSL_CERT_FILE", authority)
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy.address}/")
    await built_in_model.install("gguf", lambda _: None)
    assert (built_in_model.status().installed, proxy.connections) == (True, 1)


@pytest.mark.parametrize("server", ["hub", "authority"])
def test_a_proxy_that_wants_a_password_is_named_at_once(
    request, server, proxy, download, waits, monkeypatch
):
    request.getfixturevalue(server)
    monkeypatch.setenv("ALL_PROXY", proxy.address)
    with pytest.raises(ModelError, match=r"The proxy .*407"):
        download()
    assert waits == []


@pytest.mark.parametrize(
    ("scheme", "cause", "expected_waits"),
    [
        ("http", "through the proxy 127", [1, 2]),
        ("socks5", "through the proxy 127", [1, 2]),
        ("socks4", "proxy's address cannot be used", []),
    ],
)
def test_a_proxy_that_does_not_work_is_named_without_its_password(
    hub, download, waits, monkeypatch, scheme, cause, expected_waits
):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:secret@127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(ModelError, match=cause) as raised:
            download()
    assert ("secret" in str(raised.value), waits) == (False, expected_waits)
