"""The chats of a workspace, and what the person can do in one besides asking and deciding."""

from dataclasses import dataclass

from sqlmodel import col, select

from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.settings import LOCAL
from hitl_desktop.core.text import single_line
from hitl_desktop.engine.approvals import audit, requests
from hitl_desktop.engine.loop import recovery, runs
from hitl_desktop.engine.loop.history import history
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.outcomes import ExternalEffect
from hitl_desktop.engine.loop.recovery import INTERRUPTED
from hitl_desktop.engine.loop.tables import CallRow, ConversationRow, RunRow
from hitl_desktop.engine.models.protocol import Prompt, WarmsUp
from hitl_desktop.engine.services.driver import drive, viewed
from hitl_desktop.engine.services.service import Service
from hitl_desktop.engine.services.transcript import Exchange, exchanges_of
from hitl_desktop.engine.services.views import Run

MAX_TITLE_CHARS = 120


@dataclass(frozen=True, slots=True)
class Chat:
    id: str
    title: str
    """Empty until the first message."""
    waiting: bool


class Chats(Service):
    async def newest_first(self) -> list[Chat]:
        def read(transaction: Transaction) -> list[Chat]:
            pending = requests.pending(transaction.session, transaction.now_ms)
            waiting = {each.conversation_id for each in pending}
            listed = select(ConversationRow.id, ConversationRow.title)
            # A form's action has a conversation too, which is no chat until someone writes in it.
            its_runs = select(RunRow.id).where(RunRow.conversation_id == ConversationRow.id)
            with_model = its_runs.where(RunRow.origin == "model")
            listed = listed.where(with_model.exists() | ~its_runs.exists())
            rows = transaction.session.exec(listed.order_by(col(ConversationRow.updated_ms).desc()))
            return [Chat(chat, title, chat in waiting) for chat, title in rows]

        return await self._workspace.read(read)

    async def last_interrupted(self) -> str | None:
        """The chat of the newest run that a crash or a quit cut off, if it can still be resumed."""
        cut_off = select(RunRow.conversation_id).where(
            RunRow.state == "failed", RunRow.error == INTERRUPTED
        )
        newest = cut_off.order_by(col(RunRow.id).desc()).limit(1)
        return await self._workspace.read(lambda t: t.session.exec(newest).first())

    async def create(self) -> str:
        """An empty chat, for a front end that needs the id before the first reply streams."""
        return await self._workspace.write(lambda t: runs.new_conversation(t.session, t.now_ms).id)

    async def warm_up(self, conversation: str | None) -> None:
        """Has the built-in model, if it is in use, read all that precedes the next message."""
        workspace = self._workspace
        if workspace.models.for_new_run().name != LOCAL:
            return

        def chat_so_far(transaction: Transaction) -> Prompt | None:
            run = runs.latest_run(transaction.session, conversation) if conversation else None
            if run and run.state in ("running", "paused", "failed"):
                return None  # Its calls may have no results yet.
            messages = history(transaction.session, run.conversation_id) if run else []
            return Prompt("", local_date(transaction.now_ms), messages, transaction.toolbox.specs())

        model = await workspace.assistant(LOCAL)
        if isinstance(model, WarmsUp) and (prompt := await workspace.read(chat_so_far)):
            await model.warm_up(prompt)

    async def rename(self, conversation: str, title: str) -> None:
        title = single_line(title, what="title", max_length=MAX_TITLE_CHARS)
        if not title:
            raise Refusal("empty", "The title is empty.")

        def rename(transaction: Transaction) -> None:
            session = transaction.session
            found = runs.find_conversation(session, conversation)
            session.get_one(ConversationRow, found.id).title = title

        await self._workspace.write(rename, conversation)

    async def delete(self, conversation: str) -> None:
        """Cancel what waits in the chat and remove it. The ledger and the audit log stay."""
        workspace, person = self._workspace, self._person
        if await workspace.read(lambda t: runs.latest_run(t.session, conversation)):
            await workspace.loop.cancel(conversation, person)

        def delete(transaction: Transaction) -> None:
            session = transaction.session
            row = runs.find_conversation(session, conversation)
            if run := runs.latest_run(session, conversation):
                recovery.close_previous_run(transaction.journal(run))
                if run.state == "paused":
                    raise Refusal("waiting", "Say what became of the stopped call first.")
            details = {"conversation": conversation, "via": person.via}
            audit.record(session, transaction.now_ms, person.name, "chat_deleted", details)
            session.delete(session.get_one(ConversationRow, row.id))

        await workspace.write(delete, conversation)

    async def exchanges(
        self, conversation: str, *, before_run: int | None = None, limit: int = 20
    ) -> list[Exchange]:
        """The chat's newest runs, or those before one, oldest first."""
        newest = select(RunRow).where(RunRow.conversation_id == conversation)
        if before_run is not None:
            newest = newest.where(RunRow.id < before_run)
        page = newest.order_by(col(RunRow.id).desc()).limit(limit)
        return await self._workspace.read(
            lambda t: exchanges_of(t, t.session.exec(page).all()[::-1])
        )

    async def exchange(self, run_id: int) -> Exchange | None:
        one = select(RunRow).where(RunRow.id == run_id)
        found = await self._workspace.read(lambda t: exchanges_of(t, t.session.exec(one).all()))
        return found[0] if found else None

    async def retry(self, run_id: int) -> Run:
        """Carry on with a failed run. Nothing that it did is done again."""
        return await viewed(self._workspace, await self._workspace.loop.resume(run_id))

    async def ask_again(self, request_id: str) -> Run:
        return await drive(self._workspace, lambda t: runs.ask_again(t, request_id))

    async def undo(self, call_id: str) -> None:
        """Take back a call of a reversible tool. An external effect is logged before it begins."""
        workspace, person = self._workspace, self._person

        def log(t: Transaction, event: str) -> None:
            call = t.session.exec(select(CallRow).where(CallRow.id == call_id)).first()
            if call and event == "undone":
                call.undone_ms = t.now_ms
            details = {"call": call_id, "tool": call and call.tool, "via": person.via}
            audit.record(t.session, t.now_ms, person.name, event, details)

        def begin(t: Transaction) -> ExternalEffect | None:
            call = t.session.exec(select(CallRow).where(CallRow.id == call_id)).first()
            tool = t.toolbox.get(call.tool) if call else None
            if not (call and tool and tool.undo) or call.undo is None or call.undone_ms:
                raise Refusal("cannot_undo", "This cannot be undone, or it already was.")
            outside = tool.undo(t.session, call.undo)
            log(t, "undo_started" if outside else "undone")
            return outside

        if call_id in workspace.undoing:
            raise Refusal("cannot_undo", "This is being undone already.")
        workspace.undoing.add(call_id)
        try:
            if outside := await workspace.write(begin):
                try:
                    await outside.run()
                except Exception:
                    await workspace.write(lambda t: log(t, "undo_failed"))
                    raise
                await workspace.write(lambda t: log(t, "undone"))
        finally:
            workspace.undoing.discard(call_id)
