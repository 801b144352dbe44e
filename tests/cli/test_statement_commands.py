import json

import pytest

from hitl_desktop.cli.main import run
from tests.support.statements import as_camt, entry


@pytest.fixture
def command(capsys):
    def command(*arguments, status=0):
        assert run([*map(str, arguments), "--json"]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return command


def test_import_list_export_back_up_undo_and_restore(command, tmp_path):
    path = tmp_path / "march.xml"
    path.write_text(as_camt([entry("2024-03-14", "-3.50", "Cafe")]))
    command("--workspace", "own", "init", "--allow-scripts")
    assert command("import", path, "--dry-run")["added"] == 1
    assert command("imports") == []
    done = command("import", path, "--account", "Giro")
    assert (done["added"], done["duplicates"]) == (1, 0)
    assert command("import", path)["duplicates"] == 1
    assert [each["accounts"] for each in command("imports")] == [["Giro"]]

    own = ("--workspace", "own")
    assert command(*own, "export", tmp_path / "all.csv")["transactions"] == 1
    command(*own, "backup", tmp_path / "own.backup")
    assert command("imports", "--undo", done["id"]) == {"removed": 1, "kept": 0, "restored": 0}
    assert command(*own, "accounts") == []
    command(*own, "restore", tmp_path / "own.backup")
    assert [each["amount"] for each in command(*own, "transactions")] == ["-3.50"]


def test_every_open_question_names_the_flag_that_answers_it(command, tmp_path):
    path = tmp_path / "card.csv"
    path.write_text("Date,Description,Amount\n03/04/2024,Shop,12.50\n")
    message = command("import", path, status=1)
    for flag in ("--date-order dmy", "--date-order mdy", "--signs flipped", "--currency CODE"):
        assert flag in message
    flags = ("--date-order", "mdy", "--signs", "flipped", "--currency")
    assert "not a currency code" in command("import", path, *flags, "dollars", status=1)
    command("import", path, *flags, "usd")
    (row,) = command("--workspace", "own", "transactions")
    assert (row["account"], row["date"], row["amount"]) == ("card", "2024-03-04", "-12.50")
    assert "--signs flipped" in command("import", path)["warnings"][0]


def test_a_missing_file_is_named(command, tmp_path):
    assert "No such file" in command("import", tmp_path / "none.csv", status=1)


def test_an_odd_row_names_the_flag_that_answers_it(command, tmp_path):
    path = tmp_path / "giro.csv"
    path.write_text("Date,Text,Amount (EUR)\n2024-03-14,Shop,-9.00\n2024-03-15,Back,--9.00\n")
    message = command("import", path, status=1)
    for part in ("Line 3: '--9.00'", "--row 3:in", "--row 3:out", "--row 3:skip"):
        assert part in message
    assert "row 2" in command("import", path, "--row", "3:in", "--row", "2:skip", status=1)
    assert command("import", path, "--row", "3:in")["accounts"][0]["total"] == "0.00"


def test_an_answer_can_be_for_one_table_and_is_remembered_for_its_columns(command, tmp_path):
    path = tmp_path / "all.csv"
    giro = "Giro\nDate,Text,Amount (EUR)\n2024-03-14,Shop,-9.00\n"
    path.write_text(f"{giro}Visa\nDate,Merchant,Amount (EUR)\n2024-03-14,Inn,30.00\n")
    assert "--signs 2:flipped" in command("import", path, status=1)
    done = command("import", path, "--signs", "2:flipped")
    assert [(a["name"], a["total"]) for a in done["accounts"]] == [
        ("Giro", "-9.00"),
        ("Visa", "-30.00"),
    ]
    assert command("import", path)["duplicates"] == 2


def test_a_missing_database_stops_commands_until_a_restore_or_a_fresh_start(
    command, data_dir, tmp_path
):
    own, path = ("--workspace", "own"), tmp_path / "march.xml"
    command(*own, "init", "--allow-scripts")
    path.write_text(as_camt([entry("2024-03-14", "-3.50", "Cafe")]))
    command("import", path)
    (data_dir / "own.sqlite3").unlink()
    for arguments in (("import", path), (*own, "accounts"), (*own, "init", "--allow-scripts")):
        assert "is missing" in command(*arguments, status=1)
    listed = command(*own, "backups")[0]
    assert (listed["accounts"], listed["rows"], listed["bills"]) == (1, 1, 0)
    command(*own, "restore", listed["file"])
    assert len(command(*own, "transactions")) == 1
    (data_dir / "own.sqlite3").unlink()
    command(*own, "start-afresh")
    assert command(*own, "transactions") == []
