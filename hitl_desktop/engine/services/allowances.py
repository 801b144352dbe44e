"""Lists and revokes allowances. Only an approval grants one, and anyone may revoke it."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field
from sqlmodel import col, select

from hitl_desktop.core.clock import to_datetime
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.engine.approvals import allowances
from hitl_desktop.engine.approvals.tables import AllowanceRow, RequestRow
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.services.gist import gist, headline
from hitl_desktop.engine.services.service import Service
from hitl_desktop.engine.services.views import View


class Allowance(View):
    id: str
    tool: str
    summary: Phrase
    arguments: dict[str, Any]
    details: dict[str, Any]
    fingerprint: str
    callers: Literal["assistant", "agents"]
    granted_by: str
    until: datetime
    uses: int
    request: str | None
    """The latest one for this call, unless its chat was deleted."""
    gist: str = Field(exclude=True)


class Allowances(Service):
    async def in_force(self) -> list[Allowance]:
        """The first to end comes first."""

        def read(t: Transaction) -> list[Allowance]:
            rows = allowances.in_force(t.session, t.now_ms)
            approved = select(RequestRow.fingerprint, RequestRow.id).where(
                RequestRow.status == "approved",
                col(RequestRow.fingerprint).in_([each.fingerprint for each in rows]),
            )
            latest = dict(t.session.exec(approved.order_by(col(RequestRow.number))).all())
            return [_view(t, each, latest.get(each.fingerprint)) for each in rows]

        return await self._workspace.read(read)

    async def count(self) -> int:
        return await self._workspace.read(lambda t: len(allowances.in_force(t.session, t.now_ms)))

    async def revoke(self, allowance_id: str) -> None:
        def revoke(t: Transaction) -> None:
            if not allowances.end_where(
                t.session, lambda each: each.id == allowance_id, "revoked", self._person, t.now_ms
            ):
                raise Refusal("unknown_allowance", f"There is no allowance {allowance_id!r} here.")

        await self._workspace.write(revoke)

    async def revoke_all(self) -> None:
        await self._change(allowances.end_where, lambda _: True, "revoked")


def _view(transaction: Transaction, row: AllowanceRow, request_id: str | None) -> Allowance:
    return Allowance(
        id=row.id,
        tool=row.tool,
        summary=headline(transaction, row.tool, row.details),
        arguments=row.arguments,
        details=row.details,
        fingerprint=row.fingerprint,
        callers="agents" if row.for_agents else "assistant",
        granted_by=row.granted_by,
        until=to_datetime(row.until_ms),
        uses=row.uses,
        request=request_id,
        gist=gist(row.arguments),
    )
