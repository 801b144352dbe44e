"""SIMULATION_HISTORIES sets how many histories run at least, and SIMULATION_SEED picks other ones.

With `-s`, each test prints how often it reached each event.
"""

import os
import shutil
from collections import Counter
from random import Random

from tests.support.lengths import length

HISTORIES = length(5, 80, "SIMULATION_HISTORIES")
MOST_HISTORIES = max(HISTORIES, 80)
SEED = int(os.environ.get("SIMULATION_SEED", "1"))


def play_histories(play, template, folder, must_reach, least=0):
    """Goes on past HISTORIES until all of `must_reach` has happened, and fails if it never does.

    `play` gets a source of chance and a way to note its steps, with `folder` a fresh copy. It
    counts what it reached.
    """
    reached = Counter()
    for number in range(MOST_HISTORIES):
        if number >= max(HISTORIES, least) and reached.keys() >= must_reach:
            break
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(template, folder)
        steps = [f"History {number} of SIMULATION_SEED={SEED}:"]
        try:
            reached += play(Random(f"{SEED}/{number}"), steps.append) + Counter(histories=1)
        except Exception as error:
            error.add_note("\n".join(map(str, steps)))
            raise
    print("", *(f"{count:>9,} {event}" for event, count in sorted(reached.items())), sep="\n")
    assert not must_reach - reached.keys()
