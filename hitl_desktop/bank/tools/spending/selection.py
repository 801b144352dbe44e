"""What the spending tools share: how their arguments pick transactions."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, WithJsonSchema
from sqlmodel import Session

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.spending.categories import CATEGORIES, all_categories
from hitl_desktop.bank.spending.merchants import MAX_MATCHES, merchants_named
from hitl_desktop.bank.spending.periods import Period, read_period
from hitl_desktop.bank.spending.totals import latest_day
from hitl_desktop.bank.tools.fields import AnyCase, Filter, Name
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.engine.loop.outcomes import Result
from hitl_desktop.engine.loop.tools import Arguments, Context

MAX_PAGE_ROWS = 50

# A model is shown the built-in categories. It reaches the person's own by their name, too.
_Category = Annotated[Name, WithJsonSchema({"type": "string", "enum": list(CATEGORIES)})]


class Selection(Arguments):
    period: Annotated[Name | None, Filter] = Field(
        default=None,
        description="As said: last month, this year, March 2026, last 30 days, "
        "2026-01-10 to 2026-02-20. Leave out for all time",
    )
    category: Annotated[_Category | None, AnyCase, Filter] = None
    merchant: Annotated[Name | None, Filter] = Field(
        None, description="A shop, a person or a memo's word"
    )
    account: Annotated[Name | None, Filter] = None
    direction: Annotated[Literal["in", "out"] | None, AnyCase, Filter] = None


def selected(arguments: Selection, context: Context) -> tuple[EntryFilter, Period | None]:
    period = read_period(arguments.period or "", local_date(context.now_ms))
    merchants = merchants_named(context.session, arguments.merchant or "")
    category, word = arguments.category, arguments.merchant or ""
    if category not in (None, *CATEGORIES) or (word and not (merchants or category)):
        known = all_categories(context.session)
        if category not in (None, *known):
            raise Refusal(
                "invalid_arguments", f"category must be one of {', '.join(map(repr, known))}."
            )
        if not category and word.lower() in known:
            category, word = word.lower(), ""
    is_complete = 0 < len(merchants) < MAX_MATCHES
    matching = EntryFilter(
        account=arguments.account,
        first_day=period.first if period else None,
        last_day=period.last if period else None,
        category=category,
        direction=arguments.direction,
        merchants=merchants if is_complete else None,
        search="" if is_complete else word,
    )
    return matching, period


def nothing_found(session: Session, data: Mapping[str, Any]) -> Result:
    """Statements are often older than the period asked about, so say where they end."""
    latest = latest_day(session, EntryFilter())
    return Result(data={**data, "latest_transaction_date": latest and latest.isoformat()})


def described_amount(money: Money) -> dict[str, str]:
    return {"amount": str(money.decimal), "currency": money.currency}
