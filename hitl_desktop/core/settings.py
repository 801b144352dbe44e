"""Choices that hold for every workspace, in `settings.json`. Never keys, and never limits."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from hitl_desktop.core.errors import HitlError
from hitl_desktop.core.files import replacing
from hitl_desktop.core.paths import WorkspaceName

OFFLINE = "offline"
LOCAL = "local"
_FILE_NAME = "settings.json"


def title_of(model: str) -> str:
    return {OFFLINE: "Offline assistant", LOCAL: "Built-in model"}.get(model, model)


class Settings(BaseModel):
    model: str = OFFLINE
    api_base: str | None = None
    theme: Literal["system", "light", "dark"] = "system"
    last_workspace: WorkspaceName = "practice"
    window_geometry: str = ""
    offers_local_model: bool = True
    shows_exact_call: bool = False
    second_backup_folder: str | None = None

    @classmethod
    def load(cls, data_dir: Path) -> "Settings":
        path = data_dir / _FILE_NAME
        try:
            return cls.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            return cls()
        except OSError as error:
            raise HitlError(f"Cannot read {path}: {error.strerror}.") from error
        except ValidationError as error:
            cause = error.errors()[0]["msg"]
            raise HitlError(f"{path} is damaged ({cause}). Delete it to reset it.") from error

    @classmethod
    def change(cls, data_dir: Path, **changes: object) -> None:
        cls.load(data_dir).model_copy(update=changes).save(data_dir)

    def save(self, data_dir: Path) -> None:
        with replacing(data_dir / _FILE_NAME) as draft:
            draft.write_text(self.model_dump_json(indent=2), encoding="utf-8")
