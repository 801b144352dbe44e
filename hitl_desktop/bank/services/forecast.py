"""Each account's coming weeks, for the front ends."""

from datetime import date, timedelta

from pydantic import Field, SkipValidation

from hitl_desktop.bank.accounts import accounts_by_id
from hitl_desktop.bank.forecast import Forecast, forecast
from hitl_desktop.bank.upcoming import MAX_DAYS, Event, Kind, falling_due
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.services.views import Amount, View
from hitl_desktop.engine.workspace.workspace import Workspace


class Coming(View):
    date: date
    name: str
    amount: Amount
    """Negative for money out."""
    kind: Kind
    estimated: bool


class AccountForecast(View):
    """The balances are None for an account whose balance is unknown."""

    account: str
    currency: str
    balance: Amount | None
    lowest_balance: Amount | None
    lowest_on: date | None
    events: list[Coming]
    everyday_spending: Amount
    """A usual month's spending that does not recur. The balances include this estimate."""

    balances: SkipValidation[dict[date, Money]] = Field(exclude=True, repr=False)


async def forecasts(workspace: Workspace, days: int = MAX_DAYS) -> list[AccountForecast]:
    def read(t: Transaction) -> list[AccountForecast]:
        today = local_date(t.now_ms)
        whole = (forecast(t.session, each, today) for each in accounts_by_id(t.session))
        return [_view(each.until(today + timedelta(days))) for each in whole]

    if not 1 <= days <= MAX_DAYS:
        raise Refusal("bad_days", f"A forecast covers from 1 to {MAX_DAYS} days.")
    return await workspace.read(read)


async def what_is_due(workspace: Workspace) -> list[Event]:
    return await workspace.read(lambda t: falling_due(t.session, local_date(t.now_ms)))


def _view(ahead: Forecast) -> AccountForecast:
    lowest_on, lowest = ahead.lowest()
    return AccountForecast(
        account=ahead.account,
        currency=ahead.currency,
        balance=ahead.balance,
        lowest_balance=lowest if ahead.balance else None,
        lowest_on=lowest_on if ahead.balance else None,
        events=[
            Coming(
                date=each.day,
                name=each.name,
                amount=each.amount,
                kind=each.kind,
                estimated=each.is_estimated,
            )
            for each in ahead.events
        ],
        everyday_spending=ahead.everyday,
        balances=ahead.balances() if ahead.balance else {},
    )
