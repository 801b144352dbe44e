import shutil
import sqlite3
from importlib import import_module
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import CheckConstraint, inspect
from sqlmodel import SQLModel

import hitl_desktop
from hitl_desktop.engine.storage import schema
from hitl_desktop.engine.storage.errors import StorageError
from tests.support.harness import open_app, sql


def later_migration(tmp_path, monkeypatch, body):
    folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    (folder / "versions" / "9000_later.py").write_text(
        "from alembic import op\n"
        f"revision, down_revision = '9000', {schema.known_revisions()[-1]!r}\n"
        f"def upgrade():\n    {body}\n"
    )
    monkeypatch.setattr(schema, "MIGRATIONS", folder)


async def test_the_migrations_build_exactly_the_models_tables(data_dir):
    package = Path(hitl_desktop.__file__).parent
    for path in package.rglob("tables.py"):
        import_module(".".join(path.relative_to(package.parent).with_suffix("").parts))

    def differences(transaction):
        connection = transaction.session.connection()
        checks = {
            (name, check["name"], check["sqltext"])
            for name in SQLModel.metadata.tables
            for check in inspect(connection).get_check_constraints(name)
        }
        return compare_metadata(MigrationContext.configure(connection), SQLModel.metadata), checks

    async with open_app(data_dir) as app:
        changes, checks = await app.workspace.read(differences)

    assert changes == []
    assert checks == {
        (name, each.name, str(each.sqltext))
        for name, table in SQLModel.metadata.tables.items()
        for each in table.constraints
        if isinstance(each, CheckConstraint)
    }
    guarded = sql(
        data_dir, "SELECT tbl_name, count(*) FROM sqlite_master WHERE type = 'trigger' GROUP BY 1"
    )
    tables = SQLModel.metadata.tables.items()
    assert dict(guarded) == {name: 2 for name, table in tables if table.info.get("append_only")}


async def test_a_backup_is_made_before_a_migration(data_dir, tmp_path, monkeypatch):
    async with open_app(data_dir) as app:
        paused = await app.ask("Send $1,500 to bob")
    before = schema.known_revisions()[-1]
    later_migration(tmp_path, monkeypatch, "op.execute('CREATE TABLE later (x)')")

    async with open_app(data_dir) as app:
        assert await app.pending() == paused.pending

    (backup,) = (data_dir / "backups").iterdir()
    assert schema.stored_revision(backup) == before
    assert sql(data_dir, "SELECT count(*) FROM later") == [(0,)]


async def test_a_migration_that_fails_half_way_changes_nothing(data_dir, tmp_path, monkeypatch):
    async with open_app(data_dir):
        pass
    later_migration(tmp_path, monkeypatch, "op.execute('DROP TABLE payee'); op.execute('nonsense')")

    for _ in range(2):
        with pytest.raises(StorageError):
            async with open_app(data_dir):
                pass

    assert len(list((data_dir / "backups").iterdir())) == 1
    assert sql(data_dir, "SELECT count(*) FROM payee WHERE name = 'Bob'") == [(1,)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "newer version"),
        ("DROP TABLE alembic_version", "not a HITL Desktop database"),
    ],
)
async def test_a_newer_or_foreign_file_is_refused_untouched(data_dir, change, message):
    async with open_app(data_dir):
        pass
    sql(data_dir, change)
    before = (data_dir / "practice.sqlite3").read_bytes()

    with pytest.raises(StorageError, match=message):
        async with open_app(data_dir):
            pass

    assert (data_dir / "practice.sqlite3").read_bytes() == before


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE account SET balance_minor = -1 WHERE name = 'Checking'",
        "UPDATE entry SET amount_minor = 0.5",
        "UPDATE audit_event SET actor = 'nobody'",
        "DELETE FROM audit_event",
        "DELETE FROM transfer",
    ],
)
async def test_the_file_itself_refuses_overdrafts_floats_and_rewrites(data_dir, statement):
    async with open_app(data_dir):
        pass
    with pytest.raises(sqlite3.IntegrityError):
        sql(data_dir, statement)
