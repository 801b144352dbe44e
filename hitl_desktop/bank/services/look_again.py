"""A card's look-up once more, in its chat, with another period, account or filter."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlmodel import select

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.spending.cards import look_up_card
from hitl_desktop.bank.spending.categories import categories_in_use
from hitl_desktop.bank.spending.names import Names
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.text import single_line
from hitl_desktop.core.when.period import Period
from hitl_desktop.engine.loop import runs
from hitl_desktop.engine.loop.arguments import parse_arguments
from hitl_desktop.engine.loop.calls import Next
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.tables import CallRow
from hitl_desktop.engine.loop.tools import stored_arguments
from hitl_desktop.engine.services.driver import drive
from hitl_desktop.engine.services.service import Service
from hitl_desktop.engine.services.views import Run

_Arguments = dict[str, Any]

_MAX_NAME_CHARS = 200
_NO_NAMES = dict.fromkeys(("category", "merchant", "any_of", "excluding"))
_NO_AMOUNTS = dict.fromkeys(("amount", "min_amount", "max_amount"))


@dataclass(frozen=True, slots=True)
class Offer:
    accounts: list[str]
    categories: list[str]
    obstacle: str | None
    """Why the chat takes no look-up just now."""


class LookAgain(Service):
    """Each method takes the id of the call that made the card."""

    async def offer(self, call_id: str) -> Offer:
        def read(t: Transaction) -> Offer:
            obstacle = runs.why_no_call(t, _chat_of(t, _find(t, call_id)))
            accounts = [each.name for each in own_accounts(t.session)]
            return Offer(accounts, categories_in_use(t.session), obstacle)

        return await self._workspace.read(read)

    async def for_period(self, call_id: str, period: Period | None) -> Run:
        def change(_: Transaction, arguments: _Arguments) -> None:
            arguments["period"] = period and _as_argument(period)
            if arguments["period"] in (None, arguments.get("compare_with")):
                arguments["compare_with"] = None

        return await self._again(call_id, str(period or "all time"), change)

    async def for_account(self, call_id: str, account: str | None) -> Run:
        what = account or "all accounts"
        return await self._again(call_id, what, lambda _, given: given.update(account=account))

    async def for_category(self, call_id: str, category: str | None) -> Run:
        """None lifts every filter."""

        def change(_: Transaction, arguments: _Arguments) -> None:
            arguments |= _NO_NAMES | ({"category": category} if category else _NO_AMOUNTS)
            is_income = category == "income"
            if category and is_income != (arguments.get("direction") == "in"):
                arguments["direction"] = None  # It would find nothing.

        return await self._again(call_id, category or "everything", change)

    async def for_merchant(self, call_id: str, merchant: str) -> Run:
        """An unknown name is refused, since its look-up would have no card."""
        name = single_line(merchant, what="name", max_length=_MAX_NAME_CHARS)
        if not name:
            raise Refusal("empty", "Type a merchant’s name, or a word of a memo.")

        def change(t: Transaction, arguments: _Arguments) -> None:
            names = Names(t.session)
            names.merchant(name, or_category=True)
            if names.unknown:
                close = " or ".join(names.close_to(name))
                hint = f" Did you mean {close}?" if close else ""
                raise Refusal("unknown_merchant", f"No merchant or memo has “{name}”.{hint}")
            arguments |= _NO_NAMES | {"merchant": name}

        return await self._again(call_id, name, change)

    async def _again(
        self, call_id: str, what: str, change: Callable[[Transaction, _Arguments], None]
    ) -> Run:
        def begin(t: Transaction) -> Next:
            call = _find(t, call_id)
            arguments = _as_shown(t, call)
            change(t, arguments)
            given = {name: value for name, value in arguments.items() if value is not None}
            return runs.start_call_in(
                t, _chat_of(t, call), f"The same for {what}", call.tool, given
            )

        return await drive(self._workspace, begin)


def _find(t: Transaction, call_id: str) -> CallRow:
    call = t.session.exec(select(CallRow).where(CallRow.id == call_id)).first()
    if call is None:
        raise Refusal("unknown_chat", "This card’s chat was deleted.")
    return call


def _chat_of(t: Transaction, call: CallRow) -> str:
    return t.journal(call.run_id).run.conversation_id


def _as_shown(t: Transaction, call: CallRow) -> _Arguments:
    """The call's arguments with the card's days, since "last month" may have moved on."""
    card, tool = look_up_card(call.card or {}), t.toolbox.get(call.tool)
    if card is None or tool is None:
        raise Refusal("no_look_up", "Only a look-up of transactions can be changed.")
    arguments = stored_arguments(parse_arguments(tool.arguments, call.arguments))
    arguments.pop("page", None)
    period = card.scope.period
    compared = None if card.kind == "transactions" else card.compared
    arguments["period"] = period and _as_argument(period)
    arguments["compare_with"] = compared and _as_argument(compared)
    return arguments


def _as_argument(period: Period) -> str:
    return (
        f"until {period.last}" if period.first == date.min else f"{period.first} to {period.last}"
    )
