"""Writes statements in each format, for tests and the benchmark. All the data is made up."""

import csv
import io
import random
import zipfile
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from xml.sax.saxutils import escape

from hitl_desktop.bank.formats.statements.questions import Interview
from hitl_desktop.bank.formats.statements.read import read_statements

IBAN = "DE89370400440532013000"
THEIR_IBAN = "DE02120300000000202051"
OPENING = Decimal("1000.00")


@dataclass(frozen=True)
class Entry:
    day: date
    amount: Decimal
    name: str
    memo: str = ""
    id: str = ""


def entry(day, amount, name, memo="", id=""):
    return Entry(date.fromisoformat(day), Decimal(amount), name, memo, id)


def many_entries(count, seed=1):
    chance = random.Random(seed)
    shops = ["Aldi", "Bäckerei Kern", "Shell", "Netflix", "Stadtwerke Nord", "Café Léa", "Uber"]
    return [
        Entry(
            date(2016, 1, 1) + timedelta(days=index * 3000 // count),
            Decimal(chance.randint(1, 20_000) * (9 if index % 10 == 0 else -1)).scaleb(-2),
            f"{chance.choice(shops)} {chance.randint(1, 400)}",
            f"Card payment {chance.getrandbits(40)}",
            f"T{index:08}",
        )
        for index in range(count)
    ]


def read(data, **answers):
    """The reading, and the questions that it leaves open."""
    interview = Interview(answers)
    reading = read_statements(data.encode() if isinstance(data, str) else data, interview)
    return reading, [question.key for question in interview.open]


def rows_of(reading):
    return [row for statement in reading.statements for row in statement.rows]


def accounts(data, **answers):
    """The amounts by account, of a file that leaves nothing open."""
    reading, asked = read(data, **answers)
    assert asked == []
    found = {}
    for each in reading.statements:
        found.setdefault(each.number or each.name, []).extend(str(r.amount) for r in each.rows)
    return found


def amounts(data, **answers):
    (only,) = accounts(data, **answers).values()
    return only


def _closing(entries, closing):
    return OPENING + sum(each.amount for each in entries) if closing is None else Decimal(closing)


def _last_day(entries):
    return max((each.day for each in entries), default=date(2024, 1, 1))


def as_csv(entries, *, separator=",", dates="%Y-%m-%d", mark=".", style="signed", above=""):
    def number(amount):
        text = f"{amount:,.2f}"
        return text.translate(str.maketrans(",.", ".,")) if mark == "," else text

    headings, cells = {
        "signed": (["Amount"], lambda a: [number(a)]),
        "brackets": (["Amount"], lambda a: [f"({number(-a)})" if a < 0 else number(a)]),
        "marks": (["Amount"], lambda a: [f"€{number(abs(a))} {'DR' if a < 0 else 'CR'}"]),
        "pair": (["Debit", "Credit"], lambda a: [number(-a), ""] if a < 0 else ["", number(a)]),
        "direction": (["Amount", "Af Bij"], lambda a: [number(abs(a)), "Af" if a < 0 else "Bij"]),
    }[style]
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator)
    writer.writerow(["Date", "Payee", *headings, "Currency", "Balance", "Memo"])
    balance = OPENING
    for each in entries:
        balance += each.amount
        day = each.day.strftime(dates)
        writer.writerow([day, each.name, *cells(each.amount), "EUR", number(balance), each.memo])
    return above + out.getvalue()


def as_ofx(entries, *, version=1, number=IBAN, currency="EUR", closing=None):
    def tag(name, value):
        return f"<{name}>{escape(str(value))}" + (f"</{name}>\n" if version == 2 else "\n")

    rows = "".join(
        "<STMTTRN>\n"
        + tag("TRNTYPE", "DEBIT" if each.amount < 0 else "CREDIT")
        + tag("DTPOSTED", f"{each.day:%Y%m%d}233000[-8:PST]")
        + tag("TRNAMT", each.amount)
        + tag("FITID", each.id)
        + tag("NAME", each.name)
        + tag("MEMO", each.memo)
        + "</STMTTRN>\n"
        for each in entries
    )
    head = '<?xml version="1.0"?>\n<?OFX OFXHEADER="200"?>' if version == 2 else "OFXHEADER:100\n"
    return (
        f"{head}\n<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS>\n{tag('CURDEF', currency)}"
        f"<BANKACCTFROM>{tag('ACCTID', number)}</BANKACCTFROM>\n<BANKTRANLIST>\n{rows}"
        f"</BANKTRANLIST>\n<LEDGERBAL>{tag('BALAMT', _closing(entries, closing))}"
        f"{tag('DTASOF', f'{_last_day(entries):%Y%m%d}')}</LEDGERBAL>\n"
        "</STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>"
    )


