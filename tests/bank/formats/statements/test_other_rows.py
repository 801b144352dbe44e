"""Balances, totals, memos and reservations among the rows, and signs that cannot be trusted."""

from decimal import Decimal

import pytest

from tests.support.statements import amounts, as_ofx, entry, read, rows_of

HEAD = "Date,Text,Amount\n"
RUNNING = "Date,Text,Amount,Balance\n"


def table(head, *rows):
    """Each row gets the next day, unless it has one."""
    dated = (r if r[:2] == "20" else f"2024-03-{day:02},{r}" for day, r in enumerate(rows, 1))
    return head + "\n".join(dated) + "\n"


def newest_first(text):
    head, *rows = text.splitlines(keepends=True)
    return head + "".join(reversed(rows))


SHOP, CAFE, PAY = "Shop,-12.50", "Cafe,-3.20", "Salary,900.00"
BOOKED = (f"{SHOP},87.50", f"{CAFE},84.30", f"{PAY},984.30")
AMONG_THE_ROWS = {
    "both balances, in unknown words": table(
        HEAD, "Pradinis likutis,100.00", SHOP, CAFE, PAY, "Galutinis likutis,984.30"
    ),
    "turnovers": table(HEAD, SHOP, CAFE, PAY, "Apyvarta D,-15.70", "Apyvarta K,900.00"),
    "totals without their minus": table(HEAD, SHOP, CAFE, PAY, "Total out,15.70", "Total in,900"),
    "a balance after each day": table(
        HEAD,
        SHOP,
        "Dienos likutis,87.50",
        CAFE,
        "Dienos likutis,84.30",
        PAY,
        "Dienos likutis,984.30",
    ),
    "a balance after each day, and another at the end": table(
        HEAD,
        "Saldo anterior,100.00",
        SHOP,
        "Dia,87.50",
        CAFE,
        "Dia,84.30",
        PAY,
        "Dia,984.30",
        "Fim saldo,984.30",
    ),
    "two statements in a row": table(
        HEAD,
        *("Pradinis likutis,100.00", SHOP, CAFE, "Galutinis likutis,84.30"),
        *("Pradinis likutis,84.30", PAY, "Galutinis likutis,984.30"),
    ),
    "a closing row that repeats the running balance": table(
        RUNNING, *BOOKED, "Stand,984.30,984.30"
    ),
    "a memo": table(RUNNING, BOOKED[0], "Hotel,-70.00,87.50", *BOOKED[1:]),
    "a reservation at the end": table(RUNNING, *BOOKED, "Hotel,-70.00,"),
    "a reservation in between": table(RUNNING, BOOKED[0], "Hotel,-70.00,", *BOOKED[1:]),
}


@pytest.mark.parametrize("order", [str, newest_first])
@pytest.mark.parametrize("text", AMONG_THE_ROWS.values(), ids=AMONG_THE_ROWS)
def test_a_row_that_is_no_transaction_is_left_out_and_named(text, order):
    assert sorted(amounts(order(text))) == ["-12.50", "-3.20", "900.00"]
    assert read(order(text))[0].warnings[0].startswith("Left out as")


def test_a_row_that_was_left_out_can_be_imported_after_all():
    text = AMONG_THE_ROWS["a reservation at the end"]
    assert amounts(text, **{"row 5": "book"})[-1] == "-70.00"


def test_a_sum_that_may_be_chance_is_asked():
    text = table(HEAD, SHOP, CAFE, PAY, "Kiosk,-15.70")
    assert read(text)[1] == ["row 5"]
    assert len(amounts(text, **{"row 5": "book"})) == 4
    assert len(amounts(text, **{"row 5": "skip"})) == 3


def test_a_payment_and_its_return_do_not_make_a_repeated_amount_a_sum():
    text = table(HEAD, "Acme,-50.00", "Rent,-119.00", "Acme returned,50.00", "Dentist,-119.00")
    assert len(amounts(text)) == 4


def test_round_amounts_that_add_up_twice_are_asked_and_not_left_out():
    rows = ("Rail,-10", "A,-10", "B,-20", "Rail,-40", "C,-5", "D,-5", "Rail,-50", "E,-7")
    assert read(table(HEAD, *rows))[1] == ["row 2", "row 5", "row 8"]


def test_a_first_row_that_is_called_a_balance_is_asked():
    assert read(table(HEAD, "Opening balance as of 1 March,100.00", SHOP, CAFE))[1] == ["row 2"]


