"""Downloads that overlap, and statements as their specifications have them."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.spending.recurring import recurring_charges
from hitl_desktop.core.errors import Refusal
from tests.support.harness import open_app
from tests.support.importing import Own
from tests.support.statements import as_camt, as_csv, as_mt940, as_ofx, as_zip, entry

FILES = Path(__file__).with_name("files")
SEQUENCES = json.loads((FILES / "expected.json").read_text(encoding="utf-8"))
COFFEE = entry("2024-03-14", "-3.50", "Corner Cafe", id="ID-A")
FOOD = entry("2024-03-15", "-40.00", "Aldi", id="ID-C")
PAY = entry("2024-03-25", "1200.00", "Acme Salary", id="ID-D")


@pytest.fixture
async def own(data_dir, tmp_path):
    async with open_app(data_dir, workspace="own") as app:
        yield Own(app, tmp_path)


def table(*rows, head="Date,Text,Amount (EUR)"):
    return "\n".join([head, *(f"2024-03-{each}" for each in rows), ""])


async def add(own, name, account=None, **answers):
    return await own.add((FILES / name).read_bytes(), name, account, **answers)


@pytest.mark.parametrize("step", [1, -1], ids=["in order", "reversed"])
@pytest.mark.parametrize("case", SEQUENCES, ids=[each["files"][-1] for each in SEQUENCES])
async def test_each_row_is_booked_once_with_no_question(own, case, step):
    for name in case["files"][::step] * 2:
        done = await add(own, name, **case.get("given", {}))
        assert not [each for each in done.warnings if "not add up" in each]
    amounts = [each.money.decimal for each in await own.entries()]
    assert (sum(amounts), len(await own.accounts())) == (
        Decimal(case["net"]),
        case.get("accounts", 1),
    )
    assert len(amounts) in case["rows"]
    if "balances" in case:
        assert [str(balance) for _, balance in await own.accounts()] == case["balances"]
    if "names" in case:
        assert [each.counterparty for each in await own.entries()] == case["names"]
    if "says" in case:
        assert case["says"] in " ".join(done.warnings)


async def test_a_doubt_shows_the_pair_and_its_answer_holds_for_the_same_file(own):
    await own.add(table("13,Aldi,-40.00", "14,Inn Larch,-9.00"), account="Giro")
    later = table("15,Inn Larch,-9.00", "16,Kiosk,-1.00")
    (asked,) = (await own.statements.preview(own.file(later), {}, "Giro")).open_questions
    assert [each.code for each in asked.excerpt.values["parts"]] == [
        "same.stored",
        "same.new",
        "sentences",
    ]
    with pytest.raises(Refusal, match="have already"):
        await own.add(later, account="Giro")
    for answer, counts in (("different", (2, 0)), ("same", (1, 1))):
        done = await own.add(later, account="Giro", doubtful=answer)
        assert (done.added, done.duplicates) == counts
        assert await own.counts(later + "2024-03-17,Bus,-2.00\n", account="Giro") == (1, 2)
        for each in (await own.statements.imports())[:2]:
            await own.statements.undo(each.id)


async def test_the_balances_settle_whether_a_like_row_is_a_twin(own):
    await own.add(as_ofx([COFFEE]))
    twin = entry("2024-03-14", "-3.50", "Corner Cafe", id="ID-B")
    assert await own.asked(as_ofx([twin], closing="996.50")) == ["doubtful"]
    assert await own.counts(as_ofx([twin], closing="993.00")) == (1, 0)


async def test_another_shop_or_a_daily_fare_is_no_duplicate(own):
    await own.add(
        table("12,Bus,-2.75", "13,Bus,-2.75", "14,Bus,-2.75", "14,Inn,-9.00"), account="A"
    )
    assert await own.counts(table("14,Kiosk,-9.00", "15,Bus,-2.75"), account="A") == (2, 0)


async def test_a_row_that_gets_its_tip_keeps_its_category_and_an_undo_brings_it_back(own):
    await own.add(as_ofx([COFFEE, entry("2024-03-15", "-40.00", "Larch Inn", id="ID-C")]))
    await own.app.banking.categorize((await own.entries())[1], "work", whole_merchant=False)
    before = own.dump()
    done = await own.add(as_ofx([COFFEE, entry("2024-03-16", "-46.00", "Larch Inn", id="ID-C")]))
    assert [(str(e.money.decimal), e.category) for e in await own.entries()][1:] == [
        ("-46.00", "work")
    ]
    assert (await own.statements.undo(done.import_id)).restored == 1
    assert own.dump() == before


@pytest.mark.parametrize("step", [1, -1])
async def test_a_correction_reaches_the_rows_of_another_file(own, step):
    corrected = as_ofx([entry("2024-03-14", "-35.00", "Corner Cafe", id="ID-X"), FOOD])
    for bank_id, fields in (
        ("ID-X", "ID-A<CORRECTACTION>REPLACE"),
        ("ID-C", "ID-C<CORRECTACTION>DELETE"),
    ):
        corrected = corrected.replace(
            f"<FITID>{bank_id}", f"<CORRECTFITID>{fields}<FITID>{bank_id}"
        )
    for text in [as_ofx([COFFEE, FOOD]), corrected][::step] * 2:
        await own.add(text)
    assert await own.amounts() == ["-35.00"]


async def test_a_row_that_a_newer_file_lacks_is_said(own):
    await own.add(table("13,Aldi,-40.00", "14,Hotel hold,-200.00"), account="Giro")
    done = await own.add(table("13,Aldi,-40.00", "16,Kiosk,-1.00"), account="Giro")
    assert [each.code for each in done.warnings] == ["import.vanished"]


async def test_a_file_that_bridges_two_others_finds_their_double(own):
    fares = ("10,Bus,-2.75", "11,Bus,-2.75", "13,Bus,-2.75")
    await own.add(table(*fares), account="A")
    await own.add(table("15,Bus,-2.75", "16,Inn,-9.00"), account="A")
    bridge = table(*fares[:2], "15,Bus,-2.75", "16,Inn,-9.00")
    assert await own.asked(bridge, account="A") == ["doubtful"]
    await own.add(bridge, account="A", doubtful="same")
    assert await own.amounts() == ["-2.75"] * 3 + ["-9.00"]


@pytest.mark.parametrize("write", [as_camt, as_mt940])
async def test_an_archives_files_get_the_same_score(own, write):
    moved = entry("2024-03-16", "-40.00", "ALDI SUED 22", id="ID-C")
    files = {"a.xml": as_camt([COFFEE, COFFEE, FOOD]), "b": write([COFFEE, COFFEE, moved, PAY])}
    assert "has them twice: 3" in (await own.add(as_zip(files))).warnings[0]
    assert await own.amounts() == ["-3.50", "-3.50", "-40.00", "1200.00"]


async def test_a_heap_of_equal_amounts_pairs_off(own):
    await own.add(table("13,A,-1.00", *(f"14,Shop {n},-5.00" for n in range(400))), account="A")
    rows = [entry("2024-03-14", "-5.00", f"SHOP {n} TOWN", id=f"ID{n}") for n in range(400)]
    assert await own.counts(as_ofx([*rows[::-1], PAY]), account="A", doubtful="same") == (1, 400)


async def test_doubles_are_merged_with_the_persons_category_and_can_come_back(own):
    await own.add(table("13,Aldi,-40.00", "14,Inn Larch,-9.00"), account="Giro")
    later = table("15,INN LARCH 22,-9.00", "16,Kiosk,-1.00")
    await own.add(later, account="Giro", doubtful="different")
    await own.app.banking.categorize((await own.entries())[2], "work", whole_merchant=False)
    (double,) = await own.statements.doubles()
    merge = await own.statements.merge([double.id])
    assert [each.category for each in await own.entries()] == ["groceries", "work", "other"]
    assert (await own.statements.doubles(), await own.counts(later, account="Giro")) == ([], (0, 2))
    await own.statements.undo(merge)
    assert await own.statements.doubles() == [double]
    with pytest.raises(Refusal, match="Nothing was merged"):
        await own.statements.merge([double.id, "1"])


async def test_an_account_is_known_by_its_rows_or_its_balance_and_never_by_a_name(own):
    await own.add(as_csv([COFFEE, FOOD]), "export.csv")
    assert await own.counts(as_csv([COFFEE, FOOD, PAY]), "other.csv") == (1, 2)
    head = "Date,Text,Amount (EUR),Balance"
    assert await own.counts(table("27,Inn,-6.50,2150.00", "28,Bus,-2.00,2148.00", head=head)) == (
        2,
        0,
    )
    savings = table("14,Interest,1.00,901.00", "26,Cash,-40.00,861.00", head=head)
    assert await own.asked(savings, "export.csv") == ["into"]
    assert await own.accounts() == [("export", 2148)]


async def test_a_new_number_opens_an_account_unless_one_without_a_number_could_be_it(own):
    await own.add(table("10,Inn,-6.50", "11,Bus,-2.00", "12,Tram,-3.00", "13,Bar,-4.00"), "a.csv")
    assert await own.asked(as_ofx([PAY], number="111222333")) == ["into"]
    await own.add(as_ofx([entry("2024-03-09", "5.00", "Interest"), PAY], number="111222333"))
    assert [name for name, _ in await own.accounts()] == ["a", "Account 2333"]


async def test_a_file_with_no_currency_takes_that_of_the_account_that_has_its_rows(own):
    await own.add(as_ofx([COFFEE, FOOD]))
    rows = table("14,Corner Cafe,-3.50", "15,Aldi,-40.00", "16,Bus,-2.00", head="Date,Text,Amount")
    assert await own.counts(rows) == (1, 2)


@pytest.mark.parametrize(("name", "shop"), [("a.csv", "NETFLIX.COM"), ("visa.csv", "OLMO")])
async def test_a_cards_file_that_does_not_prove_its_signs_asks(own, name, shop):
    rows = table(f"13,{shop},15.49", "14,PINO,20.00", "15,PAYMENT,-10.00", "16,PAYMENT,-25.49")
    assert await own.asked(rows, name) == ["signs"]


async def test_a_move_to_an_own_number_in_the_text_is_a_transfer(own):
    await own.add(as_ofx([PAY], number="55512345"))
    await own.add(
        table("10,S WHITE 309634 55512345,-200.00", "11,REF 555123456,-5.00"), account="A"
    )
    assert [each.category for each in await own.entries()][:2] == ["transfer", "other"]


async def test_a_merchant_is_readable_and_a_type_is_no_memo_and_a_shop_no_subscription(own):
    rows = [
        f"DEBIT,2024-0{month}-1{month},{name},-{amount}"
        for month in (1, 2, 3)
        for name, amount in (
            ("GEICO PREM COLL PPD ID: 35", "128.50"),
            ("CVS/PHARMACY #1", f"2{month}.10"),
        )
    ]
    await own.add("\n".join(["Details,Posting Date,Description,Amount (USD)", *rows]))
    assert {(e.name, e.memo) for e in await own.entries()} == {("GEICO", ""), ("CVS Pharmacy", "")}
    charges = await own.app.workspace.read(lambda t: recurring_charges(t.session, EntryFilter()))
    assert [each.merchant for each in charges] == ["geico prem coll ppd"]
