"""The main window: a workspace, with menus, on which files can be dropped."""

from PySide6.QtGui import QDragEnterEvent, QDropEvent

from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.ui.shell.menus import add_menus, has_files, open_data
from hitl_desktop.ui.shell.workspace_window import WorkspaceWindow


class MainWindow(WorkspaceWindow):
    def __init__(self, options: Options, *, can_switch: bool = True) -> None:
        super().__init__(options, can_switch=can_switch)
        self.setAcceptDrops(self.has_bank)
        add_menus(self)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(has_files(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        open_data(self, event.mimeData())
