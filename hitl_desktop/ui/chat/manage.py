"""Renaming and deleting a chat, from wherever it is asked for."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.services.chats import Chat, Chats
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.dialogs import ask_text, confirm
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import action

UNTITLED = "New chat"


def offer_chat_menu(context: Context, conversation: str, at: QPoint) -> None:
    owner = context.owner
    menu = QMenu(owner)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.addAction(
        action(menu, "Rename…", lambda: start(owner, rename_chat(context, conversation)))
    )
    menu.addAction(
        action(menu, "Delete…", lambda: start(owner, delete_chat(context, conversation)))
    )
    menu.popup(at)


async def rename_chat(context: Context, conversation: str) -> None:
    chat = await _find(context, conversation)
    title = await ask_text(context.window, "Rename this chat", "Title", "Rename", chat.title)
    if title is not None:
        await Chats(context.workspace).rename(conversation, title)


async def delete_chat(context: Context, conversation: str) -> None:
    chat = await _find(context, conversation)
    cancels = " The request that waits in it is cancelled." if chat.waiting else ""
    text = (
        f"“{chat.title or UNTITLED}” will be gone for good.{cancels} "
        f"{'Payments' if context.has_bank else 'What was done'} and the audit log stay as they are."
    )
    if await confirm(context.window, "Delete this chat?", text, "Delete chat", danger=True):
        await Chats(context.workspace).delete(conversation)


async def _find(context: Context, conversation: str) -> Chat:
    for chat in await Chats(context.workspace).newest_first():
        if chat.id == conversation:
            return chat
    raise Refusal("unknown_chat", "This chat was deleted.")
