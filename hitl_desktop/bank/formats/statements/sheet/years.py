"""Completes dates such as `22/12` from the period that stands above the table."""

import re
from datetime import date, timedelta

from hitl_desktop.bank.formats.statements.records import UnreadableFile, quoted
from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.dates import Readings, date_readings
from hitl_desktop.bank.formats.statements.sheet.grid import MAX_LINES_ABOVE, Line, header_score

_MAX_DATE_WORDS = 5
_EARLIER = timedelta(14)  # A purchase is made some days before the statement that books it.
_YEAR = timedelta(364)


def with_years(lines: list[Line]) -> list[Line]:
    start = next((n for n, e in enumerate(lines[:MAX_LINES_ABOVE]) if header_score(e)), None)
    if start is None:
        return lines
    columns = [n for n, name in enumerate(lines[start].cells) if words.DATE.within(name)]
    top = [[line.cell(n) for line in lines[start + 1 : start + MAX_LINES_ABOVE]] for n in columns]
    lacking = max(sum(map(_lacks_year, cells)) for cells in top)
    if any(sum(bool(date_readings(each, True)) for each in cells) >= lacking for cells in top):
        return lines
    cells = {e.cell(n): e.number for e in reversed(lines[start + 1 :]) for n in columns}
    cells = {text: number for text, number in cells.items() if _lacks_year(text)}
    above = [[each for cell in line.cells for each in _dates_in(cell)] for line in lines[:start]]
    stated = max(above, key=len, default=[])  # A period has two, and the day of the export one.
    found = [each for order in ("dmy", "mdy") if (each := _placed(cells, stated, order))]
    if not found or found[0] != found[-1]:
        text = min(cells, key=cells.__getitem__)
        cause = "has no year, and no period above the table shows which it is."
        raise UnreadableFile(f"The date {quoted(text)} {cause}", cells[text])
    for position, line in enumerate(lines[start + 1 :], start + 1):
        for column in (each for each in columns if line.cell(each) in found[0]):
            line = lines[position] = line.with_cell(column, str(found[0][line.cell(column)]))
    return lines


def _lacks_year(text: str) -> bool:
    return bool(text) and not date_readings(text) and bool(_in_year(text, 2024))


def _in_year(text: str, year: int) -> Readings:
    mark = re.search(r"[-/.]", text)
    return date_readings(f"{text.rstrip('.')}{mark[0] if mark else ' '}{year}")


def _dates_in(text: str) -> list[Readings]:
    pieces = [each.strip(":;()") for each in text[:200].split()]
    runs = (pieces[n : n + size] for size in range(1, _MAX_DATE_WORDS) for n in range(len(pieces)))
    return list(filter(None, (date_readings(" ".join(each).rstrip(",")) for each in runs)))


def _placed(cells: dict[str, int], stated: list[Readings], order: str) -> dict[str, date]:
    """Empty unless each has one place in the period. A lone date is taken for the period's end."""
    if not stated or any(order not in each for each in stated):
        return {}
    days = {each[order] for each in stated}
    last = max(days)
    first = min(days) if len(days) > 1 else last - _YEAR
    first = min(first, max(first - _EARLIER, last - _YEAR))
    found = {}
    for text in cells:
        options = (_in_year(text, year).get(order) for year in range(first.year, last.year + 1))
        if len(fitting := [each for each in options if each and first <= each <= last]) != 1:
            return {}
        found[text] = fitting[0]
    return found
