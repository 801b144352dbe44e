"""The screens in the sidebar. Each is imported and built when it is first shown."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

from PySide6.QtWidgets import QWidget

from hitl_desktop.ui.context import Context


@dataclass(frozen=True, slots=True)
class Screen:
    name: str
    """Also the name of its icon."""
    title: str
    widget_class: str
    needs_bank: bool = False

    def load(self) -> Callable[[Context], QWidget]:
        build: Callable[[Context], QWidget] = resolve_name(f"hitl_desktop.ui.{self.widget_class}")
        return build


SCREENS = (
    Screen("chat", "Chat", "chat.page:ChatPage"),
    Screen("inbox", "Inbox", "inbox.page:InboxPage"),
    Screen("overview", "Overview", "overview.page:OverviewPage", needs_bank=True),
    Screen("accounts", "Accounts", "accounts.page:AccountsPage", needs_bank=True),
    Screen("bills", "Bills", "bills.page:BillsPage", needs_bank=True),
    Screen("schedules", "Scheduled", "schedules.page:SchedulesPage", needs_bank=True),
    Screen("payees", "Payees", "payees.page:PayeesPage", needs_bank=True),
    Screen("audit", "Audit log", "audit.page:AuditPage"),
    Screen("settings", "Settings", "settings.page:SettingsPage"),
)


def screens(*, bank: bool) -> list[Screen]:
    return [each for each in SCREENS if bank or not each.needs_bank]
