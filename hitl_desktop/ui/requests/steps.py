"""Draws long content a little at a time, so that the window never stalls."""

from collections import deque
from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer, Signal

Drawing = Iterator[int]
"""Yields what each piece of work cost, counted in characters of text."""

WIDGET_COST = 250

_COST_OF_A_STEP = 4_000


class Steps(QObject):
    finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._left: deque[Drawing] = deque()
        self._timer = QTimer(self, singleShot=True, interval=1)
        self._timer.timeout.connect(self._step)

    @property
    def is_finished(self) -> bool:
        return not self._left

    def add(self, drawing: Drawing) -> None:
        """The first step is taken at once, which is all that a short drawing needs."""
        self._left.append(drawing)
        self._step()

    def finish(self) -> None:
        while self._left:
            self._step()

    def drop(self) -> None:
        self._left.clear()

    def _step(self) -> None:
        room = _COST_OF_A_STEP
        while self._left and room > 0:
            if (cost := next(self._left[0], None)) is None:
                self._left.popleft()
            else:
                room -= cost
        if self._left:
            self._timer.start()
        else:
            self.finished.emit()
