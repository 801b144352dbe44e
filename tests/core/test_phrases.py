import ast
import copy
import json
from datetime import date
from string import Formatter

import pytest

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.core.phrases import Phrase, from_stored, lines, templates, verbatim
from tests.support.harness import open_app, sql
from tests.support.paths import ROOT

PAID = Phrase(
    "finding.duplicate_invoice", number="{was} $1.00", was=Phrase("was.paid", day=date(2027, 1, 4))
)


@pytest.mark.parametrize("phrase", [PAID, lines([Phrase("amount", amount=Money(-5, "JPY")), "x"])])
def test_a_phrase_keeps_its_values_through_json_a_copy_and_an_error(phrase):
    kept = (from_stored(json.loads(json.dumps(phrase.stored()))), copy.deepcopy(phrase))
    for each in (*kept, verbatim(str(Refusal("code", phrase)))):
        assert (each, each.code, each.values) == (phrase, phrase.code, phrase.values)


def test_only_values_are_worded_anew_and_text_stays_text():
    assert PAID == "Invoice {was} $1.00 was already paid on 2027-01-04."
    worded = PAID.worded(money=lambda _: "?", day=lambda day: f"{day:%d.%m.}")
    assert worded == "Invoice {was} $1.00 was already paid on 04.01.."


def test_each_code_that_the_source_names_has_words_and_is_given_their_values():
    makers = {"Phrase": "", "Reason.of": "reason.", "Finding.of": "finding."}
    calls = [
        node
        for path in (ROOT / "hitl_desktop").rglob("*.py")
        if "Phrase(" in (source := path.read_text(encoding="utf-8")) or ".of(" in source
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in makers
    ]
    named = [each for each in calls if isinstance(each.args[0], ast.Constant)]
    assert named
    for each in named:
        template = templates()[makers[ast.unparse(each.func)] + each.args[0].value]
        needed = {name for _, name, _, _ in Formatter().parse(template) if name}
        given = {keyword.arg for keyword in each.keywords}
        assert None in given or needed <= given, ast.unparse(each)


async def test_reasons_and_receipts_are_stored_as_codes_and_values(data_dir):
    async with open_app(data_dir) as app:
        await app.approve_first(await app.ask("Send $1,500 to Bob"))
    ((reasons, receipt),) = sql(data_dir, "SELECT reasons, receipt FROM request, call")
    amount = {"minor": 150_000, "currency": "USD"}
    values = {"amount": amount, "name": "Bob", "account": "Checking"}
    assert json.loads(receipt) == {"code": "receipt.sent", "values": values}
    assert json.loads(reasons)[0]["text"]["values"]["amount"] == amount
