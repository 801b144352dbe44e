"""The payee tools. Those that write have no gate, so they always ask, and none grants trust."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field
from sqlmodel import Session

from hitl_desktop.bank import payees
from hitl_desktop.bank.payments.paid_before import not_saved
from hitl_desktop.bank.tables import PayeeRow
from hitl_desktop.bank.tools.fields import Name
from hitl_desktop.core.account_ids import BY_NAME, grouped
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.review import Editable, Fact, Finding, Review
from hitl_desktop.core.text import name_key
from hitl_desktop.engine.loop.outcomes import Action, Proceed, Result
from hitl_desktop.engine.loop.tools import Arguments, Context, Explained, Risk, Tool

_MAX_PAID_BEFORE = 40
_NUMBER = "An IBAN, or a sort code, routing number or BSB and the account number"


class NoArguments(Arguments):
    pass


class PayeeName(Explained):
    name: Name


class PayeeArguments(PayeeName):
    account_number: Name = Field(description=_NUMBER)


class NewPayee(PayeeName):
    account_number: Name | None = Field(None, description=f"{_NUMBER}. None if paid by name alone.")


def list_payees(_: NoArguments, context: Context) -> Result:
    listed = [
        {"name": each.name, "account_number": each.number, "trusted": each.trusted}
        for each in payees.all_payees(context.session)
    ]
    paid = not_saved(context.session)
    others = [{"name": e.name[:80], "account_number": e.number} for e in paid[:_MAX_PAID_BEFORE]]
    return Result(data={"payees": listed} | ({"paid_before": others} if others else {}))


def add_payee(arguments: NewPayee, context: Context) -> Proceed:
    name = payees.free_name(context.session, arguments.name)
    number = payees.payee_number(context.session, arguments.account_number or "")

    def add() -> Result:
        context.session.add(PayeeRow(name=name, name_key=name_key(name), number=number))
        receipt = Phrase("receipt.payee_added", name=name, number=grouped(number) or BY_NAME)
        return Result("completed", receipt=receipt)

    return Proceed(_action(name, number), add)


def update_payee(arguments: PayeeArguments, context: Context) -> Proceed:
    payee = payees.require_payee(context.session, arguments.name)
    number = payees.payee_number(context.session, arguments.account_number)
    if number == payee.number:
        raise Refusal("no_change", f"{payee.name} already has that number.")

    def change() -> Result:
        payee.number, payee.trusted = number, False
        receipt = Phrase("receipt.payee_updated", name=payee.name, number=grouped(number) or "none")
        return Result("completed", receipt=receipt)

    return Proceed(_action(payee.name, number, old_number=payee.number), change)


def delete_payee(arguments: PayeeName, context: Context) -> Proceed:
    payee = payees.require_payee(context.session, arguments.name)

    def delete() -> Result:
        context.session.delete(payee)
        return Result("completed", receipt=Phrase("receipt.payee_deleted", name=payee.name))

    return Proceed(_action(payee.name, payee.number), delete)


def _action(name: str, number: str, **more: str) -> Action:
    return Action({"name": name, "number": number, **more}, subject=f"payee:{name_key(name)}")


def _review_add(_: Session, details: Mapping[str, Any]) -> Review:
    name, number = details["name"], details["number"]
    return Review(
        action_label=Phrase("action.add_payee", name=name),
        facts=(
            Fact("New payee", name, number),
            *[Fact("Account", BY_NAME.capitalize())] * (not number),
        ),
        editable=(Editable("name", "Name", name), _editable_number(number)),
    )


def _review_update(_: Session, details: Mapping[str, Any]) -> Review:
    name, number = details["name"], details["number"]
    return Review(
        action_label=Phrase("action.update_payee", name=name),
        facts=(Fact("Now", name, details["old_number"]), Fact("After", name, number)),
        editable=(_editable_number(number),),
    )


def _review_delete(_: Session, details: Mapping[str, Any]) -> Review:
    name = details["name"]
    return Review(
        action_label=Phrase("action.delete_payee", name=name),
        facts=(Fact("Payee", name, details["number"]),),
    )


def _check(session: Session, details: Mapping[str, Any], _: int) -> list[Finding]:
    name, known = details["name"], payees.saved_accounts(session)
    findings = payees.lookalikes(details["number"], known)
    if (old := details.get("old_number")) is not None:
        changed = Finding.of("iban_changed.payee", "danger", f"account:{old}", name=name)
        findings.insert(0, payees.with_accounts(changed, old, details["number"]))
    return findings


def _editable_number(number: str) -> Editable:
    return Editable("account_number", "Account number", grouped(number))


TOOLS: tuple[Tool, ...] = (
    Tool(list_payees, Risk.READ, "The saved payees."),
    Tool(add_payee, Risk.APPROVAL, "Save a new payee.", review=_review_add, check=_check),
    Tool(
        update_payee,
        Risk.APPROVAL,
        "Change a payee's account number.",
        review=_review_update,
        check=_check,
    ),
    Tool(delete_payee, Risk.APPROVAL, "Remove a payee.", review=_review_delete),
)
