from datetime import timedelta
from decimal import Decimal

import pytest

from hitl_desktop.engine.models.protocol import ModelError, Reply, ToolCall
from hitl_desktop.testing import ScriptedModel, tool_call
from hitl_desktop.testing.widgets import click, texts, wait
from hitl_desktop.ui.trace.dialog import TraceDialog
from hitl_desktop.ui.trace.steps import duration
from tests.support.harness import MovableClock, open_app, transfer
from tests.support.ui import dialog, sees


def trace_of(window, run_id=1):
    window.context.open_trace(run_id)
    sees(dialog(TraceDialog), "You asked")
    return dialog(TraceDialog)


def assert_in_order(shown, *parts):
    for part in parts:
        assert part in shown
        shown = shown.partition(part)[2]


def test_it_tells_every_step_across_a_restart_and_follows_the_run(open_window, data_dir):
    clock = MovableClock()
    paying = Reply(
        "Paying both.",
        (tool_call("get_balance"), transfer(20, "Alice"), transfer(1500, "Bob")),
        input_tokens=1200,
        output_tokens=45,
        cost_usd=Decimal("0.0021"),
    )

    async def pause():
        async with open_app(data_dir, ScriptedModel(paying), clock=clock) as app:
            return (await app.ask("Send $20 to Alice and $1,500 to Bob")).pending[0]

    request = wait(pause())
    clock.now_ms += 60_000
    window = open_window(model=ScriptedModel(), clock=clock)
    click(dialog(), "Later")
    trace = trace_of(window)
    assert "Waiting for you" in texts(trace)

    clock.now_ms += 30_000
    wait(window.context.assistant.approve(request.id, request.fingerprint))

    sees(
        trace, "Done · 2 model turns · 3 calls · 1,200 tokens in · 45 tokens out · cost USD 0.0021"
    )
    assert_in_order(
        texts(trace),
        "Paying both.",
        "Call to get_balance",
        "It only reads",
        '{"amount": 20, "to_account": "Alice"}',
        "[within_limits]",
        "Sent $20.00 to Alice",
        "[over_threshold]",
        request.fingerprint,
        "The app started again",
        "Approved",
        "in the window, after 1 min 30 s",
        "Sent $1,500.00 to Bob",
        "Done.",
    )


def test_it_shows_a_broken_call_as_written_and_why_the_run_failed(open_window):
    broken = "<b>not json " + "x" * 500 + " the end"
    model = ScriptedModel(ToolCall("transfer_money", broken), ModelError("The server is down."))
    window = open_window(model=model)
    wait(window.context.assistant.ask("Pay"))
    trace = trace_of(window)

    assert_in_order(texts(trace), "<b>not json", "Result: rejected", "The server is down.")
    assert "tokens" not in texts(trace)
    assert "the end" not in texts(trace)
    click(trace, "Show all")
    assert broken in texts(trace)


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [(-5, "0 ms"), (0.25, "250 ms"), (1.5, "1.5 s"), (3720, "1 h 2 min"), (259_200, "3 days")],
)
def test_a_duration_has_a_fitting_unit(seconds, shown):
    assert duration(timedelta(seconds=seconds)) == shown
