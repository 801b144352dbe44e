from hitl_desktop.bank.tools import accounts, bills, forecast, payees, schedules, transfers
from hitl_desktop.bank.tools.spending import categorizing, listing, summary
from hitl_desktop.engine.loop.tools import Tool
from hitl_desktop.engine.tools import questions

BUILT_IN_TOOLS: tuple[Tool, ...] = (
    *transfers.TOOLS,
    *accounts.TOOLS,
    *payees.TOOLS,
    *questions.TOOLS,
    *bills.TOOLS,
    *(listing.TOOL, summary.TOOL, categorizing.TOOL),
    *schedules.TOOLS,
    *forecast.TOOLS,
)
