from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.engine.services.inbox import Inbox
from hitl_desktop.engine.services.views import Request
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.formats import (
    format_count,
    format_relative,
    format_time,
    shortened,
    to_ms,
    worded,
    words,
)
from hitl_desktop.ui.kit.icons import Icon
from hitl_desktop.ui.kit.layout import STRETCH, Card, boxed, clear, column, row, scrolling
from hitl_desktop.ui.kit.page import EmptyState, Page
from hitl_desktop.ui.kit.tables import Column, Table
from hitl_desktop.ui.kit.text import Button, ElidedLabel, Label, icon_button
from hitl_desktop.ui.requests.wording import KIND_ICONS, OUTCOME_TONES, who

_AGE_TICK_MS = 30_000
_MAX_CARDS = 50
_SUMMARY_CHARS = 200
_DECIDED: tuple[Column[Request], ...] = (
    Column("Request", lambda r: shortened(worded(r.summary), _SUMMARY_CHARS)),
    Column(
        "Outcome", lambda r: words(r.status), 9, tone=lambda r: OUTCOME_TONES.get(r.status, "muted")
    ),
    Column("By", lambda r: who(r.decided_by or "", r.decided_via), 22, hide_below_px=760),
    Column("When", lambda r: format_time(r.decided_at or r.expires_at), 20, tone=lambda _: "muted"),
)


class InboxPage(Page):
    """It decides nothing itself: every request opens its own dialog."""

    def __init__(self, context: Context) -> None:
        super().__init__("Inbox", "Requests from all your chats. You decide them one at a time.")
        self._context = context
        self._drawn: object = None
        self._waiting_title = Label(role="heading")
        self._cards = column()
        self._card_list = scrolling(boxed(self._cards), "Waiting requests")
        self._card_list.setMinimumHeight(1)

        none_yet = Label("What you approve, decline or answer is kept here.", tone="muted")
        self.decided = Table("Decided requests", _DECIDED, boxed(row(STRETCH, none_yet, STRETCH)))
        self._open = Button("Open", self._open_selected)
        self._trace = Button("Trace", self._trace_selected, icon="trace")
        decided_title = row(Label("Decided", "heading"), STRETCH, self._trace, self._open)
        decided_title.setContentsMargins(0, 8, 0, 0)
        lists = column(self._waiting_title, self._card_list, decided_title, self.decided)
        lists.setStretch(1, 3)
        lists.setStretch(3, 2)
        self._lists = boxed(lists)
        self._empty = EmptyState(
            "inbox",
            "Nothing is waiting for you",
            "When the assistant needs your approval or an answer, the request waits here, "
            "even if you close the app.",
            Button("Start a chat", lambda: context.open_chat(None), "primary"),
        )
        for each in (self._lists, self._empty):
            self.body.addWidget(each, 1)
        self._lists.hide()
        self._empty.hide()

        self.decided.row_activated.connect(lambda request: context.open_request(request.id))
        self.decided.row_selected.connect(self._enable_buttons)
        ageing = QTimer(self, interval=_AGE_TICK_MS)
        ageing.timeout.connect(context.watch(self, self._load))
        ageing.start()

    async def _load(self) -> None:
        context, inbox = self._context, Inbox(self._context.workspace)
        waiting = await context.assistant.pending()
        titles = {chat.id: chat.title for chat in await Chats(context.workspace).newest_first()}
        count = await inbox.count_decided()
        await self.decided.load(
            count, lambda offset, limit: inbox.decided(offset=offset, limit=limit), keep_place=True
        )
        self._lists.setVisible(bool(waiting or count))
        self._empty.setVisible(not (waiting or count))
        self._show_waiting(waiting, titles)

    def _show_waiting(self, waiting: list[Request], titles: dict[str, str]) -> None:
        now_ms, first = self._context.now_ms(), waiting[:_MAX_CARDS]
        drawn = [
            len(waiting),
            *((r.id, titles.get(r.conversation), _timing(r, now_ms)) for r in first),
        ]
        if drawn == self._drawn:
            return  # Drawing again would take the keyboard's focus from a card.
        self._drawn = drawn
        self._waiting_title.setText(
            f"Waiting ({format_count(len(waiting))})" if waiting else "Waiting"
        )
        cards = [self._card(each, titles.get(each.conversation, ""), now_ms) for each in first]
        if not waiting:
            done = Icon("check", "positive", 34, disc=True)
            cards.append(
                Card(row(done, Label("Nothing is waiting for you."), spacing=12), margin=12)
            )
        elif more := len(waiting) - len(first):
            cards.append(Label(f"{format_count(more)} newer ones follow these.", tone="muted"))
        clear(self._cards)
        for card in cards:
            self._cards.addWidget(card)
            card.show()
        self._card_list.setMaximumHeight(self._cards.sizeHint().height())
        self._order_tabs(cards)

    def _card(self, request: Request, chat_title: str, now_ms: int) -> QWidget:
        context, summary = self._context, shortened(worded(request.summary), _SUMMARY_CHARS)
        where = f"in “{chat_title}”" if chat_title else "that you asked for"
        expires_soon = to_ms(request.expires_at) - now_ms < DAY_MS
        words = column(
            ElidedLabel(summary, "strong"),
            ElidedLabel(_timing(request, now_ms), "small", "warning" if expires_soon else "muted"),
            ElidedLabel(f"{request.kind.capitalize()} {where}", "small", "muted"),
            spacing=1,
        )
        review = Button("Review…", lambda: context.open_request(request.id), "primary")
        review.setAccessibleName(f"Review: {summary}")
        buttons = row(
            icon_button("chat", "Go to its chat", lambda: context.open_chat(request.conversation)),
            icon_button("trace", "Trace of its run", lambda: context.open_trace(request.run_id)),
            review,
            spacing=4,
        )
        line = row(
            Icon(KIND_ICONS[request.kind], "warning", 34, disc=True),
            words,
            buttons,
            spacing=12,
            grows=1,
        )
        return Card(line, margin=12)

    def _order_tabs(self, cards: list[QWidget]) -> None:
        """Qt puts new widgets last, which would be after the table below them."""
        previous: QWidget = self._card_list
        for button in (each for card in cards for each in card.findChildren(Button)):
            self.setTabOrder(previous, button)
            previous = button

    def _enable_buttons(self, selected: Request | None) -> None:
        for button in (self._open, self._trace):
            button.setEnabled(selected is not None)

    def _open_selected(self) -> None:
        if request := self.decided.selected_row():
            self._context.open_request(request.id)

    def _trace_selected(self) -> None:
        if request := self.decided.selected_row():
            self._context.open_trace(request.run_id)


def _timing(request: Request, now_ms: int) -> str:
    asked, expires = (format_relative(t, now_ms) for t in (request.created_at, request.expires_at))
    return f"Asked {asked} · Expires {expires}" if request.can_expire else f"Asked {asked}"
