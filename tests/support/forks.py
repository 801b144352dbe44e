"""Starts the app's processes as forks of one that has their imports done, which saves seconds.

Each is still a real child of the test, with its own pipes, signals and exit status. A plain start
is kept off Linux, and wherever the environment or an option of `Popen` could make a difference.
"""

import ctypes
import inspect
import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import cache
from pathlib import Path

# By module or first argument: the function of `fork_server` that prepares for it.
_KINDS = {
    "hitl_desktop": "command",
    "--model-worker": "model_worker",
    "--local-model-worker": "local_model_worker",
    "--document-worker": "document_worker",
    "tests.faults.doomed": "command",
    "tests.support.dying": "command",
    "tests.crash.killer": "command",
    "tests.crash.year": "command",
    "tests.support.paused_window": "window",
    "tests.support.window_user": "window",
}
# They differ from test to test, and no import reads them.
_PER_TEST = ("HITL_DATA_DIR", "HITL_MODEL_DIR", "HITL_API_KEY", "PYTEST_CURRENT_TEST")
# Importing Qt or the text recogniser sets these, in a child too.
_OF_LIBRARIES = ("PYSIDE6_OPTION_PYTHON_ENUM", "ORT_DISABLE_TELEMETRY", "LD_LIBRARY_PATH")
_SPECIAL = ("executable", "preexec_fn", "pass_fds", "shell", "start_new_session")
_PIPES = ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")
_PR_SET_CHILD_SUBREAPER = 36

_start_plainly = subprocess.Popen._execute_child
_servers = {}
_one_at_a_time = threading.Lock()


class _Server:
    def __init__(self, kind, environment):
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        script = Path(__file__).with_name("fork_server.py")
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", script, kind, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                env=environment,
                pass_fds=[theirs.fileno()],
            )
        assert self._channel.recv(16) == b"ready", f"The server of {kind} forks did not start."

    def fork(self, request, streams):
        prctl = ctypes.CDLL(None).prctl
        prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        try:
            socket.send_fds(self._channel, [json.dumps(request).encode()], streams)
            pid = int(self._channel.recv(16))
            assert self._channel.recv(16) == b"adopted"
            return pid
        finally:
            prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)

    def close(self):
        self._channel.close()
        self._process.wait()


def _without(environment, *names):
    return {name: value for name, value in environment.items() if name not in names}


@cache
def _usual():
    return _without(os.environ, *_PER_TEST)


def _request(call, usual):
    """None if the child must start plainly."""
    environment = os.environ if call["env"] is None else call["env"]
    is_usual = _without(environment, *_PER_TEST, *_OF_LIBRARIES) == _without(usual, *_OF_LIBRARIES)
    if not is_usual or any(call[each] for each in _SPECIAL):
        return None
    folder = str(Path(call["cwd"] or ".").resolve())
    match [os.fsdecode(each) for each in call["args"]]:
        case [sys.executable, "-P", "-m", module, *arguments] if module in _KINDS:
            path = []
        case [sys.executable, "-m", module, *arguments] if module in _KINDS:
            path = [folder]
        case _:
            return None
    own = {name: environment[name] for name in _PER_TEST if name in environment}
    return {
        **{"kind": _KINDS.get("".join(arguments[:1]), _KINDS[module]), "environment": own},
        **{"module": module, "arguments": arguments, "folder": folder, "path": path},
    }


@contextmanager
def forking():
    """For one test. The environment of the first is the one that the servers have."""
    usual = _usual()

    def start(process, *given):
        call = inspect.signature(_start_plainly).bind(process, *given).arguments
        if (request := _request(call, usual)) is None:
            return _start_plainly(process, *given)
        ends = (call["p2cread"], call["c2pwrite"], call["errwrite"])
        streams = [number if end == -1 else end for number, end in enumerate(ends)]
        with _one_at_a_time:
            if (kind := request["kind"]) not in _servers:
                _servers[kind] = _Server(kind, usual)
            process.pid = _servers[kind].fork(request, streams)
        process._child_created = True
        return process._close_pipe_fds(*(call[each] for each in _PIPES))

    if sys.platform == "linux":  # Only there can a process adopt another's child.
        subprocess.Popen._execute_child = start
    try:
        yield
    finally:
        subprocess.Popen._execute_child = _start_plainly


def close():
    while _servers:
        _servers.popitem()[1].close()
