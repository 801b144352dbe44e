"""The steps of the weekly routine, for tests: a statement in, a bill in, an approval."""

from datetime import timedelta
from itertools import count
from xml.sax.saxutils import escape

from hitl_desktop.app.assistant import Assistant
from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.bank.services.bills import Bills
from hitl_desktop.bank.services.matches import Matches
from hitl_desktop.bank.services.payments import Payments
from hitl_desktop.bank.services.statements import Statements
from hitl_desktop.core.clock import DAY_MS, local_date
from hitl_desktop.engine.loop import runs
from hitl_desktop.engine.services.driver import drive
from tests.support.invoices import IBAN, cii
from tests.support.readings import draft_of

MY_NAME = "Erika Mustermann"
MY_IBAN = "AT611904300234573201"
TYPED = {"payee": "Müller & Söhne GmbH", "iban": IBAN, "amount": "119.00", "currency": "EUR"}

_numbers = count()


def debit(
    day,
    amount="119.00",
    memo="",
    *,
    name="Müller & Söhne GmbH",
    iban=IBAN,
    end_to_end="",
    kind="",
    returned="",
):
    """With `returned`, the credit that undoes it. As at most banks, the roles stay the same."""
    account = f"<CdtrAcct><Id><IBAN>{iban}</IBAN></Id></CdtrAcct>" if iban else ""
    code = f"<Domn><Cd>PMNT</Cd><Fmly><Cd>ICDT</Cd><SubFmlyCd>{kind}</SubFmlyCd></Fmly></Domn>"
    why = f"<RtrInf><Rsn><Cd>{returned}</Cd></Rsn></RtrInf>" if returned else ""
    return f"""<Ntry><Amt Ccy="EUR">{amount}</Amt>
<CdtDbtInd>{"CRDT" if returned else "DBIT"}</CdtDbtInd><Sts>BOOK</Sts>
<BookgDt><Dt>{day}</Dt></BookgDt><AcctSvcrRef>B{next(_numbers)}</AcctSvcrRef>
<BkTxCd>{code if kind else ""}</BkTxCd>
<NtryDtls><TxDtls><Refs><EndToEndId>{end_to_end or "NOTPROVIDED"}</EndToEndId></Refs>
<RltdPties><Dbtr><Nm>{MY_NAME}</Nm></Dbtr><Cdtr><Nm>{escape(name)}</Nm></Cdtr>{account}</RltdPties>
<RmtInf><Ustrd>{escape(memo)}</Ustrd></RmtInf>{why}</TxDtls></NtryDtls></Ntry>"""


def duplicates(view):
    return [(each.code, each.level) for each in view.findings if each.code.startswith("duplicate_")]


def statement(*entries, iban=MY_IBAN, holder=MY_NAME, closing=None):
    balance = ""
    if closing:
        balance = f"""<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><CdtDbtInd>CRDT</CdtDbtInd>
<Amt Ccy="EUR">{closing[0]}</Amt><Dt><Dt>{closing[1]}</Dt></Dt></Bal>"""
    owner = f"<Ownr><Nm>{holder}</Nm></Ownr>" if holder else ""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt>
<Acct><Id><IBAN>{iban}</IBAN></Id><Ccy>EUR</Ccy>{owner}</Acct>{balance}{"".join(entries)}
</Stmt></BkToCstmrStmt></Document>""".encode()


class Routine:
    def __init__(self, workspace, folder):
        self.workspace, self.folder = workspace, folder
        self.assistant = Assistant(workspace)
        self.bills, self.payments = Bills(workspace), Payments(workspace)
        self.statements, self.matches = Statements(workspace), Matches(workspace)

    def day(self, offset=0):
        return local_date(self.workspace.options.clock()) + timedelta(offset)

    def file(self, data, suffix=".xml"):
        path = self.folder / f"file-{next(_numbers)}{suffix}"
        path.write_bytes(data)
        return path

    async def import_file(self, data):
        """Every row is a transaction, also one that is by chance the sum of the others."""
        path = self.file(data)
        preview = await self.statements.preview(path, {})
        if rows := {each.key: "book" for each in preview.open_questions if each.topic == "row"}:
            preview = await self.statements.preview(path, rows)
        self.imported = await self.statements.apply(preview)
        return self.imported.import_id

    async def import_rows(self, *entries, **account):
        return await self.import_file(statement(*entries, **account))

    async def import_csv(self, rows, currency, account="Current"):
        """Each row is `day,payee,amount,memo`, as from a bank that gives no numbers."""
        lines = "".join(f"{each},{currency}\n" for each in rows)
        path = self.file(f"Date,Payee,Amount,Memo,Currency\n{lines}".encode(), ".csv")
        self.imported = await self.statements.apply(
            await self.statements.preview(path, {}, account)
        )
        return self.imported.import_id

    async def open_account(self, **account):
        """An account that paid the usual payee 100.00 a month ago."""
        return await self.import_rows(debit(self.day(-30), "100.00", "Kunde 7 RE-0"), **account)

    async def add(self, data=None, **changes):
        if typed := changes.pop("typed", None):
            return await self.bills.add(EMPTY_FORM, TYPED | typed)
        return await self.bills.add(draft_of(data or cii(**changes)))

    async def request(self, **changes):
        (request,) = (await self.bills.pay((await self.add(**changes)).id)).pending
        return request

    async def transfer(self, amount="119.00", to=IBAN, **more):
        """The request for a transfer that the person makes directly."""
        arguments = {"amount": amount, "to_account": to, **more}
        run = await drive(
            self.workspace, lambda t: runs.start_call(t, "Pay", "transfer_money", arguments)
        )
        return run.pending[0]

    async def approve(self, request):
        before = {each.id for each in await self.payments.listed()}
        await self.assistant.approve(request.id, request.fingerprint)
        return next(each for each in await self.payments.listed() if each.id not in before)

    async def prepare(self, **changes):
        return await self.approve(await self.request(**changes))

    def wait(self, days):
        self.workspace.options.clock.now_ms += days * DAY_MS

    async def states(self):
        return [each.status for each in await self.bills.listed()]


async def routine_practice_bill(workspace, due="2020-01-01"):
    values = {"payee": "Fernwire Internet", "amount": "12.00", "currency": "USD"}
    return await Bills(workspace).add(EMPTY_FORM, values | {"due": due})
