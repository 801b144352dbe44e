"""Typed settings that belong to one workspace and change inside its transactions."""

from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict
from sqlmodel import Session

from hitl_desktop.engine.storage.tables import SettingRow


class StoredSetting(BaseModel):
    """A subclass names its `key` and gives every field a default."""

    model_config = ConfigDict(frozen=True)
    key: ClassVar[str]

    @classmethod
    def load(cls, session: Session) -> Self:
        row = session.get(SettingRow, cls.key)
        return cls.model_validate(row.value) if row else cls()

    def save(self, session: Session) -> None:
        session.merge(SettingRow(key=self.key, value=self.model_dump(mode="json")))
