import json
import socket
import subprocess
import sys
import time
from xml.etree import ElementTree

import httpx
import pytest

from hitl_desktop.cli.main import run
from tests.support.harness import command_json
from tests.support.invoices import IBAN, OTHER_IBAN, cii, letter, pdf
from tests.support.payment_files import scan, validated

BILL_FIELDS = ("payee", "iban", "amount", "currency", "due", "reference", "status")


@pytest.fixture
def command(data_dir, capsys):
    """Runs a command on the own workspace. Gives its JSON, and keeps its `errors`."""

    def command(*arguments, status=0):
        common = ["--data-dir", str(data_dir), "--workspace", "own", "--json"]
        exit_status = run([*map(str, arguments), *common])
        output, command.errors = capsys.readouterr()
        assert exit_status == status, command.errors
        return json.loads(output) if output else None

    command("init", "--allow-scripts")
    return command


@pytest.fixture
def bank():
    """PyPI's mock-bank, on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    launch = [sys.executable, "-m", "mockbank", "--port", str(port), "--quiet"]
    with (
        subprocess.Popen(launch, stdout=subprocess.DEVNULL) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=30) as client,
    ):
        try:
            deadline = time.monotonic() + 60
            while not _answers(client):
                assert process.poll() is None, "mock-bank ended"
                assert time.monotonic() < deadline, "mock-bank did not start"
                time.sleep(0.05)
            yield client
        finally:
            process.terminate()


def _answers(client):
    try:
        return client.get("/_mock/health").is_success
    except httpx.TransportError:
        return False


def written(folder, name, data):
    (folder / name).write_bytes(data)
    return folder / name


def approve(command, paused):
    (request,) = paused["pending"]
    return command("approve", request["id"], "--fingerprint", request["fingerprint"])


def test_round_trip_through_an_independent_bank(command, bank, tmp_path):
    account = next(each for each in bank.get("/_mock/accounts").json() if each["id"] == "ACME")

    def send(path):
        bank.post("/payments", content=path.read_bytes())
        (report,) = bank.get("/_mock/mailbox?type=pain.002").json()
        root = ElementTree.fromstring(report["body"])
        return root.findtext(".//{*}GrpSts"), root.findtext(".//{*}Rsn/{*}Cd")

    def import_statements():
        # Four days always hold the next business day, whenever the test runs.
        bank.post("/_mock/advance?days=2").raise_for_status()
        bank.post("/_mock/advance?days=2").raise_for_status()
        bodies = [each["body"] for each in bank.get("/_mock/mailbox?type=camt.053").json()]
        for body in bodies:
            if f"<IBAN>{account['iban']}</IBAN>" in body.partition("<Ntry>")[0]:
                command("import", written(tmp_path, "statement.xml", body.encode()))

    invoice = pdf("Rechnung", attachments={"factur-x.xml": cii(due="2099-01-15")})
    bill = command("bills", "add", written(tmp_path, "invoice.pdf", invoice))
    expected = ("Müller & Söhne GmbH", IBAN, "119.00", "EUR", "2099-01-15", "Kunde 7 RE-1", "due")
    assert tuple(bill[name] for name in BILL_FIELDS) == expected

    (question,) = command("bills", "pay", bill["id"])["pending"]
    paused = command("answer", question["id"], f"{account['name']}, {account['iban']}")
    assert approve(command, paused)["receipts"][0]["status"] == "prepared"
    (payment,) = command("payments")
    file = tmp_path / "payment.xml"
    export = ("payments", "export", payment["id"], "--format", "pain.001", "--output", file)
    assert not command(*export)["exported_before"]
    validated(file.read_bytes())
    assert send(file) == ("ACCP", None)

    assert command(*export)["exported_before"]
    assert "exported before" in command.errors
    assert send(file) == ("RJCT", "DUPL")
    assert command("bills")[0]["status"] == "prepared"

    import_statements()
    assert [command(name)[0]["status"] for name in ("bills", "payments")] == ["paid", "paid"]
    assert [each["amount"] for each in command("transactions")] == ["-119.00"]
    command("audit", "--verify")


def test_an_ambiguous_bill_is_settled_paid_and_cancelled_with_flags(command, tmp_path):
    path = written(tmp_path, "bill.txt", letter(more=f"Or use {OTHER_IBAN}."))
    bill = command("bills", "add", path)
    assert (bill["status"], bill["iban"]) == ("incomplete", None)
    assert f"bills edit {bill['id']} --iban" in command.errors
    command("bills", "pay", bill["id"], status=1)
    assert f"could be {IBAN} or {OTHER_IBAN}" in command.errors

    command("bills", "edit", bill["id"], "--iban", IBAN, "--amount", "1,200.50")
    command("payments", "payer", "--name", "Erika Mustermann", "--iban", "AT611904300234573201")
    approve(command, command("bills", "pay", bill["id"]))
    (payment,) = command("payments")
    code = tmp_path / "code.png"
    command("payments", "export", payment["id"], "--format", "epc-qr", "--output", code)
    assert scan(code.read_bytes())[6:8] == [IBAN, "EUR1200.50"]
    assert command("payments", "cancel", payment["id"])["status"] == "cancelled"
    assert "does not reach your bank" in command.errors


def test_a_scan_is_refused_until_its_values_are_given(command, tmp_path):
    path = written(tmp_path, "scan.pdf", pdf())
    command("bills", "add", path, status=1)
    assert "no amount and no account to read" in command.errors
    values = ("--payee", "Acme", "--iban", IBAN, "--amount", "5", "--currency", "EUR")
    assert command("bills", "add", path, *values)["status"] == "due"
    assert command("bills", "add", path)["id"] == command("bills")[0]["id"]


def test_a_terminal_shows_each_proposal_with_its_passage(data_dir, tmp_path, capsys):
    path = written(tmp_path, "bill.txt", letter(payee="Acme\x1b[2J Ltd"))
    assert run(["--data-dir", str(data_dir), "bills", "add", str(path)]) == 0
    output = capsys.readouterr().out
    assert "  Amount: 119.00\n      > Amount due: EUR 119.00\n" in output
    assert "\x1b" not in output


def test_a_currency_typed_with_the_amount_is_kept(command):
    values = ("bills", "add", "--payee", "Acme", "--iban", IBAN, "--amount", "84,20 €")
    bill = command(*values)
    assert (bill["amount"], bill["currency"]) == ("84.20", "EUR")
    command(*values, "--currency", "GBP", status=1)
    assert "is in EUR" in command.errors
    assert command(*values[:-1], "$84.20", "--currency", "CAD")["currency"] == "CAD"


def test_a_part_a_run_and_the_persons_word_from_the_command_line(data_dir, tmp_path):
    def own(*arguments):
        return command_json(data_dir, "--workspace", "own", *arguments)

    def approve(run, *more):
        (request,) = run["pending"]
        return own("approve", request["id"], "--fingerprint", request["fingerprint"], *more)

    own("init", "--allow-scripts")
    rows = "".join(f"2020-01-0{n},{name},-90.00,GBP\n" for n, name in enumerate(("Gas", "Vet"), 1))
    (tmp_path / "a.csv").write_text(f"Date,Payee,Amount,Currency\n{rows}")
    own("import", tmp_path / "a.csv", "--account", "Main")
    assert own("accounts", "set", "Main", "--kind", "savings")["kind"] == "savings"
    add = ("bills", "add", "--amount", "100", "--currency", "GBP", "--payee")
    gas, vet = (own(*add, name)["id"] for name in ("Gas", "Vet"))
    water = own(*add, "Water", "--account", "40-27-15 81726354")
    assert (water["iban"], water["account"]) == (None, "40-27-15-81726354")

    approve(own("bills", "pay", gas, vet), "--without", vet)
    approve(own("bills", "pay", water["id"], "--amount", "30"))
    for payment in own("payments"):
        assert own("payments", "done", payment["id"])["status"] == "paid"
    left = {each["payee"]: each["outstanding"] for each in own("bills")}
    assert left == {"Gas": "0.00", "Vet": "100.00", "Water": "70.00"}
