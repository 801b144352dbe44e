"""The real runtime takes the grammar of any tool, and the grammar lets through what it should."""

from dataclasses import replace

import pytest

from hitl_desktop.app import built_in_model
from hitl_desktop.bank.chat.local import prompt
from hitl_desktop.bank.chat.local.plan import read_plan
from hitl_desktop.bank.chat.local.signatures import grammar, signatures
from hitl_desktop.bank.chat.script import to_json
from hitl_desktop.bank.tools.built_in import BUILT_IN_TOOLS
from hitl_desktop.engine.models.local.runner import Runner
from hitl_desktop.engine.models.protocol import ToolSpec
from tests.support.toy_model import toy_gguf

ODD_TOOLS = [
    ToolSpec(
        "3d-server__find",
        "Finds\nthings. " * 100,
        {
            "properties": {
                "$top": {"type": ["integer", "null"]},
                "from": {"anyOf": [{"$ref": "#/$defs/Side"}, {"type": "null"}]},
                "tags": {"type": "array"},
                "where": {"type": "object", "properties": {"x": {}}},
            },
            "required": ["from"],
            "$defs": {"Side": {"enum": ['le"ft', "ríght\\"]}},
        },
    ),
    ToolSpec(
        "loops", "", {"properties": {"a": {"$ref": "#/$defs/A"}}, "$defs": {"A": {"$ref": "A"}}}
    ),
    ToolSpec("junk", "", {"properties": {"a": True, "b": {"enum": 3, "type": []}}, "required": 7}),
    ToolSpec("bare", "", {"properties": []}),
]
FUNCTIONS = prompt.functions_for([*(each.spec for each in BUILT_IN_TOOLS), *ODD_TOOLS])
FIND = 'order _3d_server__find(_from="le\\"ft", _top=2, tags=["a", 0.10], where={"x": None})'


@pytest.mark.parametrize(
    ("liked", "is_allowed"),
    [
        (FIND.replace("0.10", "1"), True),
        ('order transfer((1 + 2.5) * balance(account="A"), None); bills()', True),
        ('order ask_user("How much?")', False),
        ('question spending(category="all")', False),
    ],
)
async def test_the_grammar_admits_exactly_the_tools_calls(tmp_path, monkeypatch, liked, is_allowed):
    monkeypatch.setattr(prompt, "TRIAL_ANSWER", "")
    await built_in_model.install(toy_gguf(tmp_path, liked), lambda _: None)
    runner = Runner.acquire()
    try:
        query = replace(prompt.trial(), grammar=grammar(FUNCTIONS), max_tokens=400)
        said = (await runner.complete(query)).text
    except Exception as error:
        said = str(error)
    finally:
        await runner.release()
    assert (said == liked) == is_allowed, said


def test_a_call_gets_the_tools_own_names_and_exact_numbers_back():
    (planned,) = read_plan(FIND, FUNCTIONS).calls
    assert planned.function.tool == "3d-server__find"
    assert to_json(planned.arguments) == (
        '{"from": "le\\"ft", "$top": 2, "tags": ["a", 0.10], "where": {"x": null}}'
    )


def test_a_signature_is_one_short_line():
    lines = signatures(FUNCTIONS[-len(ODD_TOOLS) :]).splitlines()
    assert len(lines) == len(ODD_TOOLS)
    assert max(map(len, lines)) < 300


def test_every_example_in_the_prompt_is_a_valid_reply():
    replies = [each.content for each in prompt.fixed_lines() if each.role == "assistant"]
    assert all(read_plan(each, FUNCTIONS).kind for each in replies[1:])
