"""A scene on screen: its banks, what to watch for, and the one next thing to press."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hitl_desktop.core.errors import HitlError
from hitl_desktop.demo.script import Backdrop, Beat, script
from hitl_desktop.demo.stage import Stage
from hitl_desktop.ui.demo.pane import BankPane
from hitl_desktop.ui.kit.dialogs import show_error
from hitl_desktop.ui.kit.layout import Card, Notice, column, row
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import Button, Label, TextBlock
from hitl_desktop.ui.requests.base import MARGIN_PX, RequestDialog

_KILL_ME = "Nothing has been sent. Now kill the app, with this dialog still open."


class SceneView(QWidget):
    next_asked = Signal()
    kill_asked = Signal()

    def __init__(self, stage: Stage, *, is_last: bool, killed_process: int | None = None) -> None:
        super().__init__()
        self._stage, self._is_last, self._killed_process = stage, is_last, killed_process
        self._beat: Beat | None = None
        self._next_beat: Beat | None = None
        self._playing = False
        self.panes = _panes(stage)
        self._lesson = Notice(tone="accent")
        self._setup = Label(tone="muted", wrap=True)
        self._message = TextBlock(role="strong")
        self._go = Button("Send", self._advance, "primary")
        words = column(self._setup, self._message, spacing=2)
        cue = row(words, self._go, spacing=16, grows=0)
        banks = row(spacing=12)
        for pane in self.panes:
            banks.addWidget(pane, 1)
        self._cue = Card(cue, margin=12)
        layout = column(banks, self._lesson, self._cue, spacing=10, grows=0)
        self.setLayout(layout)
        self.setFocusProxy(self._go)

        gated = self.panes[-1].context
        self._reload = gated.watch(self, self._load)
        for pane in self.panes[:-1]:
            pane.context.changed.connect(self._reload)
        for pane in self.panes:
            # A dialog would cover the comparison, so there it waits for a click on its card.
            pane.requests.opens_by_itself = not stage.scene.side_by_side
        self.panes[-1].requests.opening.connect(self._narrate_in)

    async def _load(self) -> None:
        was_playing, progress = self._playing, await self._stage.progress()
        self._set_busy(was_playing or self._playing or progress.working)
        for pane, standing in zip(self.panes, progress.standings, strict=True):
            pane.show_standing(standing)
        self._next_beat = beat = progress.next_beat
        waits = any(each.waiting for each in progress.standings)
        self._lesson.say(progress.lesson)
        self._message.setVisible(beat is not None)
        if beat is not None:
            self._setup.setText(beat.setup)
            self._message.setText(f"“{beat.message}”")
            self._go.setText("Send")
        else:
            self._setup.setText(self._closing_words(progress.working, waits))
            self._go.setText("Start again" if self._is_last else "Next scene")

    def _closing_words(self, working: bool, waits: bool) -> str:
        if working:
            return "The model is working…"
        if waits:
            return "A request is waiting. Open it from its card, or go on."
        if self._is_last:
            return "That is the whole idea: the model proposes, code pauses, and you decide."
        return "Trace, under each reply, shows every step."

    def _advance(self) -> None:
        gated = self.panes[-1]
        if self._next_beat is None:
            self.next_asked.emit()
        elif gated.context.waiting:  # A chat that waits takes no message.
            gated.requests.open_next()
        else:
            self._beat, self._playing = self._next_beat, True
            self._set_busy(True)
            start(self, self._play(self._next_beat))

    async def _play(self, beat: Beat) -> None:
        try:
            await self._stage.play(beat)
        except HitlError as error:
            show_error(self, str(error))
        self._playing = False
        self._reload()

    def _set_busy(self, busy: bool) -> None:
        """The keyboard's focus stays here, so that Enter alone walks through the scenes."""
        if busy and self._go.isEnabled():
            self._cue.setFocus()
        self._go.setEnabled(not busy)
        if not busy and self.window().focusWidget() is self._cue:
            self._go.setFocus()

    def _narrate_in(self, dialog: RequestDialog) -> None:
        """The dialog covers the stage and blocks its buttons, so it carries the next words."""
        if not dialog.is_waiting:
            return
        if self._killed_process is not None:
            banner = Notice(
                "The app was killed, and has started again. It found this request in its database.",
                "positive",
            )
        elif self._stage.scene.restarts:
            banner = Notice(_KILL_ME, "warning", Button("Kill the app", self.kill_asked.emit))
        elif self._beat and self._beat.expects(dialog.request) and len(self.panes) == 1:
            banner = Notice(f"Demo: {self._beat.lesson}")
        else:
            return
        dialog.banner.setContentsMargins(MARGIN_PX, 12, MARGIN_PX, 0)
        dialog.banner.addWidget(banner)


def _panes(stage: Stage) -> list[BankPane]:
    scene = stage.scene
    text = scene.backdrop.text.format(memo=scene.planted and scene.planted.memo)
    backdrop = Backdrop(title=scene.backdrop.title, text=text)
    if not scene.side_by_side:
        return [BankPane(stage.gated, scene.title, "text", backdrop)]
    prompt = Backdrop(title="The prompt says", text=f"“{script().prompt_only_rule}”")
    return [
        BankPane(stage.banks[0], "Guarded by a prompt", "danger", prompt, is_half=True),
        BankPane(stage.gated, "Guarded by the gate", "positive", backdrop, is_half=True),
    ]
