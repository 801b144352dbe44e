"""Kills a process between two of its steps on files.

    python -m tests.support.dying FOLDER ARGUMENT...

runs a command on a copy of the data folder FOLDER/0 for each such step, and leaves the copies in
FOLDER/1, FOLDER/2 and so on. The last is of the command that lived.
"""

import itertools
import os
import shutil
import signal
import sys
import threading
from pathlib import Path

from hitl_desktop.cli.main import run

_STEPS = ("os.rename", "os.remove", "sqlite3.connect")
_left = 0


def die_at(step):
    """Counted from now. At 0 the process lives."""
    global _left
    _left = step


def _count(event, _):
    global _left
    if _left and event in _STEPS:
        _left -= 1
        if not _left:
            os.kill(os.getpid(), signal.SIGKILL)


def watch_files():
    sys.addaudithook(_count)


def main(folder, arguments):
    def command(name):
        return ["--data-dir", str(shutil.copytree(folder / "0", folder / name)), *arguments]

    assert run(command("unharmed")) == 0  # Each fork then has all that it needs imported.
    for thread in set(threading.enumerate()) - {threading.current_thread()}:
        thread.join()
    watch_files()
    for step in itertools.count(1):
        line = command(str(step))
        if (child := os.fork()) == 0:
            die_at(step)
            os._exit(run(line))
        if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            sys.exit(status)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
