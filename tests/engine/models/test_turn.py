import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitl_desktop.engine.models.protocol import ToolCall
from hitl_desktop.engine.models.turn import Turn

ARGUMENTS = st.dictionaries(st.sampled_from("ab"), st.sampled_from([1, "{}", "}{", {"c": {}}]))
CALLS = st.builds(ToolCall, st.sampled_from(["pay", "look"]), ARGUMENTS.map(json.dumps))


def split(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    calls=st.lists(CALLS, max_size=4),
    size=st.integers(1, 30),
    numbered=st.booleans(),
    call_id=st.sampled_from(["", "call_0", "call_{}"]),
    repeats_name=st.booleans(),
)
def test_calls_survive_any_numbering_and_splitting(calls, size, numbered, call_id, repeats_name):
    turn = Turn()
    for position, call in enumerate(calls):
        index, head = position if numbered else 0, (call_id.format(position), call.name)
        turn.add_call_piece(index, *head, "")
        for piece in [*split(call.arguments, size), ""]:
            turn.add_call_piece(index, *(head if repeats_name else ("", "")), piece)
    assert turn.calls == tuple(calls)


def test_interleaved_calls_are_kept_apart_and_no_arguments_are_an_empty_object():
    turn = Turn()
    for piece in [(0, "a", "pay", '{"n"'), (1, "b", "look", ""), (0, "", "", ": 1}")]:
        turn.add_call_piece(*piece)
    assert turn.calls == (ToolCall("pay", '{"n": 1}'), ToolCall("look", "{}"))


def test_a_placeholder_for_the_arguments_is_no_part_of_them():
    turn = Turn()
    for piece in [(0, "a", "pay", "{}"), (0, "", "", '{"n": 1}'), (1, "b", "look", "null")]:
        turn.add_call_piece(*piece)
    assert turn.calls == (ToolCall("pay", '{"n": 1}'), ToolCall("look", "{}"))


@pytest.mark.parametrize("size", [1, 3, 100])
@pytest.mark.parametrize(
    ("streamed", "text", "thinking"),
    [
        ("\n<think>Is it Bob?</think>\n\nYes, it is.", "Yes, it is.", "Is it Bob?"),
        ("<think>Never closed", "", "Never closed"),
        ("A <think> in a memo", "A <think> in a memo", ""),
        ("<b>", "<b>", ""),
        ("<", "<", ""),
    ],
)
def test_a_leading_think_block_is_thinking_and_is_not_shown(streamed, text, thinking, size):
    turn = Turn()
    shown = "".join(turn.add_text(piece) for piece in split(streamed, size)) + turn.end_text()
    assert (shown, turn.text, turn.thinking) == (text, text, thinking)
