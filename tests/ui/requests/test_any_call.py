"""The dialog and the form for a tool that the app knows only by its schema."""

import json
import random

import pytest
from pydantic import BaseModel, Field
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit

from hitl_desktop import Call, Pause, restartable, tool
from hitl_desktop.core.call_facts import MAX_ROWS
from hitl_desktop.core.phrases import verbatim
from hitl_desktop.core.shapes import Shape
from hitl_desktop.engine.loop.reviews import review_call
from hitl_desktop.testing import ScriptedModel, tool_call
from hitl_desktop.testing.widgets import click, control, texts, until
from hitl_desktop.ui.requests import fields
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.requests.edit import EditDialog
from tests.support.lengths import length
from tests.support.ui import dialog, sees

NAMES = ("to", "To", "old_text", "new_text", "command", "a b", "x › y", "<b>", "", "k" * 90)


class Attachment(BaseModel):
    name: str
    size_kb: int = Field(title="Size (kB)", ge=0)


class Mail(BaseModel):
    body: str
    attachments: list[Attachment]
    urgent: bool = False


@tool(risk="approval", summary=lambda mail: f"Send {len(mail.attachments)} files")
def send_mail(mail: Mail, call: Call) -> str:
    """Send an e-mail."""
    return f"Sent {[each.name for each in mail.attachments]}"


def mail(hitl, body):
    files = [{"name": "q4.pdf", "size_kb": 4}, {"name": "pay.xlsx", "size_kb": 8}]
    model = ScriptedModel(tool_call("send_mail", body=body, attachments=files))
    app = hitl.open(model=model, tools=[send_mail])
    app.say("Mail it")
    return app, model


def test_approve_waits_for_the_attachment_below_the_fold_and_for_the_tool(hitl):
    app, _ = mail(hitl, "A line.\n" * 300)
    shown = app.dialog()
    assert (shown.summary, shown.rows["Attachments › 2 › Size (kB)"]) == ("Send 2 files", "8")
    until(control(shown.widget, "Decline").isEnabled)
    sees(shown.widget, "Read on to approve")
    assert not shown.widget.approve_button.isEnabled()
    assert shown.widget.approve_button.text() == "Approve"

    app.restart(tools=[])
    shown = app.dialog()
    until(control(shown.widget, "Decline").isEnabled)
    assert (shown.summary, shown.widget.approve_button.isEnabled()) == ("Send 2 files", False)
    assert "does not have the tool send_mail" in texts(shown.widget)
    assert "Edit…" not in texts(shown.widget)

    app.restart(tools=[send_mail])
    (receipt,) = app.dialog().approve().receipts
    assert receipt.message == "Ran send_mail. It said: “Sent ['q4.pdf', 'pay.xlsx']”"


def test_more_lines_than_qt_can_lay_out_are_still_all_there(hitl):
    app, _ = mail(hitl, "a\n" * 40_000 + "end")
    shown = app.dialog()
    assert shown.rows["Body"] == "a<U+000A>" * 40_000 + "end"
    bar = shown.widget.scroller.verticalScrollBar()
    until(lambda: bar.setValue(bar.maximum()) or shown.widget.is_all_seen)
    block = control(shown.widget, "a<U+000A>")
    assert block.document().size().height() <= block.height()


def test_a_form_changes_only_what_was_touched_and_the_model_is_told(hitl):
    app, model = mail(hitl, "One\r\ntwo\u00a0\u202e")
    first = app.dialog()
    assert first.rows["Body"] == "One<U+000D>\ntwo<U+00A0><U+202E>"
    click(first.widget, "Edit…")
    form = dialog(EditDialog)
    assert control(form, "Body", QPlainTextEdit).toPlainText().startswith("One")
    click(form, "Remove Attachments › 2")
    control(form, "Urgent", QComboBox).setCurrentText("Yes")
    size = control(form, "Attachments › 1 › Size (kB)", QLineEdit)
    for typed, cause in (("1,5", "must be a number"), ("-1", "greater than or equal to 0")):
        size.setText(typed)
        click(form, "Review changes")
        sees(form, cause)
    size.setText("5")
    click(form, "Review changes")
    until(lambda: (now := app.window.view.requests.dialog) and now.request.id != first.request.id)
    second = app.dialog()
    assert (second.summary, app.receipts) == ("Send 1 files", [])
    second.approve()
    edited = {"attachments": [{"name": "q4.pdf", "size_kb": 5}], "urgent": True}
    assert [(e["result"], e["edited"]) for e in model.results] == [("Sent ['q4.pdf']", edited)]


