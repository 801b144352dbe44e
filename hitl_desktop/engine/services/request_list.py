"""Requests as the rows of a list: searched, filtered and paged by the database."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, String, exists, or_
from sqlalchemy.orm import aliased
from sqlmodel import col, func, select

from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.review import NOTHING
from hitl_desktop.engine.approvals import allowances
from hitl_desktop.engine.approvals.tables import RequestKind, RequestRow
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.mcp_callers import ORIGIN_PREFIX
from hitl_desktop.engine.loop.tables import ConversationRow, RunRow
from hitl_desktop.engine.services.gist import gist, headline
from hitl_desktop.engine.services.search import spellings
from hitl_desktop.engine.services.service import Service

ANY_AGENT = ORIGIN_PREFIX
ALLOWED = "allowed"
"""The outcome of a request that an allowance approved."""

_MAX_AGENTS = 30
_NOT_SEARCHED = ("$.definition", "$.address")  # A hash matches much, and the list shows neither.
_BY_ALLOWANCE = col(RequestRow.decided_by).startswith(allowances.ACTOR_PREFIX)


@dataclass(frozen=True, slots=True)
class Filter:
    search: str = ""
    """Words that must all be in the tool's name, a value, the agent's name or the answer."""
    origin: str | None = None
    """A run's origin, or `ANY_AGENT`."""
    outcome: str | None = None
    """A request's status, or `ALLOWED`. It narrows only the decided."""


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    run_id: int
    kind: RequestKind
    origin: str
    chat: str | None
    """None where nobody wrote a message: for an agent, a form or a schedule."""
    chat_title: str
    summary: Phrase
    gist: str
    """Empty where the summary says it all."""
    outcome: str
    created_ms: int
    expires_ms: int
    decided_ms: int | None
    decided_by: str | None
    decided_via: str | None


EVERYTHING = Filter()


class RequestList(Service):
    async def waiting(self, matching: Filter, limit: int) -> tuple[int, list[Listed]]:
        """How many match, and the oldest of them."""

        def read(t: Transaction) -> tuple[int, list[Listed]]:
            needless = [e.id for e in self._workspace.options.application.needless_requests(t)]
            where = [
                col(RequestRow.status) == "pending",
                col(RequestRow.expires_ms) > t.now_ms,
                col(RequestRow.id).not_in(needless),
                *_conditions(matching),
            ]
            return _count(t, where), _page(t, where, [col(RequestRow.number)], 0, limit)

        return await self._workspace.read(read)

    async def count_decided(self, matching: Filter = EVERYTHING) -> int:
        return await self._workspace.read(lambda t: _count(t, _decided(matching)))

    async def decided(
        self, matching: Filter = EVERYTHING, offset: int = 0, limit: int = 100
    ) -> list[Listed]:
        """The latest decision first."""
        latest = [col(RequestRow.decided_ms).desc(), col(RequestRow.number).desc()]
        return await self._workspace.read(
            lambda t: _page(t, _decided(matching), latest, offset, limit)
        )

    async def agents(self) -> list[str]:
        """The origins of those that asked last. An agent can give a new name with every call."""
        of_agents = select(RunRow.origin).where(col(RunRow.origin).startswith(ORIGIN_PREFIX))
        last = of_agents.group_by(RunRow.origin).order_by(func.max(RunRow.id).desc())
        found = await self._workspace.read(lambda t: t.session.exec(last.limit(_MAX_AGENTS)).all())
        return sorted(found, key=str.casefold)


def _decided(matching: Filter) -> list[ColumnElement[bool]]:
    where = [col(RequestRow.decided_ms).is_not(None), *_conditions(matching)]
    if matching.outcome == ALLOWED:
        where.append(_BY_ALLOWANCE)
    elif matching.outcome:
        where += [col(RequestRow.status) == matching.outcome, ~_BY_ALLOWANCE]
    return where


def _conditions(matching: Filter) -> list[ColumnElement[bool]]:
    where = [_holds(word) for word in dict.fromkeys(matching.search.split())]
    if matching.origin == ANY_AGENT:
        where.append(col(RunRow.origin).startswith(ORIGIN_PREFIX))
    elif matching.origin:
        where.append(col(RunRow.origin) == matching.origin)
    return where


def _holds(word: str) -> ColumnElement[bool]:
    def is_in(*texts: Any) -> ColumnElement[bool]:
        return or_(*(e.contains(s, autoescape=True) for e in texts for s in spellings(word)))

    values = func.json_tree(RequestRow.details).table_valued("atom", "fullkey")
    in_value = exists().where(
        is_in(values.c.atom.cast(String)), values.c.fullkey.not_in(_NOT_SEARCHED)
    )
    agent = func.substr(RunRow.origin, len(ORIGIN_PREFIX) + 1)
    return or_(
        is_in(col(RequestRow.tool), col(RequestRow.answer)),
        col(RunRow.origin).startswith(ORIGIN_PREFIX) & is_in(agent),
        in_value,
    )


def _count(transaction: Transaction, where: list[ColumnElement[bool]]) -> int:
    counted = select(func.count()).select_from(RequestRow).join(RunRow).where(*where)
    return transaction.session.exec(counted).one()


def _page(
    t: Transaction, where: list[ColumnElement[bool]], order: list[Any], offset: int, limit: int
) -> list[Listed]:
    other = aliased(RunRow)
    is_chat = exists().where(
        col(other.conversation_id) == ConversationRow.id, col(other.origin) == "model"
    )
    found = (
        select(RequestRow, RunRow.origin, ConversationRow.title, is_chat)
        .select_from(RequestRow)
        .join(RunRow)
        .join(ConversationRow)
        .where(*where)
    )
    page = t.session.exec(found.order_by(*order).offset(offset).limit(limit))
    return [_listed(t, *each) for each in page.all()]


def _listed(t: Transaction, row: RequestRow, origin: str, title: str, is_chat: bool) -> Listed:
    summary, told = row.question or NOTHING, ""
    if row.kind == "approval":
        summary = headline(t, row.tool, row.details)
        told = "" if t.toolbox.is_built_in(row.tool) else gist(row.arguments)
    is_allowed = (row.decided_by or "").startswith(allowances.ACTOR_PREFIX)
    return Listed(
        id=row.id,
        run_id=row.run_id,
        kind=row.kind,
        origin=origin,
        chat=row.conversation_id if is_chat else None,
        chat_title=title if is_chat else "",
        summary=summary,
        gist=told,
        outcome=ALLOWED if is_allowed else row.status,
        created_ms=row.created_ms,
        expires_ms=row.expires_ms,
        decided_ms=row.decided_ms,
        decided_by=row.decided_by,
        decided_via=row.decided_via,
    )
