"""The bank's tools, in the order that a model is told of them."""

from collections.abc import Iterator

from hitl_desktop.engine.loop.tools import Tool


class _BuiltInTools:
    """Imported as a search reaches them: a restored transfer need not wait for the others."""

    def __iter__(self) -> Iterator[Tool]:
        from hitl_desktop.bank.tools import transfers

        yield from transfers.TOOLS

        from hitl_desktop.bank.tools import accounts, bills, forecast, payees, schedules
        from hitl_desktop.bank.tools.spending import categorizing, listing, summary
        from hitl_desktop.engine.tools import questions

        yield from (*accounts.TOOLS, *payees.TOOLS, *questions.TOOLS, *bills.TOOLS)
        yield from (listing.TOOL, summary.TOOL, categorizing.TOOL)
        yield from (*schedules.TOOLS, *forecast.TOOLS)


BUILT_IN_TOOLS = _BuiltInTools()
