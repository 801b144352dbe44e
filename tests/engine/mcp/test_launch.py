import json

import pytest

from hitl_desktop import HitlError
from hitl_desktop.engine.mcp import secrets
from hitl_desktop.engine.mcp.launch import Launch, read_config, read_form
from tests.support.keyrings import MemoryKeyring, using_keyring

GIT = {"git": {"command": "uvx", "args": ["mcp-server-git", "-r", "/my repo"]}}
USUAL = json.dumps({"mcpServers": GIT}, indent=2)


@pytest.mark.parametrize(
    "text",
    [
        USUAL,
        USUAL.replace("\n", "\r\n").encode("utf-8-sig"),
        USUAL.encode("utf-16"),
        USUAL[1:-1] + ",",
        f"```json\n// From the manual\n{USUAL[:-1]}, // More here\n}}\n```",
        json.dumps(GIT),
        json.dumps({"servers": GIT, "inputs": []}),
        json.dumps({"mcpServers": GIT | {"old": {"command": "x", "disabled": True}}}),
        json.dumps({"git": GIT["git"] | {"type": "stdio", "autoApprove": ["*"], "env": None}}),
    ],
)
def test_the_usual_spellings_give_the_same_server(text):
    assert read_config(text) == read_form(" git ", "uvx mcp-server-git -r '/my repo'", "\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": {"command": "hunter2"}', "not valid JSON.*line 1"),
        ("[" * 100_000, "not valid JSON"),
        ('{"command": "hunter2"}', "must name each server"),
        ('{"mcpServers": {}}', "no server"),
        ('{"a": {}}', "either a command or a url"),
        ('{"a": {"command": "x", "args": "hunter2"}}', "args"),
        ('{"a": {"url": "ftp://hunter2"}}', "http://"),
        ('{"a": {"type": "sse", "url": "https://example.com"}}', "old SSE"),
        ('{"a\\u202e": {"command": "x"}}', "hidden characters"),
        ('{"a": {"command": "\\ud800"}}', "Unicode"),
        ('{"a": {"command": "x", "env": {"A": "${input:hunter2}"}}}', "only an editor"),
        (" " * 1_000_001, "longer than"),
    ],
    ids=range(12),
)
def test_bad_json_is_refused_with_the_cause_and_without_quoting_it(text, cause):
    with pytest.raises(HitlError, match=cause) as refused:
        read_config(text)
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "x", "env": {"ANY": "hunter22", "A-B": "hunter22!", "A_B": "hunter22?"}},
        {"command": "x", "args": ["--api-key", "hunter22", "--port", "1"]},
        {"command": "x", "args": ["--token=hunter22", "-e", "DB_PASSWORD=hunter22"]},
        {"command": "x", "args": ["--header", "X-Thing: hunter22"]},
        {"command": "x", "args": ["postgresql://me:hunter22@db/shop"]},
        {"url": "https://example.com/mcp?key=hunter22&v=2"},
        {"url": f"https://example.com/{'hunter22' * 4}/mcp"},
        {"url": "https://example.com", "headers": {"X-Any": "Bearer hunter22"}},
    ],
)
def test_a_secret_is_kept_out_of_what_is_stored_and_comes_back(entry):
    launch = Launch(**entry)
    stored, found = secrets.conceal("shop", launch)
    assert "hunter22" not in stored.model_dump_json()
    with using_keyring(MemoryKeyring()):
        assert secrets.store("id", found) == []
        revealed, hidden = secrets.reveal("id", Launch.model_validate(stored.model_dump()))
    assert revealed == launch
    assert any(each.startswith("hunter22") for each in hidden)


def test_what_looks_like_a_comment_inside_a_text_is_kept():
    odd = ["https://example.com", 'a\\", ] // ```']
    assert read_config(json.dumps({"a": {"command": "x", "args": odd}}))["a"].args == tuple(odd)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("${UNSET:-info}", "info"),
        ("${EMPTY:-info}", "info"),
        ("${EMPTY-info}", ""),
        ("${env:LEVEL:-info}", "debug"),
        ("${UNSET_TOKEN:-}", ""),
        ("${UNSET:-${LEVEL}}", "debug"),
        ("${UNSET:-http://localhost:80/v1}", "http://localhost:80/v1"),
    ],
)
def test_a_default_is_filled_in_and_needs_no_keyring(monkeypatch, written, meant):
    monkeypatch.setenv("LEVEL", "debug")
    monkeypatch.setenv("EMPTY", "")
    launch = Launch(command="x", args=(f"--log={written}",), env={"LOG": written})
    assert secrets.conceal("shop", launch) == (launch, {})
    revealed, hidden = secrets.reveal("id", launch)
    assert (revealed.args, revealed.env) == ((f"--log={meant}",), {"LOG": meant})
    assert set(hidden) <= {"debug", ""}


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "x", "env": {"API_KEY": "${UNSET:-hunter22}"}},
        {"command": "x", "args": ["--token", "${UNSET:-hunter22}", "${UNSET_KEY:-hunter22}"]},
        {"command": "x", "args": ["${UNSET:-postgresql://me:hunter22@db/shop}"]},
        {"url": "${UNSET:-https://example.com/mcp?key=hunter22}"},
        {"url": "https://example.com", "headers": {"Authorization": "Bearer ${UNSET:-hunter22}"}},
    ],
)
def test_a_default_that_is_a_secret_is_not_stored(entry):
    stored, found = secrets.conceal("shop", Launch(**entry))
    assert "hunter22" not in stored.model_dump_json()
    with using_keyring(MemoryKeyring()):
        secrets.store("id", found)
        revealed = secrets.reveal("id", stored)[0].model_dump_json()
    assert ("hunter22" in revealed, "${" in revealed) == (True, False)


def test_a_reference_to_the_environment_is_stored_as_it_is(monkeypatch):
    monkeypatch.setenv("SHOP", "hunter22")
    launch = Launch(url="https://example.com", headers={"Authorization": "Bearer ${env:SHOP}"})
    assert secrets.conceal("shop", launch) == (launch, {})
    assert secrets.reveal("id", launch)[0].headers == {"Authorization": "Bearer hunter22"}
