"""A true history, and downloads of it as banks give them. It shares no code with the app."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from tests.support.statements import IBAN, Entry, as_camt, as_mt940, as_ofx

START, OPENING = date(2026, 3, 2), Decimal("2417.33")
SHOPS = "Alder Birch Cedar Damson Elder Gorse Hazel Juniper Larch Maple Rowan Willow".split()  # noqa: SIM905
TRADES = "Bakery Fuel Grocer Hardware Pharmacy Kitchen".split()  # noqa: SIM905
FORMATS = ("csv", "csv with balances", "csv by purchase day", "ofx", "camt", "mt940")
IDS = ("kept", "kept", "new each time", "counted from one", "new once posted")


@dataclass(frozen=True)
class Booking:
    number: int
    bought: date
    posted: date
    amount: Decimal
    name: str


def history(chance, days):
    """With a coffee of one price on some days, and now and then the same purchase twice."""
    found, habit = [], chance.choice((0, 0.15, 0.5))
    for day in (START + timedelta(each) for each in range(days)):
        bought = [
            (-chance.randint(100, 9000), f"{chance.choice(SHOPS)} {chance.choice(TRADES)}")
            for _ in range(chance.choice((0, 1, 1, 2, 3)))
        ]
        bought += [(-350, "Corner Cafe")] * (chance.random() < habit)
        bought += [(-999, "Tune Box")] * (day.day == 5) + [(180000, "Moss Salary")] * (
            day.day == 25
        )
        bought += bought[:1] * (chance.random() < 0.08)
        for minor, name in bought:
            posted = day + timedelta(chance.choice((0, 1, 1, 2, 3)))
            found.append(Booking(len(found), day, posted, Decimal(minor).scaleb(-2), name))
    return sorted(found, key=lambda each: each.posted)


@dataclass(frozen=True)
class Download:
    text: str
    numbers: frozenset
    """Of the bookings that it shows as booked."""
    about: str


def downloads(chance, truth, days):
    """Each begins a little before the last one ended. The last is made once all is posted."""
    usual, ids, shows_early = chance.choice(FORMATS), chance.choice(IDS), chance.random() < 0.5
    found, first, last = [], START, START
    while last < START + timedelta(days + 4):
        last += timedelta(chance.randint(5, 16))
        form = usual if chance.random() < 0.7 else chance.choice(FORMATS)
        found.append(_download(chance, truth, first, last, form, ids, shows_early))
        first = max(START, last - timedelta(chance.choice((3, 4, 7, 14, 30))))
    return found


def _download(chance, truth, first, last, form, ids, shows_early):
    """A row that is not posted yet is marked, left out, or shown early under a passing name."""
    rows, numbers, pending = [], set(), []
    for each in truth:
        is_early = each.bought <= last < each.posted
        day = each.bought if is_early or form == "csv by purchase day" else each.posted
        if not first <= day <= last:
            continue
        name = each.name if is_early else f"{each.name.upper()} {each.number % 3}1 PORTLAND"
        name = name if "Cafe" not in each.name or is_early else "CORNER CAFE 11 PORTLAND"
        own = {"new each time": f"R{chance.getrandbits(40)}", "counted from one": len(numbers) + 1}
        bank_id = own.get(ids, f"{'P' if is_early and ids != 'kept' else 'T'}{each.number:07}")
        row = Entry(day, each.amount, name[:18] if form == "mt940" else name, "", str(bank_id))
        if is_early and not shows_early:
            pending.append(row)
        else:
            rows.append(row)
            numbers.add(each.number)
    rows.sort(key=lambda each: each.day)
    counted = (e for e in truth if (e.bought if shows_early else e.posted) <= last)
    closing = OPENING + sum(each.amount for each in counted)
    if form.startswith("csv"):
        text = _csv(rows, pending, closing if form == "csv with balances" else None)
        text = "Transaction " * (form == "csv by purchase day") + text
    else:
        write = {"ofx": as_ofx, "camt": as_camt, "mt940": as_mt940}[form]
        opening = {} if form == "ofx" else {"opening": closing - sum(e.amount for e in rows)}
        text = write(rows, number=IBAN, closing=closing, **opening)
    about = f"{first} to {last}, {form}, ids {ids}{', rows shown early' * shows_early}"
    return Download(text, frozenset(numbers), about)


def _csv(rows, pending, closing):
    lines = [f"Date,Description,Amount (EUR),Status{',Balance' * (closing is not None)}"]
    lines += [f"{e.day},{e.name},{e.amount},Pending" for e in pending]
    for each in reversed(rows):
        lines.append(f"{each.day},{each.name},{each.amount},Posted")
        if closing is not None:
            lines[-1] += f",{closing}"
            closing -= each.amount
    return "\n".join(lines) + "\n"
