"""Words the forecast, the explanation of a period, unusual charges and the schedules."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal

from hitl_desktop.bank.chat.replies import bullets, money, plain
from hitl_desktop.bank.chat.script import Result
from hitl_desktop.core.days import written

_NEXT_DATES = 3
_ODDITIES = {
    "double": "the same amount was charged on {other}",
    "above_usual": "it is usually about {usual} there",
    "large_and_new": "it is large, and your only charge there",
    "price_rise": "it used to be {usual}",
}


def schedule_label(schedule: Result) -> str:
    what = f"{money(schedule['amount'], schedule['currency'])} to {schedule['payee']}"
    every = "" if schedule["every"] == "once" else f" every {schedule['every']}, next"
    suspended = " (suspended)" * (schedule["status"] == "suspended")
    return f"{what}{every} on {_day(schedule['next'])}{suspended}"


def _day(iso: str) -> str:
    return written(date.fromisoformat(iso))


def _schedules(_: Result, result: Result) -> str:
    if not result["schedules"]:
        return "No payment is scheduled in this app."
    return bullets("Scheduled here:", [plain(schedule_label(e)) for e in result["schedules"]])


def _forecast(arguments: Result, result: Result) -> str:
    if "events" in result:
        return _next_payments(str(arguments["about"]), result["events"])
    accounts = result["accounts"]
    if arguments.get("until") == "payday":
        accounts = [each for each in accounts if each["payday"]]
        if not accounts:
            return "I found no regular income in your statements, so I do not know your payday."
    known = [each for each in accounts if each["balance"] is not None]
    if not accounts:
        return "There is no such account here, so I cannot look ahead."
    return "\n\n".join(_forecast_of(arguments, each) for each in known or accounts)


def _forecast_of(arguments: Result, ahead: Result) -> str:
    def figure(name: str) -> str:
        return money(ahead[name], ahead["currency"])

    name, until = plain(ahead["account"]), _day(ahead["until"])
    flows = f"I expect {figure('going_out')} to go out and {figure('coming_in')} to come in"
    if ahead["balance"] is None:
        return (
            f"I do not know the balance of {name}. Type it in on the Accounts screen. "
            f"Up to {until}, {flows}."
        )
    low = f"on {_day(ahead['lowest_on'])}"
    if "affordable" in ahead:
        is_tight = Decimal(ahead["lowest_after"]) < Decimal(
            ahead["everyday_spending_per_month"] or 0
        )
        verdict = "No" if not ahead["affordable"] else "Only just" if is_tight else "Yes"
        said = (
            f"{verdict}: {name} holds {figure('balance')}, and after that purchase and all that is "
            f"coming its low point would be {figure('lowest_after')} {low}."
        )
    elif arguments.get("until") == "payday":
        spare = f"has {figure('lowest_balance')} to spare"
        if Decimal(ahead["lowest_balance"]) < 0:
            spare = f"would fall to {figure('lowest_balance')} {low}, so it has nothing to spare"
        said = (
            f"{name} {spare} until payday, which I expect on {_day(ahead['payday'])}. "
            f"It holds {figure('balance')}, and until then {flows}."
        )
    else:
        said = (
            f"{name} should hold {figure('balance_then')} on {until}. It holds {figure('balance')} "
            f"now, and {flows}. Its low point is {figure('lowest_balance')} {low}."
        )
    if ahead["everyday_spending_per_month"]:
        usual = figure("everyday_spending_per_month")
        said += f" That includes your everyday spending, which I estimate at {usual} a month."
    return said


def _next_payments(about: str, events: list[Result]) -> str:
    if not events:
        return f"I know of no coming payment for “{plain(about)}”."
    lines = []
    for each in events[:_NEXT_DATES]:
        amount = Decimal(each["amount"])
        who = f"{'to' if amount < 0 else 'from'} {plain(each['name'])}"
        how = "estimated from your statements" if each["estimated"] else each["kind"]
        lines.append(
            f"{money(abs(amount), each['currency'])} {who} on {_day(each['date'])} ({how})"
        )
    return bullets("Coming next:", lines)


def _explained(_: Result, result: Result) -> str:
    if not result["totals"]:
        return f"I found no transactions in {result['period']}."
    return "\n\n".join(_explained_currency(result["period"], each) for each in result["totals"])


def _explained_currency(period: str, total: Result) -> str:
    def size(amount: str) -> str:
        return money(abs(Decimal(amount)), total["currency"])

    def than(amount: str) -> str:
        return f"{size(amount)} {'less' if Decimal(amount) < 0 else 'more'}"

    said = f"{'From' if ' to ' in period else 'In'} {period} you spent {size(total['spent'])}"
    if Decimal(total["received"]):
        excess = str(-Decimal(total["received_less_spent"]))
        said += f", which is {than(excess)} than the {size(total['received'])} that you received"
    if "usual" not in total:
        return f"{said}."
    said += f". That is {than(total['above_usual'])} than your usual {size(total['usual'])}."
    causes = [
        f"{plain(each['category'].capitalize())}: {than(each['above_usual'])}. The largest charge "
        f"was {size(each['largest'])} at {plain(each['largest_at'])}"
        for each in total["above_usual_in"]
    ]
    return bullets(said, causes if Decimal(total["above_usual"]) > 0 else [])


def _unusual(_: Result, result: Result) -> str:
    period = f"{'from' if ' to ' in result['period'] else 'in'} {result['period']}"
    if not result["charges"]:
        return f"I found no double or unusual charge {period}."
    lines = []
    for each in result["charges"]:
        why = _ODDITIES[each["why"]].format(
            other=each["other_date"] and _day(each["other_date"]),
            usual=each["usual"] and money(each["usual"], each["currency"]),
        )
        what = f"{money(each['amount'], each['currency'])} at {plain(each['merchant'])}"
        lines.append(f"{what} on {_day(each['date'])}: {why}")
    if any(each["why"] == "double" for each in result["charges"]):
        return bullets(f"These are worth a look, {period}:", lines)
    return bullets(f"I found no double charge {period}. These stand out:", lines)


WORDINGS: dict[str, Callable[[Result, Result], str]] = {
    "list_schedules": _schedules,
    "get_forecast": _forecast,
    "explain_spending": _explained,
    "find_unusual_charges": _unusual,
}
