"""What waits in the Inbox besides requests: bills with a question, and statements from a folder."""

from PySide6.QtWidgets import QWidget

from hitl_desktop.bank.services.bills import Bill, Bills, Taken
from hitl_desktop.bank.services.connections import Connections, WaitingStatement
from hitl_desktop.bank.services.folders import Folders
from hitl_desktop.ui.bills.actions import open_bill, show_pile
from hitl_desktop.ui.bills.match_dialog import UnclearMatches
from hitl_desktop.ui.bills.pile import PileDialog
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.dialogs import accepted
from hitl_desktop.ui.kit.formats import plural
from hitl_desktop.ui.kit.layout import Notice, column
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import Button


class Arrivals(QWidget):
    """Hidden while there is none. Its page calls `reload`."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._bills = context, Bills(context.workspace)
        self._waiting: list[WaitingStatement] = []
        self._matches = UnclearMatches(context)
        answer = Button("Answer…", lambda: start(self, self._answer(), replacing="answer"))
        self._asked = Notice("", "warning", answer)
        preview = Button("Preview…", lambda: start(self, self._preview(), replacing="preview"))
        ignore = Button("Ignore it", lambda: start(self, self._ignore()), "quiet")
        self._statement = Notice("", "accent", ignore, preview)
        self.setLayout(column(self._statement, self._asked, self._matches))

    async def reload(self) -> int:
        asked = await self._needing_answers()
        names = ", ".join(each.payee or each.draft.file_name for each in asked[:3])
        needs = "needs" if len(asked) == 1 else "need"
        text = f"{plural(len(asked), 'bill')} {needs} an answer: {names}{', …' * bool(asked[3:])}"
        self._asked.say(text if asked else "")
        self._waiting = waiting = await Connections(self._context.workspace).waiting_statements()
        others = f" It is the first of {len(waiting)}." if waiting[1:] else ""
        text = "came into your folder. It counts only once you import it."
        self._statement.say(
            f"The statement {waiting[0].path.name} {text}{others}" if waiting else ""
        )
        count = len(asked) + len(waiting) + await self._matches.reload()
        self.setVisible(bool(count))
        return count

    async def _needing_answers(self) -> list[Bill]:
        return await self._bills.some(lambda each: each.needs_answer)

    async def _answer(self) -> None:
        """Several get a list, so that one which cannot be answered yet holds up no other."""
        asked = await self._needing_answers()
        if asked[1:]:
            taken = [Taken(e.draft.file_name, "needs_answer", bill_id=e.id) for e in asked]
            pile = PileDialog(self._context, "Bills that need an answer", open_bill, taken)
            await show_pile(self._context, pile)
        elif asked:
            await open_bill(self._context, asked[0], self)

    async def _preview(self) -> None:
        from hitl_desktop.ui.statements.import_dialog import ImportDialog  # It is slow to load.

        waiting = self._waiting
        for position, each in enumerate(waiting, 1):
            dialog = ImportDialog(self._context, each.path, position, len(waiting))
            imported: list[object] = []
            dialog.imported.connect(imported.append)
            await accepted(dialog)
            goes_on = dialog.goes_on
            if imported:  # One with nothing new leaves no import to know it by.
                await Folders(self._context.workspace).put_aside(each.id)
            if not goes_on:
                return

    async def _ignore(self) -> None:
        for each in self._waiting[:1]:
            await Folders(self._context.workspace).put_aside(each.id)
