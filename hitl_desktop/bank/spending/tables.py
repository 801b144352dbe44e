from sqlmodel import Field

from hitl_desktop.engine.storage.tables import Row


class CategoryRule(Row, table=True):
    """A correction that the person made, which later transactions of the merchant follow."""

    __tablename__ = "category_rule"

    merchant: str = Field(primary_key=True)
    category: str
