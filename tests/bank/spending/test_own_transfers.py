from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.spending.own_transfers import mark_own_transfers
from hitl_desktop.bank.spending.tables import CategoryRule
from tests.support.harness import open_app
from tests.support.spending import add_entries, entry

OWN = [
    entry("2026-05-01", "-100", "J Smith", counterparty_number="CARD"),
    entry("2026-05-10", "-250", "Big Bank Epay"),
    entry("2026-05-12", "250", "PAYMENT - THANK YOU", account="Card"),
    entry("2026-05-25", "-412.37", "Incasso Kaartmaatschappij"),
    entry("2026-05-26", "412.37", "Geincasseerd vorig saldo", account="Card"),
]
OTHERS = [
    entry("2026-04-03", "-31", "Netflix", account="Card"),
    entry("2026-04-03", "31", "Transfer from Eve"),
    entry("2026-05-27", "-18.43", "Tesco", category="groceries"),
    entry("2026-05-27", "18.43", "Tesco", category="groceries", account="Card"),
    entry("2026-05-02", "-30", "Dinner with Ann"),
    entry("2026-05-02", "30", "Shoe refund", account="Card"),
    entry("2026-05-03", "-40", "Transfer to Ann"),
    entry("2026-05-03", "40", "Transfer from Ben"),
    entry("2026-05-03", "40", "Transfer from Cem", account="Giro"),
    entry("2026-05-20", "40", "Transfer from Dee", account="Card"),
    entry("2026-05-11", "-250", "Garage"),
    entry("2026-05-21", "-5", "Corrected", counterparty_number="CARD"),
]


async def test_only_money_that_stays_the_person_s_own_becomes_a_transfer(data_dir):
    def import_and_mark(transaction):
        transaction.session.add(CategoryRule(merchant="corrected", category="fees"))
        add_entries(transaction.session, OWN + OTHERS)
        mark_own_transfers(transaction.session)
        mark_own_transfers(transaction.session)

    async with open_app(data_dir, workspace="own") as app:
        await app.workspace.write(import_and_mark)
        marked = await app.banking.transactions(EntryFilter(category="transfer"))
    assert {each.counterparty for each in marked} == {each[3] for each in OWN}
