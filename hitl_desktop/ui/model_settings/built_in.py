"""The built-in model's panel in Settings."""

from hitl_desktop.app import built_in_model
from hitl_desktop.core.settings import LOCAL
from hitl_desktop.engine.services.model_settings import ModelSettings, Setup
from hitl_desktop.ui.kit.dialogs import choose_files, confirm
from hitl_desktop.ui.kit.layout import STRETCH, column, row
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import Button, Label
from hitl_desktop.ui.model_settings.installation import Installation, InstallNotice
from hitl_desktop.ui.model_settings.panels import Panel

_ABOUT = (
    "A small language model that runs on this computer, with nothing else to install. It "
    "understands loose wording in English, German, French and Spanish. While in use it takes "
    "about 3 GB of memory, and nothing leaves this computer."
)


class BuiltInPanel(Panel):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self._settings = settings
        self._state: object = None
        notice = InstallNotice("Not installed: {about}.", "{name} is installed ({size}).")
        notice.changed.connect(self._follow)
        self._choose = Button("Choose a GGUF file…", lambda: start(self, self._choose_file()))
        self._remove = Button("Remove…", lambda: start(self, self._remove_model()))
        about = Label(_ABOUT, tone="muted", wrap=True)
        self.setLayout(column(about, notice, row(self._choose, self._remove, STRETCH), spacing=12))

    def setup(self) -> Setup:
        return Setup("local")

    def is_ready(self) -> bool:
        return built_in_model.status().installed

    def _follow(self) -> None:
        is_idle = Installation.of(self).progress is None
        has_files = self.is_ready() or built_in_model.unfinished_download() is not None
        self._choose.setVisible(is_idle)
        self._remove.setVisible(is_idle and has_files)
        if self._state != (state := (is_idle, self.is_ready())):
            self._state = state
            self.edited.emit()

    async def _choose_file(self) -> None:
        if files := await choose_files(self, "Choose a model", "GGUF models (*.gguf)"):
            Installation.of(self).begin(files[0])

    async def _remove_model(self) -> None:
        is_in_use = self._settings.in_use().name == LOCAL
        then = " The offline assistant answers in its place." if is_in_use else ""
        text = f"Its files are deleted from this computer, and can be downloaded again.{then}"
        if await confirm(self, "Remove the built-in model?", text, "Remove"):
            if is_in_use:
                await self._settings.use(Setup("offline"))
            await Installation.of(self).remove()
            self.switched.emit()
