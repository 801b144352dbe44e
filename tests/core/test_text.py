import pytest

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.text import name_key, single_line, spreadsheet_safe, visible


@pytest.mark.parametrize("hidden", ["\n", "\x1b", "\u202e", "\u200b", "\u2028", "\u3164"])
def test_hidden_characters_are_spelled_out_or_refused(hidden):
    assert visible(f"a{hidden}b") == f"a<U+{ord(hidden):04X}>b"
    with pytest.raises(Refusal, match="hidden"):
        single_line(f"a{hidden}b", what="memo", max_length=10)


def test_ordinary_text_in_any_script_is_left_alone():
    assert visible("Müller 山田 <b>") == "Müller 山田 <b>"
    assert visible("two\nlines", keep_lines=True) == "two\nlines"


def test_names_match_whatever_their_case_width_and_spacing():
    assert name_key("  ＳAVINGS   Pot ") == name_key("savings pot")


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@x", " =1"])
def test_formulas_are_quoted(cell):
    assert spreadsheet_safe(cell) == f"'{cell}"


@pytest.mark.parametrize("separator", ";|\t\n")
def test_a_formula_after_another_separator_is_quoted_too(separator):
    assert spreadsheet_safe(f"a{separator}=1{separator}a-b") == f"a{separator}'=1{separator}a-b"
