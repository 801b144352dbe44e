"""A year of a monthly order, in processes that are killed at random, with a clock that jumps.

    python -m tests.crash.year FOLDER SEED ...

leaves a data folder for each seed in FOLDER, and prints how many processes were killed.
"""

import asyncio
import functools
import os
import signal
import sqlite3
import sys
import threading
from datetime import date, timedelta
from pathlib import Path
from random import Random

from tests.crash.killer import Mortal
from tests.crash.standing_order import DAYS, open_on
from tests.support.templates import share_compiled_statements

_JUMPS = (-40, -1, 0, 0, 1, 3, 9, 20, 31, 70)


def dies(data_dir, day, commit, side):
    child = os.fork()
    if child == 0:
        Mortal.commits, Mortal.die_at = 0, (commit, side)
        asyncio.run(open_on(data_dir, day))
        os._exit(0)
    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert ending in (0, -signal.SIGKILL)
    return ending != 0


def main(folder, seeds):
    share_compiled_statements()
    sqlite3.connect = functools.partial(sqlite3.connect, factory=Mortal)
    for seed in seeds:
        asyncio.run(open_on(folder / seed, DAYS[0]))
    for thread in set(threading.enumerate()) - {threading.current_thread()}:
        thread.join()
    kills = 0
    for seed in seeds:
        chance, day = Random(seed), date.fromisoformat(DAYS[0])
        while day.year < 2028:
            day += timedelta(chance.choice(_JUMPS))
            kills += dies(
                folder / seed, day, chance.randint(1, 4), chance.choice(("before", "after"))
            )
        assert not dies(folder / seed, day, 0, "never")
    print(kills)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
