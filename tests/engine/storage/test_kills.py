"""A kill at each step of an upgrade and of a restore."""

import os
import shutil
import subprocess
import sys

import pytest

from hitl_desktop.app.backups import back_up
from hitl_desktop.engine.storage.backups import contents_of, damage_in
from tests.support.harness import open_app
from tests.support.paths import ROOT

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="Each death is a fork")


def after_each_kill(folder, *command):
    """Whatever has a backup's name is whole, and so is the workspace."""
    program = [sys.executable, "-m", "tests.support.dying", folder, *command]
    subprocess.run(program, cwd=ROOT, check=True, capture_output=True)
    left = list(folder.glob("[1-9]*"))
    for data_dir in left:
        for path in (data_dir / "practice.sqlite3", *data_dir.rglob("*.backup")):
            assert damage_in(path) is None, path
    return left


async def test_a_killed_upgrade_leaves_one_whole_backup_once_it_is_done(tmp_path):
    (tmp_path / "kills" / "0").mkdir(parents=True)
    shutil.copy(ROOT / "tests/old_databases/format-0001/practice.sqlite3", tmp_path / "kills" / "0")
    left = after_each_kill(tmp_path / "kills", "accounts")
    assert any(list(each.glob("backups/.part-*")) for each in left)
    for data_dir in left:
        async with open_app(data_dir):
            assert [each.suffix for each in (data_dir / "backups").iterdir()] == [".backup"]


async def test_a_killed_restore_is_done_or_not_and_what_it_replaced_is_kept(data_dir, tmp_path):
    async with open_app(data_dir) as app:
        await back_up(app.workspace.options, tmp_path / "earlier")
        await app.ask("Send $20 to Bob")
        shutil.copytree(data_dir, tmp_path / "kills" / "0")  # The payment is only in the log.
    earlier, later = contents_of(tmp_path / "earlier"), contents_of(data_dir / "practice.sqlite3")
    seen = set()
    for left in after_each_kill(tmp_path / "kills", "restore", tmp_path / "earlier"):
        kept = [contents_of(each) for each in left.glob("backups/*.backup")]
        seen.add((contents_of(left / "practice.sqlite3"), *kept))
    assert seen == {(later,), (later, later), (earlier, later)}
