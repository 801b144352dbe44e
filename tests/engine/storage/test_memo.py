"""What is remembered is never older than the tables that it was read from."""

import pytest
from sqlalchemy import update
from sqlmodel import select

from hitl_desktop.bank.tables import AccountRow, PayeeRow
from hitl_desktop.engine.storage.memo import remembered, reused, snapshot
from tests.support.harness import open_app, sql

READS = []


@remembered
def payees(session):
    READS.append("payees")
    return snapshot(session, select(PayeeRow).order_by(PayeeRow.id))


@remembered
def first_name(session):
    return payees(session)[0].name


def rename(session, name):
    session.exec(select(PayeeRow).order_by(PayeeRow.id)).first().name = name


@pytest.fixture
async def app(data_dir):
    async with open_app(data_dir) as app:
        app.name = lambda: app.workspace.read(lambda t: first_name(t.session))
        assert await app.name() == "Alice"
        READS.clear()
        yield app


async def test_it_outlasts_a_chat_and_a_change_to_another_table(app):
    await app.ask("Thanks")
    await app.workspace.write(lambda t: t.session.exec(update(AccountRow).values(holder="Me")))
    assert (await app.name(), READS) == ("Alice", [])


async def test_a_change_shows_at_once_and_also_through_another_function(app):
    def change(t):
        rename(t.session, "Ann")
        return first_name(t.session)

    assert (await app.workspace.write(change), await app.name()) == ("Ann", "Ann")


async def test_what_was_rolled_back_is_forgotten(app):
    def in_a_savepoint(t):
        with pytest.raises(KeyError, match="Ben"), t.session.begin_nested():
            in_all(t)
        return first_name(t.session)

    def in_all(t):
        rename(t.session, "Ben")
        raise KeyError(first_name(t.session))

    assert await app.workspace.write(in_a_savepoint) == "Alice"
    with pytest.raises(KeyError, match="Ben"):
        await app.workspace.write(in_all)
    assert await app.name() == "Alice"


async def test_another_process_is_seen(app, data_dir):
    sql(data_dir, "UPDATE payee SET name = 'Eve' WHERE name = 'Alice'")
    assert await app.name() == "Eve"


async def test_work_is_reused_only_while_its_inputs_come_out_equal(app):
    def result(t):
        return reused(t.session, "names", payees(t.session), object)

    first = await app.workspace.read(result)
    await app.workspace.write(lambda t: rename(t.session, "Alice"))
    assert await app.workspace.read(result) is first
    await app.workspace.write(lambda t: rename(t.session, "Ann"))
    assert await app.workspace.read(result) is not first
