"""What goes into a request, for addresses and schemas that no mock stands for."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitl_desktop.bank.tools.built_in import BUILT_IN_TOOLS
from hitl_desktop.engine.models.chat_format import ChatRequest
from hitl_desktop.engine.models.endpoint import Endpoint
from hitl_desktop.engine.models.tool_schema import PortableSchema
from tests.support.prompts import prompt
from tests.support.providers.base import bad_names
from tests.support.providers.chat import openai_tool_faults

WORDS = st.sampled_from(
    [
        *("type", "properties", "required", "items", "prefixItems", "anyOf", "oneOf", "allOf"),
        *("$ref", "$defs", "enum", "const", "pattern", "minimum", "maxItems", "description", "not"),
        *("additionalProperties", "array", "object", "#/$defs/type", "#/properties", "$top", ""),
    ]
)
ANY_JSON = st.recursive(
    WORDS | st.integers(-1, 1) | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=5),
    max_leaves=30,
)


@pytest.mark.parametrize(
    ("name", "address", "is_asked"),
    [
        ("openai/any-new-model", None, True),
        ("o3", None, True),
        ("custom_openai/gpt-5.4", "https://eu.api.openai.com/v1", True),
        ("openai/gpt-5.4", "https://gateway.example/v1", True),
        ("openai/mistral-large-latest", "https://gateway.example/v1", False),
    ],
)
def test_openai_is_asked_not_to_store_by_whatever_name(monkeypatch, name, address, is_asked):
    for variable in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
        monkeypatch.delenv(variable, raising=False)
    arguments = ChatRequest(prompt(), Endpoint.of(name, address)).arguments
    assert arguments.get("extra_body") == ({"store": False} if is_asked else None)


def test_the_built_in_schemas_are_sent_as_they_are():
    for tool in BUILT_IN_TOOLS:
        assert PortableSchema(tool.spec.schema).schema == tool.spec.schema


@given(st.dictionaries(WORDS, ANY_JSON), st.dictionaries(WORDS, ANY_JSON))
def test_any_json_becomes_a_schema_that_providers_take(top, properties):
    portable = PortableSchema({"properties": properties} | top)
    for schema in (portable.schema, portable.with_null_branches()):
        assert list(openai_tool_faults({"tool": schema})) == []
        assert bad_names(schema["properties"], r"[a-zA-Z_]\w{0,63}") == []


def test_references_and_alternatives_keep_their_meaning():
    day = {"type": "string", "format": "date"}
    given = {
        "$defs": {"day": day, "base": {"properties": {"id": {"const": 1}}, "required": ["id"]}},
        "allOf": [{"$ref": "#/$defs/base"}],
        "properties": {"on": {"$ref": "#/$defs/day", "description": "When"}},
        "oneOf": [{"properties": {"to": {"type": "string", "pattern": "@"}}, "required": ["to"]}],
    }
    assert PortableSchema(given).schema == {
        "type": "object",
        "properties": {
            "to": {"type": "string", "description": "Pattern: @"},
            "id": {"enum": [1]},
            "on": day | {"description": "When"},
        },
        "required": ["id"],
    }


def test_references_that_multiply_stay_small():
    levels = {
        f"l{n}": {"properties": {f"p{m}": {"$ref": f"#/$defs/l{n + 1}"} for m in range(20)}}
        for n in range(10)
    }
    schema = PortableSchema({"$defs": levels, "$ref": "#/$defs/l0"}).schema
    assert 1_000 < len(json.dumps(schema)) < 100_000
