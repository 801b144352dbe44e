"""Lists and revokes allowances. Only an approval grants one, and anyone may revoke it."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from hitl_desktop.core.clock import to_datetime
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.engine.approvals import allowances
from hitl_desktop.engine.approvals.tables import AllowanceRow
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.reviews import review_action
from hitl_desktop.engine.services.gist import gist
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
    gist: str = Field(exclude=True)


class Allowances(Service):
    async def in_force(self) -> list[Allowance]:
        """The first to end comes first."""
        return await self._workspace.read(
            lambda t: [_view(t, each) for each in allowances.in_force(t.session, t.now_ms)]
        )

    async def revoke(self, allowance_id: str) -> None:
        def revoke(t: Transaction) -> None:
            if not allowances.end_where(
                t.session, lambda each: each.id == allowance_id, "revoked", self._person, t.now_ms
            ):
                raise Refusal("unknown_allowance", f"There is no allowance {allowance_id!r} here.")

        await self._workspace.write(revoke)

    async def revoke_all(self) -> None:
        await self._change(allowances.end_where, lambda _: True, "revoked")


def _view(transaction: Transaction, row: AllowanceRow) -> Allowance:
    review = review_action(transaction.session, transaction.toolbox, row.tool, row.details)
    return Allowance(
        id=row.id,
        tool=row.tool,
        summary=review.action_label,
        arguments=row.arguments,
        details=row.details,
        fingerprint=row.fingerprint,
        callers="agents" if row.for_agents else "assistant",
        granted_by=row.granted_by,
        until=to_datetime(row.until_ms),
        uses=row.uses,
        gist=gist(row.arguments),
    )
