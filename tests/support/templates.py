"""Spares a test what every new workspace repeats: migrating, filling and compiling statements."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy.util import LRUCache

from hitl_desktop.bank.application import Bank
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.paths import WORKSPACE_NAMES
from hitl_desktop.engine.storage import database, lock, series
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.engine.workspace.workspace import Workspace

folder = None
"""Where the templates are kept. With None, as in a child process, each workspace is made anew."""


def copy_for(options):
    """Put there what a first use would make, if this is a plain first use."""
    if (
        folder is None
        or options.workspace not in WORKSPACE_NAMES
        or getattr(options.application, "new", "no bank") is not None
        or any(options.data_dir.glob(f"{options.workspace}.*"))
        or series.has_backups(options.path)
    ):
        return
    template = _template(options.workspace, options.clock() if options.workspace != "own" else 0)
    lock.make_private(options.data_dir)
    shutil.copy(template, options.path)


def _template(workspace, now_ms):
    """The practice bank's history ends when it opens, so it must be of this day and not later."""
    day = folder / f"{workspace}-{local_date(now_ms) if now_ms else 'empty'}"
    made_ms = max((ms for each in day.glob("*") if (ms := int(each.name)) <= now_ms), default=None)
    options = Options(
        application=Bank(),
        data_dir=day / str(now_ms if made_ms is None else made_ms),
        workspace=workspace,
        clock=lambda: now_ms,
        keeps_backups=False,
    )
    if made_ms is None:
        with ThreadPoolExecutor() as thread:  # It leaves the test's event loop alone.
            thread.submit(asyncio.run, _open_once(options)).result()
    return options.path


async def _open_once(options):
    async with Workspace.open(options):
        pass


def share_compiled_statements():
    """SQLAlchemy keeps them for one engine and its dialect, and each opening has a new engine."""
    engine_for, compiled, first = database.engine_for, LRUCache(2000), {}

    def sharing(driver):
        engine = engine_for(driver)
        engine.dialect = first.setdefault("dialect", engine.dialect)
        engine.update_execution_options(compiled_cache=compiled)
        return engine

    database.engine_for = sharing
