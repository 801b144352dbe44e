"""Renews the README's picture: the real window, paused on a transfer. It needs no display."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from hitl_desktop.bank.application import Bank
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.ui.app import run_qt

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "approval.png"
MESSAGES = ("Send $20 to Alice", "Send $1,500 to Bob for rent")
SCALE = 2
WINDOW_PX = (1200, 860)


async def take(data_dir: Path, picture: Path) -> int:
    from PySide6.QtCore import QLocale, QPointF, QRectF, Qt
    from PySide6.QtGui import QColor, QPainter, QPainterPath

    from hitl_desktop.ui.kit.theme import theme
    from hitl_desktop.ui.shell.window import MainWindow

    QLocale.setDefault(QLocale("en_US"))
    window = MainWindow(
        Options(application=Bank(), data_dir=data_dir, model="offline", via="window")
    )
    theme().apply(mode="light")
    context = await window.open_workspace("practice")
    window.resize(*WINDOW_PX)
    window.show()
    conversation = None
    for message in MESSAGES:
        conversation = (await context.assistant.ask(message, conversation)).conversation
    context.open_chat(conversation)
    async with asyncio.timeout(60):
        while not ((dialog := window.view.requests.dialog) and dialog.isVisible()):
            await asyncio.sleep(0.05)
        while not dialog.approve_button.isEnabled():
            await asyncio.sleep(0.05)

    # No window manager is here to place the dialog and give it a shadow.
    canvas = window.grab()
    place = QRectF(dialog.rect())
    beside_sidebar = (window.view.sidebar.width() + window.width()) / 2
    place.moveCenter(QPointF(beside_sidebar, window.height() - place.height() / 2 - 12))
    with QPainter(canvas) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(0, 0, 0, 2))
        for spread in range(1, 20):
            shadow = place.adjusted(-spread, -spread + 6, spread, spread + 6)
            painter.drawRoundedRect(shadow, spread + 10, spread + 10)
        outline = QPainterPath()
        outline.addRoundedRect(place, 10, 10)
        painter.setClipPath(outline)
        painter.drawPixmap(place.topLeft().toPoint(), dialog.grab())
    await window.aclose()
    picture.parent.mkdir(parents=True, exist_ok=True)
    return 0 if canvas.save(str(picture)) else 1


def main() -> int:
    picture = Path(sys.argv[1]) if len(sys.argv) > 1 else PICTURE
    with tempfile.TemporaryDirectory() as folder:
        screen = Path(folder, "screen.json")
        screen.write_text('{"screens": [{"name": "large", "width": 3840, "height": 2160}]}')
        os.environ["QT_QPA_PLATFORM"] = f"offscreen:configfile={screen}"
        os.environ["QT_SCALE_FACTOR"] = str(SCALE)
        return run_qt(lambda: take(Path(folder), picture), Path(folder))


if __name__ == "__main__":
    sys.exit(main())
