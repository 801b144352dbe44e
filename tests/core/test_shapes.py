import pytest

from hitl_desktop.core.shapes import Shape

SHAPE = Shape(
    {
        "properties": {
            "count": {"anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}]},
            "tags": {"type": "array", "items": {"$ref": "#/$defs/tag"}},
            "loop": {"$ref": "#/properties/loop"},
        },
        "required": ["tags"],
        "$defs": {"tag": {"type": "string", "enum": ["a"]}},
    }
)


@pytest.mark.parametrize(
    ("value", "problems"),
    [
        ({"count": None, "tags": ["a"], "loop": 1}, []),
        ({"count": 0}, ["It lacks Tags", "Count must be at least 1"]),
        ({"count": True, "tags": []}, ["Count must be a whole number or nothing"]),
        ({"tags": ["a", "b"]}, ['Tags 2 must be one of ["a"]']),
    ],
)
def test_an_edit_is_held_to_a_servers_schema(value, problems):
    assert list(SHAPE.problems(value, "It")) == problems
