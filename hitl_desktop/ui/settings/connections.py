"""The feeds that bring statements into My money."""

from PySide6.QtWidgets import QLineEdit, QWidget

from hitl_desktop.bank.services.connections import Connection, Connections
from hitl_desktop.core.phrases import lines
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.dialogs import confirm
from hitl_desktop.ui.kit.formats import format_time, plural, to_ms
from hitl_desktop.ui.kit.layout import STRETCH, Card, Notice, clear, column, line_edit, row
from hitl_desktop.ui.kit.tasks import start, submit
from hitl_desktop.ui.kit.text import Button, ElidedLabel, Label
from hitl_desktop.ui.statements.syncing import sync_and_ask

_ABOUT = (
    "SimpleFIN is a paid service that fetches rows from banks in the US and Canada. It can only "
    "read. Make a set-up token at bridge.simplefin.org, and paste it here. The app then syncs "
    "up to three times a day while it is open."
)


class ConnectionsPage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._connections = context, Connections(context.workspace)
        self._shown: list[Connection] = []
        self._cards, self._told = column(spacing=12), Notice()
        self._token = line_edit("Set-up token", placeholder="Set-up token")
        self._token.setEchoMode(QLineEdit.EchoMode.Password)
        add = self._connect = Button(
            "Connect", lambda: submit(add, self._add(), self._refuse), "primary"
        )
        self._token.returnPressed.connect(add.click)
        adding = Card(
            Label("Add a SimpleFIN feed", "strong"),
            Label(_ABOUT, tone="muted", wrap=True),
            row(self._token, add, grows=0),
        )
        self.setLayout(column(self._cards, self._told, adding, STRETCH, spacing=12))
        context.watch(self, self._load)

    async def _load(self) -> None:
        if (listed := await self._connections.listed()) != self._shown:
            self._shown = listed
            clear(self._cards)
            for each in listed:
                self._cards.addWidget(self._card(each))

    def _card(self, connection: Connection) -> Card:
        last = connection.last_sync
        when = f"Last synced on {format_time(to_ms(last))}" if last else "Not synced yet"
        names = column(
            ElidedLabel(connection.name, "strong"), Label(when, "small", "muted"), spacing=1
        )
        sync = Button(
            "Sync now", lambda: start(self, self._sync(connection), replacing=connection.id)
        )
        remove = Button("Remove…", lambda: start(self, self._remove(connection)), "quiet")
        problems = [Notice(connection.error, "warning")] if connection.error else []
        return Card(row(names, remove, sync, grows=0), *problems)

    def _refuse(self, cause: str) -> None:
        self._told.say(cause, "danger")

    async def _add(self) -> None:
        """The window's own timer makes the first sync."""
        self._told.say("")
        await self._connections.add_simplefin(self._token.text())
        self._token.clear()
        self._connect.setEnabled(True)

    async def _sync(self, connection: Connection) -> None:
        self._told.say(f"Asking {connection.name}…", "accent")
        done = (await sync_and_ask(self._context, connection.id)).result
        if done is None or done.open_questions:
            self._told.say("")
            return
        said = f"Imported {plural(done.added, 'row')}." if done.added else "There is nothing new."
        self._told.say(lines([said, *done.notes[:3]]), "warning" if done.notes else "positive")

    async def _remove(self, connection: Connection) -> None:
        text = "The app forgets its link, and keeps its rows. Revoke the link at SimpleFIN too."
        if await confirm(self, f"Remove {connection.name}?", text, "Remove", danger=True):
            self._told.say("")
            await self._connections.remove(connection.id)
