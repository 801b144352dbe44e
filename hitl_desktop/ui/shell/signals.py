"""When the system asks the process to end, the window closes as by its button."""

import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QSocketNotifier
from PySide6.QtWidgets import QWidget


@contextmanager
def closing_on_sigterm(window: QWidget) -> Iterator[None]:
    """A Python handler does not run while Qt waits for events, so a socket wakes Qt."""
    reading, writing = socket.socketpair()
    writing.setblocking(False)
    notifier = QSocketNotifier(reading.fileno(), QSocketNotifier.Type.Read, window)

    def woken() -> None:
        if signal.SIGTERM in reading.recv(64):
            window.close()

    notifier.activated.connect(woken)
    earlier_socket = signal.set_wakeup_fd(writing.fileno())
    earlier_handler = signal.signal(signal.SIGTERM, lambda *_: None)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier_handler)
        signal.set_wakeup_fd(earlier_socket)
        notifier.setEnabled(False)
        reading.close()
        writing.close()
