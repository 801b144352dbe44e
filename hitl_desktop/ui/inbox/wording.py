"""Who asked, and when, as the Inbox says it."""

from hitl_desktop.engine.approvals.requests import NEVER_MS
from hitl_desktop.engine.services.request_list import ANY_AGENT, Listed
from hitl_desktop.ui.kit.formats import format_relative, shortened, worded

ASKERS = {"model": "The assistant", "person": "You", "schedule": "A standing order"}

_SUMMARY_CHARS = 200


def asker(origin: str) -> str:
    """An agent's name is only its own claim, so it never stands alone."""
    return ASKERS.get(origin) or f"Agent “{origin.removeprefix(ANY_AGENT)}”"


def headline(request: Listed) -> str:
    return shortened(worded(request.summary), _SUMMARY_CHARS)


def source(request: Listed) -> str:
    where = f", in “{request.chat_title}”" if request.chat_title else ""
    return asker(request.origin) + where


def timing(request: Listed, now_ms: int) -> str:
    asked, expires = (format_relative(t, now_ms) for t in (request.created_ms, request.expires_ms))
    can_expire = request.expires_ms < NEVER_MS
    return f"Asked {asked} · Expires {expires}" if can_expire else f"Asked {asked}"
