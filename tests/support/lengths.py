"""How far simulations, sweeps and walks go: a short way by default, and all of it with `--long`."""

import os

VARIABLE = "HITL_TEST_LONG"  # The option sets it, so that child processes know too.


def is_long():
    return VARIABLE in os.environ


def length(short, long, variable=""):
    """The environment's `variable` overrules both."""
    return int(os.environ.get(variable, long if is_long() else short))
