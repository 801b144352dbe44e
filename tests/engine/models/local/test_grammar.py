"""The real runtime takes the grammar of any tool, and the grammar lets through what it should."""

from dataclasses import replace

import pytest

from hitl_desktop.app import built_in_model
from hitl_desktop.bank.chat.local import prompt
from hitl_desktop.bank.chat.local.grammar import grammar
from hitl_desktop.bank.chat.local.line import read_line
from hitl_desktop.bank.chat.local.signatures import Function, signatures
from hitl_desktop.bank.chat.meaning import to_json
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
FUNCTIONS = list(map(Function.of, ODD_TOOLS))
FIND = 'order _3d_server__find(_from="le\\"ft", _top=2, tags=["a", 0.10], where={"x": None})'


@pytest.mark.parametrize(
    ("liked", "is_allowed"),
    [
        (FIND.replace("0.10", "1"), True),
        ('order transfer((1 + 2.5) * balance("A"), None); bills()', True),
        ('order ask_user("How much?")', False),
        ('question spent("B")', False),
    ],
)
async def test_the_grammar_admits_exactly_the_tools_calls(tmp_path, monkeypatch, liked, is_allowed):
    monkeypatch.setattr(prompt, "TRIAL_ANSWER", "")
    await built_in_model.install(toy_gguf(tmp_path, liked), lambda _: None)
    runner = Runner.acquire()
    try:
        query = replace(prompt.trial(), grammar=grammar(FUNCTIONS, marked=["A"]), max_tokens=400)
        said = (await runner.complete(query)).text
    except Exception as error:
        said = str(error)
    finally:
        await runner.release()
    assert (said == liked) == is_allowed, said


def test_a_call_keeps_its_exact_numbers():
    (call,) = read_line(FIND)[1]
    assert (call.name, FUNCTIONS[0].tool) == (FUNCTIONS[0].word, "3d-server__find")
    assert to_json(call.named) == (
        '{"_from": "le\\"ft", "_top": 2, "tags": ["a", 0.10], "where": {"x": null}}'
    )


def test_a_signature_is_one_short_line():
    lines = signatures(FUNCTIONS).splitlines()
    assert len(lines) == len(ODD_TOOLS)
    assert max(map(len, lines)) < 300


def test_every_example_in_the_prompt_is_a_valid_reply():
    lines = prompt.fixed_lines()[0].content.splitlines()
    replies = [each.partition(" => ")[2] for each in lines if " => " in each]
    assert {read_line(each)[0] for each in replies} == {"order", "question", "no", "other"}
