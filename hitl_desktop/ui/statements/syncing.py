"""A sync in the window, which shows the import's preview where that has a question."""

from hitl_desktop.bank.services.connections import Connections, Synced
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.dialogs import accepted
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.statements.import_dialog import ImportDialog


async def sync_and_ask(context: Context, connection_id: str) -> Synced:
    connections = Connections(context.workspace)
    synced = await connections.sync(connection_id)
    if synced.result and synced.result.open_questions:
        dialog = ImportDialog(context, synced.result.file)
        dialog.imported.connect(
            lambda done: start(context.owner, connections.note_imported(connection_id, done))
        )
        await accepted(dialog)
    return synced