def as_camt(entries, *, number=IBAN, currency="EUR", closing=None, opening=OPENING):
    def signed(amount):
        direction = "DBIT" if amount < 0 else "CRDT"
        return f'<Amt Ccy="{currency}">{abs(amount)}</Amt><CdtDbtInd>{direction}</CdtDbtInd>'

    def balance(kind, amount):
        return (
            f"<Bal><Tp><CdOrPrtry><Cd>{kind}</Cd></CdOrPrtry></Tp>{signed(amount)}"
            f"<Dt><Dt>{_last_day(entries)}</Dt></Dt></Bal>\n"
        )

    def row(each):
        side = "Cdtr" if each.amount < 0 else "Dbtr"
        return (
            f"<Ntry>{signed(each.amount)}<Sts>BOOK</Sts><BookgDt><Dt>{each.day}</Dt></BookgDt>"
            f"<AcctSvcrRef>{each.id}</AcctSvcrRef><NtryDtls><TxDtls>"
            f"<Refs><EndToEndId>E2E{each.id}</EndToEndId></Refs>"
            f"<RltdPties><{side}><Nm>{escape(each.name)}</Nm></{side}>"
            f"<{side}Acct><Id><IBAN>{THEIR_IBAN}</IBAN></Id></{side}Acct></RltdPties>"
            f"<RmtInf><Ustrd>{escape(each.memo)}</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>\n"
        )

    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt>\n'
        f"<Acct><Id><IBAN>{number}</IBAN></Id><Ownr><Nm>Erika Muster</Nm></Ownr></Acct>\n"
        f"{balance('OPBD', opening)}{balance('CLBD', _closing(entries, closing))}"
        f"{''.join(map(row, entries))}</Stmt></BkToCstmrStmt></Document>"
    )


def as_mt940(entries, *, number=IBAN, currency="EUR", closing=None, opening=OPENING):
    def signed(amount, between=""):
        return f"{'D' if amount < 0 else 'C'}{between}{abs(amount):.2f}".replace(".", ",")

    def row(each):
        details = f"166?00SEPA?20EREF+E2E{each.id}?21SVWZ+{each.memo}?31{THEIR_IBAN}?32{each.name}"
        wrapped = "\r\n".join(details[at : at + 65] for at in range(0, len(details), 65))
        day = f"{each.day:%y%m%d%m%d}"
        return f":61:{day}{signed(each.amount)}NTRFNONREF//{each.id}\r\n:86:{wrapped}\r\n"

    stamp = f"{_last_day(entries):%y%m%d}{currency}"
    return (
        f":20:STATEMENT\r\n:25:{number}\r\n:28C:1/1\r\n:60F:{signed(opening, stamp)}\r\n"
        f"{''.join(map(row, entries))}:62F:{signed(_closing(entries, closing), stamp)}\r\n-"
    )


def as_qif(entries):
    records = (f"D{e.day:%d %b %Y}\nT{e.amount:,}\nP{e.name}\nM{e.memo}\n^\n" for e in entries)
    return "!Type:Bank\n" + "".join(records)


def sheet_rows(entries):
    """The cells of `as_csv`, as dates and numbers."""
    yield ["Date", "Payee", "Amount", "Currency", "Balance", "Memo"]
    balance = float(OPENING)
    for each in entries:
        balance += float(each.amount)  # With the residues that a formula would leave.
        yield [each.day, each.name, float(each.amount), "EUR", balance, each.memo]


def as_xlsx(**sheets):
    import openpyxl

    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def as_xls(**sheets):
    import xlwt

    book, out = xlwt.Workbook(), io.BytesIO()
    plain, dated = xlwt.easyxf(), xlwt.easyxf(num_format_str="DD/MM/YYYY")
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                sheet.write(number, column, cell, dated if isinstance(cell, date) else plain)
    book.save(out)
    return out.getvalue()


def as_zip(files, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


WRITERS = {"csv": as_csv, "ofx": as_ofx, "camt": as_camt, "mt940": as_mt940}
