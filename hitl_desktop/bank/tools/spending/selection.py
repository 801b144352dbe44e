"""What the spending tools share: how their arguments pick transactions."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from hitl_desktop.bank.entries import EntryFilter, Named
from hitl_desktop.bank.spending.categories import CATEGORIES
from hitl_desktop.bank.spending.names import Names
from hitl_desktop.bank.tools.fields import Amount, AnyCase, Filter, Name
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.core.when.period import Period
from hitl_desktop.core.when.read import read_period
from hitl_desktop.engine.loop.tools import Arguments, Context

MAX_PAGE_ROWS = 50

_MAX_NAMES = 50

# A model is shown the built-in categories. It reaches the person's own by their name, too.
_Category = Annotated[Name, WithJsonSchema({"type": "string", "enum": list(CATEGORIES)})]
_Names = Annotated[
    Annotated[list[Name], Field(max_length=_MAX_NAMES)] | None,
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Filter,
]
Bound = Annotated[Amount | None, Filter, BeforeValidator(lambda v: None if v in (0, "0") else v)]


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
    any_of: _Names = Field(None, description="Several categories or merchants")
    excluding: _Names = None
    account: Annotated[Name | None, Filter] = None
    direction: Annotated[Literal["in", "out"] | None, AnyCase, Filter] = None
    min_amount: Bound = None
    max_amount: Bound = None
    amount: Bound = Field(None, description="Exact, of one transaction")


@dataclass(frozen=True, slots=True)
class Selected:
    rows: EntryFilter
    period: Period | None
    named: Named
    """What `category`, `merchant` and `any_of` stand for."""
    names: Names

    @property
    def is_unknown(self) -> bool:
        """No row can match, in any period."""
        return self.rows.merchants == () or self.rows.any_of == Named()


def selected(arguments: Selection, context: Context) -> Selected:
    period, names = read_period(arguments.period or "", context.today), Names(context.session)
    category = arguments.category
    if category not in (None, *CATEGORIES) and category not in names.categories:
        known = ", ".join(map(repr, names.categories))
        raise Refusal("invalid_arguments", f"category must be one of {known}.")
    merchant = Named()
    if arguments.merchant:
        merchant = names.merchant(arguments.merchant, or_category=not category)
    category = category or next(iter(merchant.categories), None)
    is_by_key = arguments.merchant and not (merchant.categories or merchant.searches)
    any_of, excluding = (
        names.each_of(filter(None, listed)) if listed and any(listed) else None
        for listed in (arguments.any_of, arguments.excluding)
    )
    rows = EntryFilter(
        account=arguments.account,
        first_day=period.first if period and period.first > date.min else None,
        last_day=period.last if period and period.last < date.max else None,
        category=category,
        direction=arguments.direction,
        merchants=merchant.merchants if is_by_key else None,
        search="".join(merchant.searches),
        whole_words=True,
        any_of=any_of,
        excluding=excluding,
        min_amount=arguments.amount or arguments.min_amount,
        max_amount=arguments.amount or arguments.max_amount,
    )
    categories = Named(categories=(category,) if category else ())
    return Selected(rows, period, Named.joined([categories, merchant, any_of or Named()]), names)


def described_amount(money: Money) -> dict[str, str]:
    return {"amount": str(money.decimal), "currency": money.currency}
