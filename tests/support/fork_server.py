"""A program: imports what one kind of child needs, and forks a child for each request of `forks`.

python -P fork_server.py KIND SOCKET
"""

import atexit
import gc
import io
import json
import os
import pkgutil
import runpy
import socket
import sys
from importlib import import_module


def import_all(*packages):
    for package in packages:
        folders = import_module(f"hitl_desktop.{package}").__path__
        for module in pkgutil.iter_modules(folders, f"hitl_desktop.{package}."):
            import_module(module.name)


def command():
    import_module("alembic.command")
    import_all("cli", "bank.tools", "bank.tools.spending", "bank.services", "bank.chat")
    import_module("hitl_desktop.bank.chat.loading").load("offline", None, None)
    import_module("sqlalchemy.orm").configure_mappers()


def window():
    command()
    import_all("ui.shell", "ui.statements", "ui.accounts", "ui.settings")


def model_worker():
    from hitl_desktop.engine.models import environment, worker

    environment.withhold()
    worker._litellm()
    import_module("openai.resources")  # Else the first request loads these.


def local_model_worker():
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
    import_all("engine.models.local")


def document_worker():
    from hitl_desktop.bank.formats.bills.files import read_bill

    import_module("hitl_desktop.bank.formats.bills.printed")
    # The first bill loads the names of months and the formats of accounts.
    read_bill(b"Pay 1.00 EUR to DE89370400440532013000 by 1 May 2030", lambda _: None)


def serve(channel):
    """Returns only in a child, with its request and its standard streams."""
    channel.send(b"ready")
    while True:
        request, streams, *_ = socket.recv_fds(channel, 2**17, 3)
        if not request:
            os._exit(0)
        # The parent in between ends at once, so that the test adopts the child.
        if (between := os.fork()) == 0:
            if (child := os.fork()) == 0:
                return json.loads(request), streams
            channel.send(str(child).encode())
            os._exit(0)
        os.waitpid(between, 0)
        channel.send(b"adopted")
        for each in streams:
            os.close(each)


def take_streams(streams):
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(streams[number], number)
        os.close(streams[number])
        old = getattr(sys, name)
        buffering = 0 if number and old.write_through else -1
        new = io.TextIOWrapper(
            os.fdopen(number, "wb" if number else "rb", buffering, closefd=False),
            old.encoding,
            old.errors,
            line_buffering=name == "stderr" or os.isatty(number),
            write_through=old.write_through,
        )
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)


def leave(statuses):
    """Unloading every module would take longer than most commands do."""
    if statuses and isinstance(statuses[0], int):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(statuses[0])


def main(kind, descriptor):
    atexit.register(leave, statuses := [])  # The first to register is the last to run.
    gc.disable()
    globals()[kind]()
    gc.freeze()
    gc.enable()
    with socket.socket(fileno=int(descriptor)) as channel:
        request, streams = serve(channel)
    take_streams(streams)
    os.chdir(request["folder"])
    os.environ.update(request["environment"])
    sys.path[:0], sys.argv[1:] = request["path"], request["arguments"]
    try:
        runpy.run_module(request["module"], run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        if "PySide6" not in sys.modules:  # Qt can crash while it is unloaded, which must show.
            statuses.append(ending.code)
        raise


if __name__ == "__main__":
    main(*sys.argv[1:])
