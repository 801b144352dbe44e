"""Real disks that are full or read-only, in a mount namespace. Root ignores mere permissions."""

import json
import shlex
import shutil
import subprocess

import pytest

from hitl_desktop.engine.storage.backups import contents_of
from tests.support.billing import Routine
from tests.support.harness import command_line, open_app
from tests.support.paths import ROOT

RELEASED = ROOT / "tests" / "old_databases" / "format-0001" / "practice.sqlite3"


@pytest.fixture
def disk(tmp_path):
    """Runs a shell script in which `disk` is a disk of 2 MB, and `app` uses it for its data."""
    (tmp_path / "disk").mkdir()

    def run(script):
        app = f'app() {{ {shlex.join(command_line("disk"))} "$@"; }}'
        whole = f"set -e; mount -t tmpfs -o size=2m none disk; {app}; {script}"
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", whole]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    if not shutil.which("unshare") or run("true").returncode:
        pytest.skip("This system gives no private mount namespace")
    return run


@pytest.mark.parametrize("files", ["own.sqlite3", "own.sqlite3 own.sqlite3-wal", "own.sqlite3*"])
async def test_a_read_only_disk_can_be_read_exported_and_backed_up(disk, data_dir, tmp_path, files):
    """Closed in good order, or with its last commits still in the log."""
    async with open_app(data_dir, workspace="own") as app:
        await Routine(app.workspace, tmp_path).open_account()
        left = shutil.copytree(data_dir, tmp_path / "left") if files != "own.sqlite3" else data_dir
    done = disk(
        f"(cd {left} && cp {files} ../disk); mount -o remount,ro disk; export HITL_WORKSPACE=own;"
        "app accounts --json > accounts; app export all.csv; app backup own.backup"
    )
    assert done.returncode == 0, done.stderr
    assert len(json.loads((tmp_path / "accounts").read_text())) == 1
    assert "-100.00" in (tmp_path / "all.csv").read_text(encoding="utf-8")
    assert contents_of(tmp_path / "own.backup").rows == 1


def test_an_upgrade_on_a_full_disk_leaves_no_part_of_a_backup(disk, tmp_path):
    done = disk(
        f"cp {RELEASED} disk; head -c 100000 /dev/zero > disk/spare;"
        "cat /dev/zero > disk/filler || rm disk/spare;"
        "if app accounts; then exit 1; fi; ls -A disk/backups > when-full;"
        "rm disk/filler; app accounts; ls -A disk/backups > afterwards"
    )
    assert done.returncode == 0, done.stderr
    assert "disk is full" in done.stderr
    assert (tmp_path / "when-full").read_text() == ""
    assert len((tmp_path / "afterwards").read_text().split()) == 1


async def test_a_full_disk_neither_stops_a_backup_nor_condemns_one(disk, data_dir, tmp_path):
    async with open_app(data_dir):
        pass
    done = disk(
        "cp data/practice.sqlite3 disk; cat /dev/zero > disk/filler || true; app backup copy;"
        "if app restore copy; then exit 1; fi; rm disk/filler; app restore copy"
    )
    assert done.returncode == 0, done.stderr
    assert "No space left" in done.stderr.partition("hitl-desktop:")[2]
    assert "damaged" not in done.stderr
