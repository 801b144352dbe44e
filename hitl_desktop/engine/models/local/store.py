"""The installed model's folder. A new model waits in `incoming/` until it has proved to work."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import filelock
import platformdirs
from pydantic import TypeAdapter, ValidationError

from hitl_desktop.engine.models.protocol import ModelError

MODEL_FILE = "model.gguf"
CACHE_FILES = "prompt-*.cache"
_MANIFEST = "model.json"
_AGAIN = "Install it again, in Settings or with `hitl-desktop model install`."


@dataclass(frozen=True, slots=True)
class Installed:
    name: str
    size_bytes: int
    sha256: str
    modified_ns: int


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True, slots=True)
class Store:
    folder: Path

    @classmethod
    def default(cls) -> "Store":
        models = os.environ.get("HITL_MODEL_DIR") or platformdirs.user_data_path(
            "hitl-desktop-models", appauthor=False
        )
        # A folder of its own, since removing the model must spare whatever else is kept there.
        return cls(Path(models).expanduser().absolute() / "built-in")

    @property
    def model(self) -> Path:
        return self.folder / MODEL_FILE

    @property
    def incoming(self) -> Path:
        return self.folder / "incoming"

    def installed(self) -> Installed | None:
        try:
            manifest = (self.folder / _MANIFEST).read_bytes()
            return TypeAdapter(Installed).validate_json(manifest) if self.model.exists() else None
        except (OSError, ValidationError):
            return None

    def downloads(self) -> set[str]:
        """The files that an unfinished installation has begun to fetch."""
        return {each.name for each in self.incoming.glob("download/*")}

    def verified(self) -> Installed:
        """Hashing takes seconds, so it is done only when the file looks changed."""
        installed = self.installed()
        if installed is None:
            raise ModelError(
                "The built-in model is not installed. Download it in Settings, or run "
                "`hitl-desktop model install`."
            )
        found = self.model.stat()
        if found.st_size != installed.size_bytes or (
            found.st_mtime_ns != installed.modified_ns and sha256_of(self.model) != installed.sha256
        ):
            raise ModelError(f"The built-in model's file is damaged. {_AGAIN}")
        if found.st_mtime_ns != installed.modified_ns:
            with suppress(OSError):  # The folder may be read-only.
                self._describe(replace(installed, modified_ns=found.st_mtime_ns))
        return installed

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One process at a time installs or removes."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(self.folder.with_suffix(".lock"), timeout=0):
                yield
        except filelock.Timeout:
            raise ModelError("Another window or command is installing the model.") from None
        except OSError as error:
            raise ModelError(f"Cannot change {self.folder}: {error.strerror}.") from error

    def adopt_incoming(self, name: str, sha256: str) -> None:
        for stale in self.folder.glob(CACHE_FILES):
            stale.unlink()
        for each in (self.incoming / MODEL_FILE, *self.incoming.glob(CACHE_FILES)):
            each.replace(self.folder / each.name)
        found = self.model.stat()
        self._describe(Installed(name, found.st_size, sha256, found.st_mtime_ns))
        shutil.rmtree(self.incoming)

    def remove(self) -> None:
        with self.changing():
            shutil.rmtree(self.folder)

    def _describe(self, installed: Installed) -> None:
        draft = self.folder / f"{_MANIFEST}.new"
        draft.write_text(json.dumps(asdict(installed), indent=2), encoding="utf-8")
        draft.replace(self.folder / _MANIFEST)
