import json

import pytest
from keyring.backends import fail, null

from hitl_desktop import HitlError
from hitl_desktop.engine.mcp.launch import read_config
from hitl_desktop.engine.models.keys import (
    forget_secret,
    keyring_name,
    read_secret,
    redact,
    store_secret,
)
from hitl_desktop.engine.services.mcp_servers import McpServers
from tests.support.harness import open_app
from tests.support.keyrings import using_keyring


def test_a_secret_goes_into_the_keyring_and_can_be_removed(system_keyring):
    assert store_secret("a", "secret") is True
    assert (system_keyring.secrets, read_secret("a")) == ({"a": "secret"}, "secret")
    assert "MemoryKeyring" in keyring_name()
    forget_secret("a")
    forget_secret("a")
    assert (system_keyring.secrets, read_secret("a")) == ({}, None)


def test_a_locked_keyring_cannot_forget(system_keyring):
    store_secret("a", "secret")
    system_keyring.is_locked = True
    with pytest.raises(HitlError, match="Unlock it"):
        forget_secret("a")


async def test_a_server_stays_until_its_secrets_are_forgotten(system_keyring, data_dir):
    entry = {"shop": {"command": "never-started", "env": {"SHOP_TOKEN": "secret"}}}
    async with open_app(data_dir) as app:
        outside = McpServers(app.workspace)
        await outside.add(read_config(json.dumps(entry).encode()))
        system_keyring.is_locked = True
        with pytest.raises(HitlError, match="Unlock it"):
            await outside.remove("shop")
        system_keyring.is_locked = False
        assert list(system_keyring.secrets.values()) == ["secret"]
        await outside.remove("shop")
        assert (system_keyring.secrets, await outside.servers()) == ({}, [])


@pytest.mark.parametrize("backend", [fail.Keyring(), null.Keyring()])
def test_with_no_keyring_a_secret_stays_in_memory(backend):
    with using_keyring(backend):
        assert (keyring_name(), read_secret("a")) == (None, None)
        assert store_secret("a", "secret") is False
        assert read_secret("a") == "secret"
        forget_secret("a")
        assert read_secret("a") is None


def test_given_and_inherited_secrets_are_hidden_but_placeholders_are_not(monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", "gsk_inherited\n")
    text = redact("x: sk-12345678 or gsk_inherited", ["sk-12345678", "x", None])
    assert text == "x: [hidden] or [hidden]"
