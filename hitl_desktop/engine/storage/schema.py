"""Brings a file up to this version's schema. Alembic is imported only when that is due."""

from contextlib import closing
from pathlib import Path

from hitl_desktop.core.clock import system_clock
from hitl_desktop.core.files import replacing
from hitl_desktop.engine.storage import series
from hitl_desktop.engine.storage.engine import connect, engine_for
from hitl_desktop.engine.storage.errors import Damaged, StorageError

MIGRATIONS = Path(__file__).parent / "migrations"


def known_revisions() -> list[str]:
    """Oldest first. A migration's file name begins with its revision."""
    return sorted(path.name.split("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def stored_revision(path: Path) -> str | None:
    """None for a new file. Only reads, so that a file which is refused stays untouched."""
    tables, row = set(), None
    if path.exists():
        if path.stat().st_size == 0:  # A new file is never empty, so this one has lost its content.
            raise Damaged(path, f"{path} is empty.")
        with closing(connect(path, read_only=True)) as connection:
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            if "alembic_version" in tables:
                row = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    if not tables:
        if series.has_backups(path):
            raise Damaged(path, f"{path} is missing, but there are backups of it.")
        return None
    if row is None:
        raise Damaged(path, f"{path} is not a HITL Desktop database. It was left as it is.")
    if row[0] not in known_revisions():
        raise StorageError(
            f"{path} was saved by a newer version of HITL Desktop (format {row[0]}). "
            "It was left as it is. Update the app to open it."
        )
    return str(row[0])


def is_current(path: Path) -> bool:
    return stored_revision(path) == known_revisions()[-1]


def upgrade(path: Path) -> None:
    """Migrate in one transaction, after a backup. The caller holds the workspace's lock."""
    revision = stored_revision(path)
    if revision == known_revisions()[-1]:
        return
    if revision is not None:
        series.add(path, f"format-{revision}", system_clock())
    elif not path.exists():
        series.make_way(path, system_clock())  # An earlier file's log would damage the new one.
        with replacing(path) as draft:
            connect(draft, read_only=False).close()  # This writes the first page.
    _migrate(path)


def _migrate(path: Path) -> None:
    from alembic import command
    from alembic.config import Config

    with closing(connect(path, read_only=False)) as driver:
        # Rebuilding a table with foreign keys on would empty its cascading children.
        driver.execute("PRAGMA foreign_keys = OFF")
        with engine_for(driver).begin() as connection:
            driver.execute("BEGIN IMMEDIATE")
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
            if driver.execute("PRAGMA foreign_key_check").fetchone():
                raise StorageError(f"Upgrading {path} would break its links, so it was not done.")
