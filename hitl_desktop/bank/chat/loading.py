"""Makes one of the two built-in assistants, with all that it has learned loaded."""

from collections.abc import Awaitable
from datetime import date

from hitl_desktop.bank.chat.assistant import OfflineModel
from hitl_desktop.bank.chat.known import Known, known
from hitl_desktop.bank.chat.reader import Reader
from hitl_desktop.core.settings import OFFLINE
from hitl_desktop.engine.models.protocol import Model
from hitl_desktop.engine.workspace.application import Complete, Read


def load(name: str, read: Read, complete: Complete) -> Model:
    def read_known() -> Awaitable[Known]:
        return read(lambda t: known(t.session, t.now_ms))

    Reader(Known(), date(2000, 1, 1)).read("Loading all the words today")
    if name == OFFLINE:
        return OfflineModel(read_known)
    from hitl_desktop.bank.chat.local.model import LocalModel

    return LocalModel(read_known, complete)
