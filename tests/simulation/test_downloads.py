"""Overlapping downloads in any order: the books equal the truth, or the app asked."""

import asyncio
from collections import Counter

import pytest

from hitl_desktop.bank.services.statements import Job
from tests.simulation.downloads import downloads, history
from tests.simulation.seeds import play_histories
from tests.support.harness import open_app
from tests.support.importing import Own

DAYS = 60


async def play(folder, chance, note):
    truth, reached, shown = history(chance, DAYS), Counter(), set()
    doubted = set()
    files = downloads(chance, truth, DAYS)
    if chance.random() < 0.5:
        chance.shuffle(files)
    async with open_app(folder, workspace="own") as app:
        own = Own(app, folder.parent)
        for file in files:
            note(file.about)
            shown |= file.numbers
            wanted = Counter(each.amount for each in truth if each.number in shown)
            read = await own.statements.read(own.file(file.text), {}, "Giro")
            preview = await own.statements.plan(read, Job())
            if preview.open_questions:
                note(preview.open_questions[0].excerpt)
                amounts = {each.id: each.money.decimal for each in await own.entries()}
                doubted.update(amounts[each.place] for each in preview.open_questions)
                preview = await answered(own, file, preview, wanted)
                reached["asked"] += 1
            done = await own.statements.apply(preview)
            reached.update(imports=1, rows=done.added + done.duplicates, duplicates=done.duplicates)
        books = Counter(each.money.decimal for each in await own.entries())
    # Between equal coffees under shifted days, even a knowing answer can leave one too many.
    reached["off after a question"] += any(books[each] != wanted[each] for each in doubted)
    return +reached, *(
        {n: e[n] for n in e.keys() - doubted} for e in (books - wanted, wanted - books)
    )


async def answered(own, file, preview, wanted):
    """The person knows how many rows of each amount there really are."""
    answers, stored = {"doubtful": "same"}, Counter(e.money.decimal for e in await own.entries())
    amounts = {each.id: each.money.decimal for each in await own.entries()}
    as_same = await own.statements.preview(own.file(file.text), answers, "Giro")
    lacking = wanted - stored - Counter(e.money.decimal for e in as_same.rows if not e.is_duplicate)
    for question in preview.open_questions:
        if "different amounts" in question.excerpt:
            answers[question.key] = "different"
        elif lacking[amount := amounts[question.place]] > 0:
            lacking[amount] -= 1
            answers[question.key] = "different"
    return await own.statements.preview(own.file(file.text), answers, "Giro")


@pytest.mark.long
def test_the_books_equal_the_truth_and_few_imports_ask(tmp_path):
    total = Counter()

    def checked(chance, note):
        reached, doubled, lost = asyncio.run(play(tmp_path / "data", chance, note))
        total.update(reached)
        assert (doubled, lost) == ({}, {})
        return reached

    (tmp_path / "empty").mkdir()
    play_histories(
        checked, tmp_path / "empty", tmp_path / "data", {"asked", "duplicates"}, least=30
    )
    assert total["asked"] * 10 < total["imports"]
