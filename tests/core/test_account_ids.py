import pytest

from hitl_desktop.core.account_ids import account_id, checked_account, find_accounts
from hitl_desktop.core.errors import Refusal


@pytest.mark.parametrize(
    ("typed", "kind", "copied"),
    [
        ("de89 3704 0044 0532 0130 00", "iban", ["DE89370400440532013000"]),
        ("40-27-15 81726354", "sort_code", ["402715", "81726354"]),
        ("Sort code 402715, account no. 81726354", "sort_code", ["402715", "81726354"]),
        ("account 81726354, sort code 40 27 15", "sort_code", ["402715", "81726354"]),
        ("routing 021000021 account 4400123", "routing", ["021000021", "4400123"]),
        ("021000021 / 4400123", "routing", ["021000021", "4400123"]),
        ("BSB 062-000 12345678", "bsb", ["062000", "12345678"]),
        ("062-000 12345678", "bsb", ["062000", "12345678"]),
        (" ", "name", []),
    ],
)
def test_each_kind_is_stored_once_and_copied_field_by_field(typed, kind, copied):
    stored = checked_account(typed)
    assert account_id(stored).kind == kind
    assert [text for _, _, text in account_id(stored).fields] == copied
    assert checked_account(stored) == stored


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("routing 021000022 account 4400123", "check digit is wrong"),
        ("40-27-15 8172635", "has 8 digits"),
        ("sort code 40271 account 81726354", "has 6 digits"),
        ("DE89370400440532013001", "check"),
        ("my aunt", "is not an account"),
    ],
)
def test_a_slip_is_refused_with_its_cause(typed, cause):
    with pytest.raises(Refusal, match=cause):
        checked_account(typed)


def test_a_sentence_gives_up_its_account_and_keeps_its_amount():
    text = "Send 20 to sort code 40-27-15 account 12345678 for lunch"
    assert [text[a:b] for a, b in find_accounts(text)] == ["sort code 40-27-15 account 12345678"]
