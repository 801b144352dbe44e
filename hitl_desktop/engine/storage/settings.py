"""Typed settings that belong to one workspace and change inside its transactions."""

from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict
from sqlmodel import Session, select

from hitl_desktop.engine.storage.memo import remembered, snapshot
from hitl_desktop.engine.storage.tables import SettingRow


@remembered
def _stored(session: Session) -> dict[str, Any]:
    return {each.key: each.value for each in snapshot(session, select(SettingRow))}


class StoredSetting(BaseModel):
    """A subclass names its `key` and gives every field a default."""

    model_config = ConfigDict(frozen=True)
    key: ClassVar[str]

    @classmethod
    def load(cls, session: Session) -> Self:
        value = _stored(session).get(cls.key)
        return cls() if value is None else cls.model_validate(value)

    def save(self, session: Session) -> None:
        session.merge(SettingRow(key=self.key, value=self.model_dump(mode="json")))
