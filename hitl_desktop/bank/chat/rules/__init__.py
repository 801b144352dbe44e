"""The assistant that needs no set-up: rules, not a language model, behind the same protocol."""

from hitl_desktop.bank.chat.rules.model import OfflineModel

__all__ = ["OfflineModel"]