@pytest.mark.parametrize(
    "text",
    [
        table(HEAD, "A,-10.00", "B,-20.00", "C,-30.00"),
        table(HEAD, SHOP, SHOP, "Shop,-25.00"),
        table(HEAD, SHOP, CAFE, "Kiosk,-1.10", "Card paid off,16.80"),
        table(RUNNING, *BOOKED, "Kiosk,-15.70,968.60"),
        table(RUNNING, f"{PAY},900.00", f"{SHOP},887.50"),
        table(RUNNING, BOOKED[0], f"{CAFE},", f"2024-03-02,{PAY},984.30", "2024-03-02,A,-1.00,"),
        table(RUNNING, BOOKED[0], f"{CAFE},984.30", f"2024-03-02,{PAY},984.30"),
    ],
    ids=[
        "round amounts that add up",
        "the same shop again",
        "a card that is paid off",
        "a sum that moves the balance",
        "a first deposit",
        "a balance once a day",
        "the day's last balance on each row",
    ],
)
def test_transactions_that_only_look_like_other_rows_are_kept(text):
    assert len(amounts(text)) == text.count("\n") - 1


def test_a_memo_is_known_by_its_effect_where_there_is_no_balance():
    text = table("Date,Text,Amount,Effet\n", f"{SHOP},Mémo", f"{SHOP},Débit", f"{PAY},Crédit")
    assert (amounts(text), read(text)[0].left_out) == (["-12.50", "900.00"], 1)


def test_a_memo_before_the_first_balance_is_known_by_the_heading_over_its_effect():
    rows = (f"{SHOP},Promemoria", f"{SHOP},Addebito", f"{PAY},Accredito")
    assert amounts(table("Date,Text,Amount,Impatto sul saldo\n", *rows)) == ["-12.50", "900.00"]


def test_two_balances_with_no_transaction_between_them_are_asked():
    rows = (",Pradinis likutis,50.00,K", ",Galutinis likutis,50.00,K")
    assert read(table("Date,Payee,Text,Amount,D/K\n", *rows))[1] == ["row 2", "row 3"]


def test_a_column_of_codes_is_not_the_payee():
    text = table("Date,Details,Description,Amount\n", f"DEB,{SHOP}", f"SO,{CAFE}")
    assert [row.counterparty for row in rows_of(read(text)[0])] == ["Shop", "Cafe"]


def test_an_account_that_stays_while_the_names_change_is_the_persons_own():
    text = table("Date,Payee,Amount,Account\n", *(f"{each},4711" for each in (SHOP, CAFE, PAY)))
    assert read(text)[0].statements[0].number == "4711"


def test_an_overdrawn_balance_row_takes_its_sign_from_the_direction():
    text = table("Date,Text,Amount,D/C,Code\n", "Shop,5.00,D,7", "Closing balance,25.00,D,9")
    assert read(text)[0].statements[0].closing.amount == -25


def test_an_undated_total_in_unknown_words_is_left_out():
    assert amounts(table(HEAD, SHOP, CAFE, PAY) + ",Kokku,884.30\n") == [
        "-12.50",
        "-3.20",
        "900.00",
    ]


@pytest.mark.parametrize(
    "text",
    [
        table(HEAD, "Shop,12.50", "Cafe,3.20", "Maksu,-100.00"),
        table(HEAD, "Shop,12.50", "Cafe,30.00", "Interest,0.40", "Maksu,-9.00"),
        table(RUNNING, "Shop,12.50,212.50", "Cafe,3.20,215.70", "Maksu,-200.00,15.70"),
        table("Date,Text,Amount,Type\n", "A,5,Debit", "B,-7,Credit", "C,-2,Credit", "D,-1,Other"),
    ],
    ids=["mostly positive", "with interest", "with a rising debt", "against the types"],
)
def test_signs_are_asked_where_charges_may_be_positive(text):
    assert read(text)[1] == ["signs"]


def test_mostly_positive_rows_are_trusted_where_they_are_income():
    assert amounts(table(HEAD, PAY, "Gift,20.00", SHOP)) == ["900.00", "20.00", "-12.50"]


ROWS = [entry("2024-03-14", amount, "Shop") for amount in ("-12.50", "-3.20", "-1.00", "20.00")]


def test_ofx_with_one_sign_against_its_type_keeps_it_and_says_so():
    reading, asked = read(as_ofx(ROWS).replace("CREDIT", "DEBIT"))
    assert (asked, rows_of(reading)[-1].amount) == ([], 20)
    assert "contradicts the sign" in reading.warnings[0]


def test_an_ofx_card_without_types_is_asked_if_its_charges_are_positive():
    flipped = [entry("2024-03-14", -each.amount, "Shop") for each in ROWS]
    text = as_ofx(flipped).replace("STMTRS>", "CCSTMTRS>")
    text = text.replace("CREDIT", "OTHER").replace("DEBIT", "OTHER")
    assert read(text)[1] == ["signs"]
    assert sum(map(Decimal, amounts(text, signs="flipped"))) == Decimal("3.30")


@pytest.mark.parametrize("heading", ["Description,Narrative", "Name,Description", "Text,Memo"])
def test_a_column_of_booking_types_gives_way_to_the_one_with_names(heading):
    text = table(f"Date,{heading},Amount\n", f"Card payment,{SHOP}", f"Direct debit,{CAFE}")
    assert [row.counterparty for row in rows_of(read(text)[0])] == ["Shop", "Cafe"]
