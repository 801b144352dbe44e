"""Words the results of the built-in look-ups, so that no model has to repeat a figure."""

from collections.abc import Callable
from decimal import Decimal

from hitl_desktop.bank.chat import forecast
from hitl_desktop.bank.chat.replies import bullets, count, money, outcome, plain, succeeded
from hitl_desktop.bank.chat.script import Result, Script, call, use
from hitl_desktop.core.iban import grouped

_NAMED_GROUPS = 3


def answer(tool: str, arguments: Result) -> Script:
    return (yield from reply_to(tool, arguments, (yield from use(tool, **arguments))))


def reply_to(tool: str, arguments: Result, result: Result) -> Script:
    """People name cards and banks that the app has no account for. Then it looks at them all."""
    if result.get("code") != "unknown_account" or not arguments.get("account"):
        return worded(tool, arguments, result)
    reply = yield from answer(tool, arguments | {"account": None})
    name = plain(arguments["account"])
    return f"I know no account called “{name}”, so I looked at all of yours.\n\n{reply}"


def in_against_out(arguments: Result) -> Script:
    """What came in, what went out, and the difference."""
    asked = [arguments | {"direction": each} for each in ("in", "out")]
    results = yield tuple(call("summarize_spending", **each) for each in asked)
    return compared_flows(asked, results)


def compared_flows(asked: list[Result], results: list[Result]) -> str:
    """For two summaries that differ only in their direction."""
    lines = [worded("summarize_spending", *each) for each in zip(asked, results, strict=True)]
    net: dict[str, Decimal] = {}
    for result in results:
        for total in result.get("totals", []):
            amount = Decimal(total["total"]) * (1 if result["direction"] == "in" else -1)
            net[total["currency"]] = net.get(total["currency"], 0) + amount
    verdicts = [
        f"You spent {money(abs(left), currency)} {'more' if left < 0 else 'less'} "
        "than you received."
        for currency, left in net.items()
    ]
    return "\n\n".join(dict.fromkeys([*verdicts, *lines]))


def worded(tool: str, arguments: Result, result: Result) -> str:
    if succeeded(result) and tool in _WORDINGS:
        return _WORDINGS[tool](arguments, result)
    return outcome(result)


def balances(accounts: list[Result], *, with_numbers: bool = False) -> str:
    lines = []
    for account in accounts:
        name = plain(account["name"])
        if with_numbers and account.get("number"):
            name += f" ({plain(grouped(account['number']))})"
        if account.get("balance") is None:
            lines.append(f"{name} has no known balance: type it in on the Accounts screen")
        else:
            lines.append(f"{name} has {money(account['balance'], account['currency'])}")
    if not lines:
        return "There are no accounts here yet. Import a bank statement to add one."
    return f"{lines[0]}." if len(lines) == 1 else bullets("Your accounts:", lines)


def payee_line(payee: Result) -> str:
    trust = " (trusted)" if payee.get("trusted") else ""
    return f"{plain(payee['name'])}, {plain(grouped(payee['account_number']))}{trust}"


def bill_label(bill: Result) -> str:
    """An incomplete bill may lack any of these."""
    amount = bill["amount"] and money(bill["amount"], bill["currency"])
    due = bill.get("due") and f"due {bill['due']}"
    return ", ".join(filter(None, (bill["payee"] or "Unknown payee", amount, due)))


def _payees(_: Result, result: Result) -> str:
    headings = {"payees": "Your payees:", "paid_before": "Paid before, so you can name them too:"}
    lists = [
        bullets(heading, list(map(payee_line, result[key])))
        for key, heading in headings.items()
        if result.get(key)
    ]
    return "\n\n".join(lists) or "You have no payees yet. Say “Add a payee” to add one."


def _bills(arguments: Result, result: Result) -> str:
    bills, status = result.get("bills"), arguments.get("status")
    if not bills and status in ("overdue", "prepared", "paid"):
        return f"No bill is {status}."
    if not bills:
        return "No bills are waiting. To add one, drop its file on the window."
    owed: dict[str, list[Decimal]] = {}
    for bill in bills:
        if bill["status"] in ("due", "overdue"):
            owed.setdefault(bill["currency"], []).append(Decimal(bill["amount"]))
    totals = " and ".join(money(sum(amounts), currency) for currency, amounts in owed.items())
    to_pay = f", with {totals} to pay" if sum(map(len, owed.values())) > 1 else ""
    lines = [f"{plain(bill_label(bill))} ({bill['status']})" for bill in bills]
    return bullets(f"You have {count(len(bills), 'bill')}{to_pay}:", lines)


