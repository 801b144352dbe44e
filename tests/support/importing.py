"""Imports files into My money, as the commands do."""

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.services.statements import Statements
from tests.support.harness import sql

TABLES = ("account", "entry", "statement_import", "imported_account", "imported_entry")


class Own:
    def __init__(self, app, folder):
        self.app, self.folder, self.statements = app, folder, Statements(app.workspace)

    def file(self, text, name="statement.txt"):
        path = self.folder / name
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    async def add(self, text, name="statement.txt", account=None, **answers):
        read = await self.statements.read(self.file(text, name), answers, account)
        return await self.statements.apply(read)

    async def counts(self, *arguments, **options):
        done = await self.add(*arguments, **options)
        return done.added, done.duplicates

    async def accounts(self):
        accounts = await self.app.banking.accounts()
        return [(each.name, each.balance and each.balance.decimal) for each in accounts]

    async def entries(self):
        return (await self.app.banking.transactions(EntryFilter()))[::-1]

    def sql(self, statement):
        return sql(self.app.workspace.options.data_dir, statement, workspace="own")

    def dump(self):
        return [self.sql(f"SELECT * FROM {table}") for table in TABLES]

    async def asked(self, text, name="statement.txt", account=None, **answers):
        preview = await self.statements.preview(self.file(text, name), answers, account)
        return [each.topic for each in preview.open_questions]

    async def amounts(self):
        return sorted(str(each.money.decimal) for each in await self.entries())
