"""What a look-up says beside its figures: where it looked, and what it could not see."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from pydantic import BaseModel
from sqlmodel import Session

from hitl_desktop.bank.entries import EntryFilter, Named, accounts_of
from hitl_desktop.bank.spending import cards
from hitl_desktop.bank.spending.coverage import Coverage, stretches_shown
from hitl_desktop.bank.spending.merchants import display_name
from hitl_desktop.bank.spending.totals import latest_day
from hitl_desktop.bank.tools.spending.selection import Selected
from hitl_desktop.engine.loop.outcomes import Result
from hitl_desktop.engine.loop.tools import Context

_MAX_MERCHANTS = 10
_MAX_TEXT_CHARS = 120
_MAX_UNKNOWN_EXPLAINED = 3
_COVERAGE_NOTES = {
    "part": "The statements cover only part of this period. Say so.",
    "none": "No statement covers this period. Say so, and not that there was nothing.",
}


class Survey:
    def __init__(self, chosen: Selected, context: Context) -> None:
        self._chosen, self._session, self._today = chosen, context.session, context.today
        self._shown = [
            (account, list(stretches_shown(context.session, account, context.today)))
            for account in accounts_of(context.session, chosen.rows)
        ]
        rows, named, coverage = chosen.rows, chosen.named, self.coverage()
        excluded = rows.excluding or Named()
        self._merchants = self._display_names(named.merchants)
        self.scope = cards.Scope(
            rows=replace(rows, account=rows.account and self._shown[0][0].name),
            names=[*(rows.any_of or Named()).categories, *self._merchants, *named.searches],
            names_left_out=max(len(named.merchants) - _MAX_MERCHANTS, 0),
            excluded=[
                *excluded.categories,
                *self._display_names(excluded.merchants),
                *excluded.searches,
            ],
            statements=coverage.reach,
            coverage=coverage.extent(chosen.period),
        )

    def coverage(self, currency: str | None = None) -> Coverage:
        shown = (found for account, found in self._shown if currency in (None, account.currency))
        return Coverage.of((each for found in shown for each in found), self._today)

    def result(self, data: Mapping[str, Any], card: BaseModel | None) -> Result:
        chosen, scope, reach = self._chosen, self.scope, self.scope.statements
        unknown = chosen.names.unknown
        close = [e for n in unknown[:_MAX_UNKNOWN_EXPLAINED] for e in chosen.names.close_to(n)]
        where_given = {
            "merchants": self._merchants,
            "merchants_left_out": scope.names_left_out,
            "categories": list(chosen.named.categories),
            "excluded": scope.excluded,
            "searched": ", ".join(chosen.named.searches),
            "unknown": unknown,
            "close_names": list(dict.fromkeys(map(shortened, close))),
        }
        described = {
            "period": chosen.period and str(chosen.period),
            "first_day": _iso(chosen.rows.first_day),
            "last_day": _iso(chosen.rows.last_day),
            "accounts": [account.name for account, _ in self._shown],
            **{key: value for key, value in where_given.items() if value},
            "statements": reach and {"first": _iso(reach.first), "last": _iso(reach.last)},
            "coverage": scope.coverage,
            **data,
        }
        notes = [_COVERAGE_NOTES.get(scope.coverage)]
        if unknown:
            offer = "Offer close_names." if close else "Ask for the name on the statement."
            notes.append(
                "No category, merchant or memo has the names in unknown, in any period. "
                f"Do not say that nothing was spent on them. {offer}"
            )
        return Result(
            data=described,
            note=" ".join(filter(None, notes)) or None,
            card=card.model_dump(mode="json") if card and not chosen.is_unknown else None,
        )

    def _display_names(self, keys: tuple[str, ...]) -> list[str]:
        names = (display_name(self._session, each) for each in keys[:_MAX_MERCHANTS])
        return list(dict.fromkeys(map(shortened, names)))


def with_latest_day(session: Session, data: Mapping[str, Any]) -> dict[str, Any]:
    """For an empty answer. Statements are often older than the period asked about."""
    return {**data, "latest_transaction_date": _iso(latest_day(session, EntryFilter()))}


def shortened(text: str) -> str:
    return text if len(text) <= _MAX_TEXT_CHARS else text[: _MAX_TEXT_CHARS - 1] + "…"


def _iso(day: date | None) -> str | None:
    return day.isoformat() if day else None
