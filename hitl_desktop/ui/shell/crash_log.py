"""An error that nothing expected is logged and shown, and the app stays up."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from hitl_desktop.ui.kit.dialogs import MessageDialog, show_error

_MAX_LOG_BYTES = 1_000_000

_log = logging.getLogger(__name__)


@contextmanager
def logging_crashes(loop: asyncio.AbstractEventLoop, log_file: Path) -> Iterator[None]:
    handler = RotatingFileHandler(
        log_file, maxBytes=_MAX_LOG_BYTES, backupCount=1, encoding="utf-8", delay=True
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)
    callers = sys.excepthook, logging.raiseExceptions
    logging.raiseExceptions = False  # A log that cannot be written is no reason for more errors.
    shown: MessageDialog | None = None

    def report(message: str, error: BaseException | None) -> None:
        nonlocal shown
        _log.error(message, exc_info=error)
        # An error in painting comes back with every frame, and one dialog is enough.
        if error is None or (shown is not None and isValid(shown)):
            return
        shown = show_error(
            QApplication.activeModalWidget() or QApplication.activeWindow(),
            f"The app met an error that it did not expect ({type(error).__name__}). What was "
            f"saved is safe, and you can carry on. The details are in {log_file}.",
            "Something went wrong",
        )

    sys.excepthook = lambda _, error, __: report("Unexpected error in the window", error)
    loop.set_exception_handler(lambda _, about: report(about["message"], about.get("exception")))
    try:
        yield
    finally:
        sys.excepthook, logging.raiseExceptions = callers  # No window is left to show an error.
        logging.getLogger().removeHandler(handler)
        with suppress(OSError):
            handler.close()
