"""`summarize_spending`: totals, comparisons and recurring charges, added up for the model."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field
from sqlmodel import Session

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.spending import cards
from hitl_desktop.bank.spending.categories import TRANSFER
from hitl_desktop.bank.spending.merchants import display_name
from hitl_desktop.bank.spending.periods import read_period
from hitl_desktop.bank.spending.recurring import recurring_charges
from hitl_desktop.bank.spending.totals import Breakdown, Group, GroupBy, breakdowns
from hitl_desktop.bank.tools.fields import AnyCase, Filter, Name
from hitl_desktop.bank.tools.spending.selection import (
    Selection,
    described_amount,
    nothing_found,
    selected,
)
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import totals
from hitl_desktop.engine.loop.outcomes import Result
from hitl_desktop.engine.loop.tools import Context, Risk, Tool

_MAX_GROUPS: dict[GroupBy, int] = {"category": 20, "merchant": 10, "account": 20, "month": 24}
_MAX_RECURRING = 40


class SummaryArguments(Selection):
    group_by: Annotated[GroupBy | None, AnyCase, Filter] = None
    compare_with: Annotated[Name | None, Filter] = Field(None, description="A second period")
    recurring: bool = Field(default=False, description="List subscriptions and regular charges")


def summarize_spending(arguments: SummaryArguments, context: Context) -> Result:
    matching, period = selected(arguments, context)
    if arguments.recurring:
        return _recurring(context.session, replace(matching, first_day=None, last_day=None))
    today = local_date(context.now_ms)
    compared = read_period(arguments.compare_with or "", today)
    if compared and period is None:
        raise Refusal("bad_period", "A comparison needs both period and compare_with.")
    direction = arguments.direction or ("in" if arguments.category == "income" else "out")
    matching = replace(
        matching, direction=direction, without_transfers=arguments.category != TRANSFER
    )
    by_merchant = arguments.category or arguments.merchant or direction == "in"
    group_by = arguments.group_by or ("merchant" if by_merchant else "category")
    found = breakdowns(
        context.session, matching, group_by, max_groups=_MAX_GROUPS[group_by], compared=compared
    )
    so_far = period is not None and period.first <= today < period.last
    data = {
        "period": period and str(period),
        "so_far": so_far,
        "compared_period": compared and str(compared),
        "direction": direction,
        "group_by": group_by,
        "totals": [_described_breakdown(each, compared is not None) for each in found],
    }
    if not found:
        return nothing_found(context.session, data)
    card = cards.SpendingCard(
        subject=arguments.merchant or arguments.category,
        period=period,
        so_far=so_far,
        compared=compared,
        group_by=group_by,
        breakdowns=found,
    )
    return Result(data=data, card=card.model_dump(mode="json"))


def _recurring(session: Session, matching: EntryFilter) -> Result:
    found = recurring_charges(session, matching)
    per_month = totals(each.per_month for each in found)
    charges = [(display_name(session, each.merchant), each) for each in found[:_MAX_RECURRING]]
    data = {
        "recurring": [
            {"merchant": name, **described_amount(each.amount), "every": each.every}
            | {"last_date": each.last_day.isoformat()}
            for name, each in charges
        ],
        "left_out": len(found) - len(charges),
        "per_month": list(map(described_amount, per_month)),
    }
    card = cards.RecurringCard(charges=charges, per_month=per_month)
    return Result(data=data, card=card.model_dump(mode="json") if found else None)


def _described_breakdown(breakdown: Breakdown, is_compared: bool) -> dict[str, Any]:
    def figures(of: Breakdown | Group) -> dict[str, Any]:
        described = {"total": str(of.total.decimal), "count": of.count}
        if is_compared:
            described["compared_total"] = str(of.compared_total.decimal)
            described["change"] = str(of.total.decimal - of.compared_total.decimal)
        return described

    described = {"currency": breakdown.total.currency, **figures(breakdown)}
    if breakdown.monthly_average:
        described["monthly_average"] = str(breakdown.monthly_average.decimal)
    groups = [{"name": group.name, **figures(group)} for group in breakdown.groups]
    return described | {"groups": groups, "groups_left_out": breakdown.groups_left_out}


TOOL = Tool(
    summarize_spending,
    Risk.READ,
    "Exact totals of spending (or, with direction in, of income), comparisons "
    "of periods, and recurring charges.",
)
