"""`categorize_transactions`: the reversible tool. It asks no one, and is logged with its undo."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field
from sqlmodel import Session

from hitl_desktop.bank.spending import corrections
from hitl_desktop.bank.spending.categories import checked_category, merchant_key
from hitl_desktop.bank.spending.merchants import Merchants, display_name
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.bank.tools.fields import Name
from hitl_desktop.bank.tools.spending.selection import MAX_PAGE_ROWS
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase, sentences
from hitl_desktop.core.review import Fact, Review
from hitl_desktop.engine.loop.outcomes import Action, Proceed, Result
from hitl_desktop.engine.loop.tools import Arguments, Context, Risk, Tool

_MAX_MERCHANTS_CORRECTED = 10


class CategorizeArguments(Arguments):
    category: Name = Field(description="A built-in category, or the name of a new one")
    merchant: Name | None = Field(default=None, description="Change all of it, and remember that")
    transaction_ids: list[Annotated[int, Field(ge=0, lt=2**63)]] = Field(
        default_factory=list, max_length=MAX_PAGE_ROWS, description="Or change only these"
    )


def categorize_transactions(arguments: CategorizeArguments, context: Context) -> Proceed:
    session, category = context.session, checked_category(arguments.category)
    if bool(arguments.merchant) == bool(arguments.transaction_ids):
        raise Refusal("invalid_arguments", "Give either merchant or transaction_ids.")
    merchants = _merchants_to_correct(session, arguments.merchant) if arguments.merchant else ()

    def correct() -> Result:
        if merchants:
            done = corrections.correct_merchants(session, merchants, category)
        else:
            done = corrections.correct_transactions(session, arguments.transaction_ids, category)
        key = "receipt.moved_one" if done.count == 1 else "receipt.moved"
        receipt = Phrase(key, count=done.count, category=category)
        if merchants:
            names = ", ".join(display_name(session, each) for each in merchants).rstrip(".")
            receipt = sentences([receipt, Phrase("receipt.remembered", merchants=names)])
        return Result("completed", {"changed": done.count}, receipt, undo=done.model_dump())

    details = {"category": category, "merchants": list(merchants), "ids": arguments.transaction_ids}
    return Proceed(Action(details), correct, rule="reversible")


def _review(session: Session, details: Mapping[str, Any]) -> Review:
    """Only an outside agent's call asks."""
    names = ", ".join(display_name(session, each) for each in details["merchants"])
    rows = (session.get(EntryRow, each) for each in details["ids"])
    listed = "\n".join(f"{row.day}  {row.counterparty or row.memo}" for row in rows if row)
    which = Fact("Merchant", names) if names else Fact("Transactions", listed)
    return Review(Phrase("action.categorize", category=details["category"]), facts=(which,))


def undo_categorizing(session: Session, stored: Mapping[str, Any]) -> None:
    corrections.undo(session, corrections.Correction.model_validate(stored))


def _merchants_to_correct(session: Session, name: str) -> tuple[str, ...]:
    merchants = Merchants(session).named(name)
    for exact in (name, merchant_key(name, "")):
        if exact in merchants:
            return (exact,)
    if not merchants:
        raise Refusal("unknown_merchant", f"No transaction has a merchant named {name!r}.")
    if len(merchants) > _MAX_MERCHANTS_CORRECTED:
        raise Refusal("vague_merchant", f"{name!r} fits many merchants. Give the full name.")
    return merchants


TOOL = Tool(
    categorize_transactions,
    Risk.REVERSIBLE,
    "Correct a category. The person can undo it.",
    review=_review,
    undo=undo_categorizing,
)
