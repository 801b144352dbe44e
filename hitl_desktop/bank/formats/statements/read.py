"""From a file's bytes to plain records. The content tells the format; the name is not trusted."""

import io
import re
from collections.abc import Callable, Sequence

import chardet

from hitl_desktop.bank.formats.statements.archive import is_workbook, is_zip, unpack
from hitl_desktop.bank.formats.statements.camt import read_camt
from hitl_desktop.bank.formats.statements.mt940 import read_mt940
from hitl_desktop.bank.formats.statements.ofx import read_ofx
from hitl_desktop.bank.formats.statements.parts import (
    Part,
    account_titles,
    join_parts,
    reading_part,
)
from hitl_desktop.bank.formats.statements.qif import qif_tables
from hitl_desktop.bank.formats.statements.questions import Interview
from hitl_desktop.bank.formats.statements.records import (
    FORMATS,
    SECURITIES,
    NoStatement,
    Progress,
    Reading,
    share_of,
    tidy,
)
from hitl_desktop.bank.formats.statements.sheet.grid import csv_lines, sheet_lines
from hitl_desktop.bank.formats.statements.sheet.reader import read_tables
from hitl_desktop.bank.formats.statements.sheet.tables import Table, find_tables
from hitl_desktop.bank.formats.statements.workbook import workbook_chunks

# Gives what `workbook.workbook_chunks` does. The app runs that in a child process.
OpenWorkbook = Callable[[bytes], Sequence[bytes]]

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp850", "cp852"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030"),
)
_HEAD_BYTES = 16_384
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(?:<|OFXHEADER)", re.IGNORECASE)
_OFX = re.compile(rb"<OFX[\s>]|OFXHEADER", re.IGNORECASE)
_CAMT = re.compile(rb"<(?:\w+:)?BkToCstmr|xsd:camt\.05[234]")
_MT940 = re.compile(rb"(?:\A\W*|[\r\n]|\{4:):(?:20|25|60F):")
_QIF = re.compile(rb"[^!\w]*!(?:Type:|Account|Option:|Clear:)", re.IGNORECASE)


def _open_here(data: bytes) -> list[bytes]:
    return list(workbook_chunks(data))


def read_statements(
    data: bytes,
    interview: Interview,
    progress: Progress = lambda done: None,
    open_workbook: OpenWorkbook = _open_here,
) -> Reading:
    """Read a whole file or refuse it. While `interview` has open questions, the rows are void."""
    if not data or data.isspace():
        raise NoStatement("The file is empty.")
    if data.startswith(b"%PDF"):
        raise NoStatement(f"This is a PDF, which is not read as a statement. {FORMATS}")
    if is_workbook(data):
        return _read_workbook(open_workbook(data), interview, progress)
    if is_zip(data):
        return _read_archive(data, interview, progress, open_workbook)
    # Without its zero bytes, the markup in UTF-16 reads as it does in any other encoding.
    head = data[:_HEAD_BYTES].replace(b"\0", b"")
    is_markup = _MARKUP.match(head) or b"\nOFXHEADER:" in head
    if is_markup and _CAMT.search(head):
        return read_camt(data, progress)
    if is_markup and not _OFX.search(head):
        raise NoStatement(
            "This is XML or a web page, but no bank statement. If a spreadsheet program opens "
            f"it, save it there as a workbook. {FORMATS}"
        )
    text = _decode(data)
    del data
    if is_markup:
        return read_ofx(text, interview, progress)
    if _QIF.match(head):
        tables, has_trades = qif_tables(text, share_of(progress, 0, 3))
        reading = read_tables("QIF", tables, interview, _after_the_cells(progress))
        reading.warnings += [SECURITIES] * has_trades
        return reading
    if _MT940.search(head):
        return read_mt940(text, progress)
    tables = _csv_tables(text, share_of(progress, 0, 3))
    return read_tables("CSV", tables, interview, _after_the_cells(progress))


def _after_the_cells(progress: Progress) -> Progress:
    return lambda done: progress((1 + 2 * done) / 3)


def _csv_tables(text: str, progress: Progress) -> list[Table]:
    lines, separator = csv_lines(text, progress)
    tables = find_tables(lines, separator)
    if not text.endswith("\n"):
        tables[-1].unfinished_line = lines[-1].number
    return tables


def _read_workbook(chunks: Sequence[bytes], interview: Interview, progress: Progress) -> Reading:
    sheets, tables, others = sheet_lines(chunks, share_of(progress, 0, 3)), list[Table](), []
    for name in list(sheets):
        try:
            tables += find_tables(sheets.pop(name), "|", tidy(name))
        except NoStatement:
            others.append(f"The sheet {tidy(name)} holds no transactions, and was left out.")
    if not tables:
        raise NoStatement("No sheet of this workbook has rows with a date and an amount.")
    reading = read_tables("Excel", tables, interview, _after_the_cells(progress))
    reading.warnings += others
    return reading


def _read_archive(
    data: bytes, interview: Interview, progress: Progress, open_workbook: OpenWorkbook
) -> Reading:
    files, parts, others = unpack(data), [], {}
    for index, (path, content) in enumerate(files):
        report = share_of(progress, index, len(files))
        report(0)
        try:
            with reading_part(interview, path.name):
                reading = read_statements(content, interview, report, open_workbook)
        except NoStatement as refusal:
            others[path.name] = str(refusal)
        else:
            titles = account_titles(path.with_suffix("").parts)
            parts.append(Part(reading, interview.layout, titles, path.name))
    if not parts:
        raise NoStatement(" ".join(["The archive holds no statement.", *list(others.values())[:1]]))
    reading = join_parts(parts, interview)
    if others:
        names = ", ".join(list(others)[:5]) + (" and more" if len(others) > 5 else "")
        reading.warnings.append(f"Left out as no statement: {names}.")
    return reading


def _decode(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)
    try:
        return io.TextIOWrapper(io.BytesIO(data), found["encoding"] or "utf-8").read()
    except UnicodeError:
        raise NoStatement(f"The file is not text, or is damaged. {FORMATS}") from None
