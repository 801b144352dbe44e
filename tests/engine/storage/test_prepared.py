from datetime import date

import pytest
from sqlalchemy import bindparam
from sqlmodel import select

from hitl_desktop.bank.tables import AccountRow
from hitl_desktop.engine.storage.prepared import Rows, insert, update
from tests.support.harness import open_app

BY_NAME = Rows(select(AccountRow).where(AccountRow.name == bindparam("name")))
FIELDS = {"name": "It's", "name_key": "it's", "number": "", "currency": "EUR", "kind": "real"}


async def test_prepared_statements_and_the_orm_see_the_same_rows(data_dir):
    def write(transaction):
        row = insert(transaction.session, AccountRow, **FIELDS, balance_minor=5)
        update(transaction.session, row, balance_day=date(2026, 2, 3), balance_minor=None)
        return vars(row)

    def read(transaction):
        tracked = transaction.session.get(AccountRow, written["id"])
        tracked.holder = "Not yet flushed"
        return tracked.model_dump(), vars(BY_NAME.first(transaction.session, name="It's"))

    async with open_app(data_dir, workspace="own") as app:
        written = await app.workspace.write(write)
        by_orm, prepared = await app.workspace.read(read)

    assert by_orm == prepared == written | {"holder": "Not yet flushed"}
    assert (prepared["balance_day"], prepared["balance_minor"]) == (date(2026, 2, 3), None)


async def test_assigning_to_an_untracked_row_fails_rather_than_being_lost(data_dir):
    async with open_app(data_dir) as app:
        row = await app.workspace.read(lambda t: BY_NAME.first(t.session, name="Savings"))
    with pytest.raises(AttributeError):
        row.holder = "Nobody"
