"""What front ends listen to. Listeners are called on the event loop's thread."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Changed:
    """Something was committed, in that chat or, with None, elsewhere. Read again what you show."""

    conversation: str | None


@dataclass(frozen=True, slots=True)
class Streamed:
    """More of a reply. It is not stored until its turn ends, which a `Changed` announces."""

    conversation: str
    text: str


Event = Changed | Streamed


class Events:
    def __init__(self) -> None:
        self._listeners: list[Callable[[Event], None]] = []

    def subscribe(self, listener: Callable[[Event], None]) -> Callable[[], None]:
        """Returns the function that unsubscribes."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def changed(self, conversation: str | None = None) -> None:
        self._publish(Changed(conversation))

    def streamed(self, conversation: str, text: str) -> None:
        self._publish(Streamed(conversation, text))

    def _publish(self, event: Event) -> None:
        for listener in tuple(self._listeners):
            try:
                listener(event)
            except Exception:
                # A fault in a front end must not cut a run short.
                _log.exception("A listener failed")
