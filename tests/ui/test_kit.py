"""The test kit, as its users meet it."""

from datetime import date

import pytest
from pydantic import BaseModel

from hitl_desktop import interrupt, tool
from hitl_desktop.core.paths import default_data_dir
from hitl_desktop.engine.loop.limits import MAX_MESSAGE_CHARS
from hitl_desktop.testing import ScriptedModel, tool_call
from hitl_desktop.ui.shell.instance import raise_running_window


class Note(BaseModel):
    text: str


@tool(risk="approval")
def post(note: Note, call):
    """Post a note."""
    if note.text == "crash":
        raise OSError("The line is down")


@interrupt(answer=date)
def pick_day(note: Note):
    """Ask for a day."""
    return note.text


def opened(hitl, *turns):
    model = ScriptedModel(*turns)
    return hitl.open(model=model, tools=[post, pick_day], bank=False), model


def test_a_long_call_is_scrolled_through_and_each_dialog_of_a_turn_comes(hitl):
    long = "\n".join(f"Line {number}" for number in range(150))
    app, _ = opened(hitl, [tool_call("post", text=long), tool_call("post", text="Short")])
    assert app.say("Post both").status == "paused"
    first = app.dialog()
    assert list(first.rows.values()) == [long]
    with pytest.raises(AssertionError, match="'Approval needed' covers 'Message'"):
        app.say("Hurry")
    assert first.approve().status == "paused"
    with pytest.raises(AssertionError, match="has closed"):
        first.approve()
    app.dialog().decline()
    assert [each.status for each in app.receipts] == ["completed", "declined"]


def test_questions_are_answered_and_cannot_be_approved(hitl):
    app, model = opened(hitl, tool_call("pick_day", text="When?"), tool_call("post", text="crash"))
    app.say("Plan it")
    with pytest.raises(AssertionError, match=r"Cannot approve the question 'When\?'"):
        app.dialog().approve()
    with pytest.raises(AssertionError, match="The app refused"):
        app.dialog().answer("soon")
    app.dialog().answer("2030-01-02")
    app.dialog().approve()
    assert app.dialog().answer("It did not").reply == "Done."
    assert model.results[0]["answer"] == "2030-01-02"


def test_a_failure_says_why_no_dialog_or_run_came(hitl):
    app, _ = opened(hitl, tool_call("post", txet="Hello"))
    with pytest.raises(AssertionError, match="Nothing has been said"):
        app.dialog(timeout_s=0)
    with pytest.raises(AssertionError, match=r"did not take the message\. A message can have"):
        app.say("x" * (MAX_MESSAGE_CHARS + 1))
    app.say("Post it")
    with pytest.raises(AssertionError, match=r"(?s)No dialog came.*post.*txet.*required"):
        app.dialog(timeout_s=0)


def test_a_restart_can_bring_a_changed_tool(hitl):
    app, _ = opened(hitl, tool_call("post", text="Hello"))
    app.say("Post it")

    @tool(risk="approval")
    def post(note: Note, call):
        """Post a note to everyone."""

    app.restart(tools=[post])
    assert "tool_changed" in app.dialog().request.reasons
    app.restart(tools=[])
    with pytest.raises(AssertionError, match="the window has no tool post"):
        app.dialog().approve()
    assert raise_running_window(app.data_dir) is not None  # Outside agents reach it so too.


def test_the_persons_folder_and_a_bad_script_are_refused(hitl, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "theirs")
    with pytest.raises(ValueError, match="your real data"):
        hitl.open(default_data_dir())
    assert not default_data_dir().exists()
    with pytest.raises(TypeError, match="A turn is"):
        ScriptedModel({"name": "post"})
