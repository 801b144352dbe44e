"""Puts a keyring of the test's own in place of the system's."""

import contextlib
import os
from pathlib import Path

import keyring
from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked

from hitl_desktop.engine.models import keys


class MemoryKeyring(KeyringBackend):
    priority = 1

    def __init__(self):
        super().__init__()
        self.secrets = {}
        self.is_locked = False

    def get_password(self, service, username):
        if self.is_locked:
            raise KeyringLocked
        return self.secrets.get(username)

    def set_password(self, service, username, password):
        self.secrets[username] = password

    def delete_password(self, service, username):
        del self.secrets[username]


@contextlib.contextmanager
def using_keyring(backend):
    before = keyring.get_keyring()
    keyring.set_keyring(backend)
    try:
        yield backend
    finally:
        keyring.set_keyring(before)
        keys._in_memory.clear()


class FileKeyring(KeyringBackend):
    """For commands in processes of their own. TEST_KEYRING names its folder."""

    priority = 1

    def _file(self, username):
        return Path(os.environ["TEST_KEYRING"], username)

    def get_password(self, service, username):
        return self._file(username).read_text() if self._file(username).exists() else None

    def set_password(self, service, username, password):
        self._file(username).write_text(password)

    def delete_password(self, service, username):
        self._file(username).unlink()
