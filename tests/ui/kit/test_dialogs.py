import asyncio

from PySide6.QtWidgets import QFileDialog, QListView

from hitl_desktop.testing.widgets import wait
from hitl_desktop.ui.kit.dialogs import choose_files
from hitl_desktop.ui.kit.theme import colors
from tests.support.ui import dialog


def test_the_file_dialog_keeps_a_light_ground_under_its_dark_text(window):
    choosing = asyncio.ensure_future(choose_files(window, "Choose", "CSV (*.csv)"))
    places = dialog(QFileDialog).findChild(QListView, "sidebar").grab().toImage()

    assert places.pixelColor(places.width() // 2, places.height() - 20).name() == colors().surface
    dialog().reject()
    assert wait(choosing) == []