def _summary(arguments: Result, result: Result) -> str:
    if arguments.get("recurring"):
        return _recurring(result)
    incoming = result.get("direction", arguments.get("direction")) == "in"
    scope = _scope(arguments, result, "from" if incoming else "on")
    scope += " so far" if result.get("so_far") else ""
    if not result.get("totals"):
        nothing = f"I found no {'money in' if incoming else 'spending'}{scope}."
        return nothing + _why_nothing(arguments, result)
    scope += "" if result.get("period") else " in all"
    sentences = []
    for total in result["totals"]:
        currency = total["currency"]
        sentence = f"You {'received' if incoming else 'spent'} {money(total['total'], currency)}"
        sentences.append(f"{sentence}{scope}, in {count(total['count'], 'transaction')}.")
        if "change" in total:
            change = Decimal(total["change"])
            size = f"{money(abs(change), currency)} {'more' if change > 0 else 'less'} than"
            before = f"{result['compared_period']} ({money(total['compared_total'], currency)})"
            sentences.append(f"That is {size if change else 'the same as'} in {before}.")
        groups = [each for each in total["groups"] if each["count"]]
        if result["group_by"] == "month":
            sentences.append(f"That averages {money(total['monthly_average'], currency)} a month.")
        elif len(groups) > 1:
            named = [f"{plain(g['name'])} ({money(g['total'], currency)})" for g in groups]
            sentences.append(f"The largest: {', '.join(named[:_NAMED_GROUPS])}.")
    return " ".join(sentences)


def _scope(arguments: Result, result: Result, preposition: str) -> str:
    period = result.get("period")
    words = {"category": "on", "merchant": preposition, "account": "in the account"}
    parts = [
        f" {word} {plain(arguments[name])}" for name, word in words.items() if arguments.get(name)
    ]
    if period and " to " in period:
        return "".join(parts) + f" from {period}"
    one_day = period and len(period.split()) == 3
    return "".join(parts) + (f" {'on' if one_day else 'in'} {period}" if period else "")


def _why_nothing(arguments: Result, result: Result) -> str:
    latest, said = result.get("latest_transaction_date"), ""
    if word := arguments.get("merchant"):
        said = f" I looked only for a merchant or memo with “{plain(word)}” in it."
    return said + (f" Your latest transaction is from {latest}." if latest else "")


def _recurring(result: Result) -> str:
    if not result.get("recurring"):
        return "I found no recurring charges. It takes a few at regular intervals to show one."
    lines = [
        f"{plain(each['merchant'])} ({money(each['amount'], each['currency'])} a {each['every']})"
        for each in result["recurring"]
    ]
    monthly = " and ".join(money(each["amount"], each["currency"]) for each in result["per_month"])
    return f"Your recurring charges come to about {monthly} a month: {', '.join(lines)}."


def _transactions(arguments: Result, result: Result) -> str:
    rows = result.get("transactions")
    if not rows:
        more = "more " if result.get("matched") else ""
        return f"I found no {more}transactions like that.{_why_nothing(arguments, result)}"
    lines = list(map(_line, rows))
    found = count(result["matched"], "transaction")
    part = f"{len(rows)} of {found}" if len(rows) < result["matched"] else found
    order = plain(arguments.get("order") or "newest")
    return f"{part}{_scope(arguments, result, 'with')}, {order} first: {'; '.join(lines)}."


def _line(row: Result) -> str:
    amount = Decimal(row["amount"])
    who = f"{'to' if amount < 0 else 'from'} {plain(row['counterparty'] or row['memo'])}"
    return f"{money(abs(amount), row['currency'])} {who} on {row['date']}"


_WORDINGS: dict[str, Callable[[Result, Result], str]] = {
    "get_balance": lambda _, result: balances(result.get("accounts", [])),
    "list_payees": _payees,
    "list_bills": _bills,
    "summarize_spending": _summary,
    "list_transactions": _transactions,
    **forecast.WORDINGS,
}
