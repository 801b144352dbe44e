from typing import Annotated

from pydantic import Field

from hitl_desktop.bank.accounts import balance_of, own_accounts, require_account
from hitl_desktop.bank.tables import AccountRow
from hitl_desktop.bank.tools.fields import Filter, Name
from hitl_desktop.engine.loop.outcomes import Result
from hitl_desktop.engine.loop.tools import Arguments, Context, Risk, Tool


class BalanceArguments(Arguments):
    account: Annotated[Name | None, Filter] = Field(None, description="Leave out for all accounts")


def get_balance(arguments: BalanceArguments, context: Context) -> Result:
    accounts = own_accounts(context.session)
    if arguments.account:
        accounts = [require_account(accounts, arguments.account)]
    return Result(data={"accounts": [_described(account) for account in accounts]})


def _described(account: AccountRow) -> dict[str, str | None]:
    balance = balance_of(account)
    described = {
        "name": account.name,
        "number": account.number,
        "kind": account.type,
        "currency": account.currency,
        "balance": str(balance.decimal) if balance else None,
    }
    if account.balance_day:
        described["as_of"] = account.balance_day.isoformat()
    return described


TOOLS = (
    Tool(
        get_balance,
        Risk.READ,
        "How much money the person's accounts hold. A card's negative balance is owed.",
    ),
)
