"""Tries a model on a made-up request. Its call never runs, and gets a made-up result."""

import json
from dataclasses import replace

from hitl_desktop.core.clock import local_date, system_clock
from hitl_desktop.engine.models.chat_format import is_json_object
from hitl_desktop.engine.models.protocol import Message, Model, ModelError, Prompt, ToolSpec

_TOOL = ToolSpec(
    "transfer_money",
    "Send money to a payee.",
    {
        "type": "object",
        "properties": {"amount": {"type": "number"}, "to_account": {"type": "string"}},
        "required": ["amount", "to_account"],
    },
)
_INSTRUCTIONS = "You are a banking assistant. Call a tool to do what is asked, without asking back."
_RESULT = json.dumps({"status": "completed", "message": "Sent $12.00 to Sam."})


async def probe(model: Model) -> None:
    """Raises `ModelError` unless the model makes a well-formed call and takes its result."""
    request = Message("user", "Send $12 to sam")
    prompt = Prompt(_INSTRUCTIONS, local_date(system_clock()), [request], [_TOOL])
    reply = await model.reply(prompt, lambda _: None)
    if not reply.calls:
        raise ModelError(
            "The model answered, but did not call the tool that it was given. Choose a model "
            "that can call tools, and check that its server has tool calls turned on."
        )
    if not any(c.name == _TOOL.name and is_json_object(c.arguments) for c in reply.calls):
        raise ModelError("The model answered with a malformed tool call. Choose another model.")

    calls = tuple(replace(call, id=f"call_{number}") for number, call in enumerate(reply.calls))
    turn = Message("assistant", reply.text, calls, provider_state=reply.provider_state)
    results = [Message("tool", _RESULT, call_id=call.id) for call in calls]
    try:
        await model.reply(replace(prompt, messages=[request, turn, *results]), lambda _: None)
    except ModelError as error:
        raise ModelError(f"The model made a tool call, but failed on its result. {error}") from None