def test_a_pause_has_its_own_headline_and_a_pair_of_texts_is_a_diff(hitl):
    class Change(BaseModel):
        old_text: str
        new_text: str

    class Place(BaseModel):
        folder: str

    @restartable(pause=Place)
    def edit_file(change: Change, call: Call, approval):
        """Edit a file."""
        return Pause("It is in use.", Place(folder="/srv"), summary="Change\nthe port")

    asked = tool_call("edit_file", old_text="a\nport = 80\nb\n", new_text="a\nport = 81\nb\n")
    app = hitl.open(model=ScriptedModel(asked), tools=[edit_file])
    app.say("Edit it")
    shown = app.dialog()
    assert shown.summary == "Change the port"
    assert shown.rows == {
        "Old text → New text": "  a\n- port = 80\n+ port = 81\n  b",
        "Folder": "/srv",
    }
    assert texts(shown.widget).count("port = 81") == 1


def generated(rng, expected, definitions, depth=0):
    """A schema and a value of it. Every text and number is unique, and joins `expected`."""
    kinds = ("string", "text", "number", "boolean", "null", "array", "object", "object", "bulk")
    kind = rng.choice(kinds[:5] if depth > 4 else kinds) if depth else "object"

    def unique():
        expected.append(f"9{len(expected):06}1")
        return expected[-1]

    if kind == "object":
        names = rng.sample(NAMES[: rng.choice((9, 9, 9, 10))], rng.randint(not depth, 4))
        parts = {name: generated(rng, expected, definitions, depth + 1) for name in names}
        schema = {"type": kind, "properties": {k: v[0] for k, v in parts.items() if k != "To"}}
        value = {name: each[1] for name, each in parts.items()}
    elif kind == "array":
        parts = [generated(rng, expected, definitions, depth + 1) for _ in range(rng.randrange(4))]
        schema = {"type": kind, "items": {"anyOf": [each[0] for each in parts]}}
        value = [each[1] for each in parts]
    elif kind == "bulk":
        value = [{"n": int(unique())} for _ in range(rng.choice((2, 2, 2, MAX_ROWS + 1)))]
        schema = rng.choice(({"$ref": "#"}, {"type": 7, "properties": [], "enum": "x"}))
    elif kind in ("string", "text"):
        lines = 1 if kind == "string" else rng.randint(2, 30)
        schema = {"type": "string"}
        value = "\n".join(f"<i>{unique()}\u200b" for _ in range(lines))
    else:
        schema = {"type": kind}
        value = int(unique()) if kind == "number" else {"boolean": True}.get(kind)
    if depth and rng.random() < 0.3:
        definitions[name := f"d{len(definitions)}"] = schema
        schema = {"anyOf": [{"$ref": f"#/$defs/{name}"}, {"type": "null"}]}
    return schema | rng.choice(({}, {}, {"title": "Same"})), value


@pytest.mark.long
def test_every_value_of_a_generated_call_is_in_its_dialog_and_survives_its_form(hitl):
    app, _ = mail(hitl, "Hi")
    request = app.dialog().request
    app.window.view.requests.dialog.reject()
    for seed in range(length(15, 200)):
        expected, definitions = [], {}
        schema, value = generated(random.Random(seed), expected, definitions)
        shape = Shape(schema | {"$defs": definitions})
        review = review_call(verbatim("Run it"), {"arguments": value}, shape)
        shown = ApprovalDialog(
            app.window.context, request.model_copy(update={"review": review}), None
        )
        shown.open()
        until(lambda shown=shown: shown.show_more() or shown.is_all_seen)
        on_screen, in_rows = texts(shown), "\n".join(shown.rows.values())
        assert [e for e in expected if e not in on_screen or e not in in_rows] == [], seed
        assert "\u200b" not in on_screen, seed
        assert json.dumps(fields.form(value, shape).value()) == json.dumps(value), seed
        shown.reject()
