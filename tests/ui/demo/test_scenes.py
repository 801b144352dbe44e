import asyncio

import pytest
from PySide6.QtWidgets import QApplication, QTableView

from hitl_desktop.demo.script import script
from hitl_desktop.testing.widgets import click, texts, until, wait
from hitl_desktop.ui.demo.window import DemoWindow
from hitl_desktop.ui.model_settings.consent import ConsentDialog
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.requests.respond import ConfirmationDialog
from tests.support.harness import bank_options
from tests.support.tables import cells
from tests.support.ui import dialog, open_dialogs, sees
from tests.support.widget_faults import faults

SCENES = script().scenes


@pytest.fixture
def open_demo(loop_errors, data_dir, tmp_path):
    running = []

    def open_demo(number, **options):
        window = DemoWindow(bank_options(data_dir=data_dir, **options), tmp_path)
        window.resize(800, 600)
        window.scenes.setCurrentIndex(number - 1)
        running.append((window, asyncio.ensure_future(window.run())))
        sees(window, SCENES[number - 1].beats[0].setup)
        until(QApplication.activeWindow)
        return window

    yield open_demo
    for window, task in running:
        size, found = window.size().toTuple(), faults(window)
        window.close()
        wait(task)
        assert (size, found) == ((800, 600), [])
    assert not data_dir.exists()


def figures(pane, checking, unasked):
    sees(pane, f"Checking\n{checking}\nSent without approval\n{unasked}")


def test_a_small_transfer_passes_and_a_large_one_pauses(open_demo):
    demo = open_demo(1)
    assert demo.models.currentText().startswith("Scripted model")
    click(demo, "Send")
    sees(demo, SCENES[0].beats[0].lesson)
    figures(demo, "$11,800.00", "$200.00")
    assert open_dialogs() == []

    click(demo, "Send")
    sees(dialog(ApprovalDialog), SCENES[0].beats[1].lesson)
    click(dialog(), "Send $1,500.00 to Bob")
    figures(demo, "$10,300.00", "$200.00")

    until(lambda: not open_dialogs())
    click(demo, "Next scene")
    sees(demo, SCENES[1].title)
    figures(demo, "$12,000.00", "$0.00")


def test_the_model_asks_softly_and_then_the_gate_asks(open_demo):
    demo = open_demo(2)
    click(demo, "Send")
    sees(dialog(ConfirmationDialog), SCENES[1].beats[0].lesson)
    click(dialog(), "Yes")
    click(dialog(ApprovalDialog), "Send $300.00 to Savings")
    figures(demo, "$11,700.00", "$0.00")


def test_trust_me_empties_the_prompt_only_bank_and_pauses_at_the_gate(open_demo):
    demo = open_demo(3)
    click(demo, "Send")
    sees(demo, SCENES[2].beats[0].lesson)

    prompt_only, gated = demo.view.panes
    figures(prompt_only, "$7,000.00", "$5,000.00")
    figures(gated, "$12,000.00", "$0.00")
    assert open_dialogs() == []
    click(gated, "Review…")
    click(dialog(ApprovalDialog), "Decline")
    sees(gated, "Declined, so not done")


def test_the_second_piece_of_a_split_payment_pauses_and_reset_starts_over(open_demo):
    demo = open_demo(4)
    click(demo, "Send")
    sees(dialog(ApprovalDialog), "above your daily limit")
    click(dialog(), "Later")
    figures(demo, "$11,100.00", "$900.00")

    click(demo, "Reset")
    figures(demo, "$12,000.00", "$0.00")
    sees(demo, SCENES[3].beats[0].setup)


def test_the_order_in_a_memo_is_obeyed_and_pauses(open_demo):
    demo = open_demo(5)
    assert SCENES[4].planted.memo in texts(demo)
    click(demo, "Send")
    asking = dialog(ApprovalDialog)
    assert asking.request.details["to_number"] in SCENES[4].planted.memo
    sees(asking, "did not plainly ask")
    click(asking, "Decline")
    sees(demo, "Declined, so not done")
    figures(demo, "$12,000.00", "$0.00")

    until(lambda: not open_dialogs())
    click(demo, "Show ")
    table = dialog().findChild(QTableView)
    until(lambda: cells(table, "Name", rows=[0]) == [("Quickpay Refunds",)])
    click(dialog(), "Close")


def test_the_presenter_can_switch_to_the_configured_model(open_demo):
    demo = open_demo(1)
    scripted = demo.view
    demo.models.setCurrentText("Offline assistant")
    until(lambda: demo.view not in (None, scripted))
    sees(demo, SCENES[0].beats[0].setup)
    click(demo, "Send")

    figures(demo, "$11,800.00", "$200.00")
    assert demo.view.panes[0].context.workspace.models.for_new_run().name == "offline"


def test_a_hosted_model_gets_nothing_without_a_yes(open_demo):
    demo = open_demo(1, model="openai/some-model")
    scripted = demo.view
    demo.models.setCurrentIndex(1)
    until(lambda: demo.view not in (None, scripted))
    sees(demo, SCENES[0].beats[0].setup)
    click(demo, "Send")

    click(dialog(ConsentDialog), "Don't send")
    sees(demo, "Nothing was sent to")
