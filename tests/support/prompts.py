from datetime import date

from hitl_desktop.engine.models.protocol import Message, Prompt, ToolSpec

PAY = ToolSpec("pay", "Pays.", {"type": "object", "properties": {"amount": {"type": "number"}}})


def prompt(*messages):
    return Prompt("Be brief.", date(2026, 3, 9), messages or [Message("user", "Hello")], [PAY])
