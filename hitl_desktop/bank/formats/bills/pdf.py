"""Opens a PDF with PDFium: its attachments, its words with their places, and its pictures."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby, islice
from typing import cast

import pypdfium2 as pdfium
from PIL import Image

from hitl_desktop.bank.formats.bills.layout import Piece
from hitl_desktop.bank.formats.bills.limits import MAX_PAGE_CHARACTERS, MAX_PAGES
from hitl_desktop.bank.formats.bills.reading import Box
from hitl_desktop.core.errors import Refusal

_MAX_ATTACHMENTS = 20
# A long bill says what to pay on its first or last pages; between them are only its items.
_PAGES_READ_AT_EACH_END = 5
_SOFT_HYPHENS = (0x02, 0xFFFE)  # What PDFium makes of a hyphen that ends a line.


@dataclass(slots=True)
class _Run:
    """Characters in a row, in the PDF's own coordinates."""

    text: str
    edges: tuple[float, float, float, float]
    degrees: int
    is_word: bool


@contextmanager
def opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with pdfium.PdfDocument(data) as pdf:
            if len(pdf) > MAX_PAGES:
                raise Refusal("file_too_large", f"The PDF has more than {MAX_PAGES} pages.")
            pdf.init_forms()
            yield pdf
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            message = "The PDF is encrypted. Save a copy without the password and add that."
            raise Refusal("encrypted_file", message) from None
        raise Refusal("damaged_file", "The PDF is damaged or cut off.") from None


def attached_xml(pdf: pdfium.PdfDocument) -> list[bytes]:
    files = map(pdf.get_attachment, range(pdf.count_attachments()))
    named = (each for each in files if each.get_name().lower().endswith(".xml"))
    return [bytes(each.get_data()) for each in islice(named, _MAX_ATTACHMENTS)]


def pages_to_read(pdf: pdfium.PdfDocument) -> Iterator[pdfium.PdfPage]:
    for number in range(len(pdf)):
        if min(number, len(pdf) - 1 - number) < _PAGES_READ_AT_EACH_END:
            # What was typed into a form, or stamped on the page, becomes part of its text.
            pdfium.raw.FPDFPage_Flatten(pdf[number], pdfium.raw.FLAT_NORMALDISPLAY)
            yield pdf[number]


def words_on(page: pdfium.PdfPage, number: int) -> list[Piece]:
    """Also turns the page so that most of its text is upright."""
    runs = _runs(page.get_textpage())
    if not runs:
        return []
    [(degrees, _)] = Counter(run.degrees for run in runs for _ in run.text).most_common(1)
    page.set_rotation(-round(degrees / 90) * 90 % 360)
    width, height = page.get_size()
    scale = 100_000
    to_page = pdfium.PdfPosConv(page, (0, 0, scale, round(scale * height / width), 0)).to_bitmap

    def box(run: _Run) -> Box:
        (x0, y0), (x1, y1) = to_page(*run.edges[:2]), to_page(*run.edges[2:])
        edges = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
        return Box(number, *(each / scale for each in edges))

    pieces = []
    for slant, group in groupby(runs, key=lambda run: run.degrees):
        if abs((slant - degrees + 180) % 360 - 180) > 3:  # A stamp, or a note up the margin.
            across = list(group)
            text = "".join(" " * run.is_word + run.text for run in across)
            pieces.append(Piece(text, box(across[0]), None, 0))
            continue
        for run in group:
            at = box(run)
            middle, size = (at.top + at.bottom) / 2, at.bottom - at.top
            pieces.append(Piece(run.text, at, middle, size, is_word=run.is_word))
    return pieces


def is_mostly_picture(page: pdfium.PdfPage) -> bool:
    """As a scan is, or a bill whose letterhead and footer are one picture behind the text."""
    pictures = (each.get_bounds() for each in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    return bool(area > math.prod(page.get_size()) / 2)


def rendered(page: pdfium.PdfPage, px: int, *, is_grey: bool) -> Image.Image:
    return cast(Image.Image, page.render(px / max(page.get_size()), grayscale=is_grey).to_pil())


def _runs(text: pdfium.PdfTextPage) -> list[_Run]:
    if (count := text.count_chars()) > MAX_PAGE_CHARACTERS:
        raise Refusal("file_too_large", f"A page has more than {MAX_PAGE_CHARACTERS:,} characters.")
    runs: list[_Run] = []
    follows_space = follows_gap = False
    for index in range(count):
        code = pdfium.raw.FPDFText_GetUnicode(text, index)
        character = "-" if code in _SOFT_HYPHENS else chr(code) if code < 0x110000 else " "
        if character.isspace():
            # PDFium adds spaces of its own, and guesses wrongly where text is drawn out of order.
            follows_space = follows_space or not pdfium.raw.FPDFText_IsGenerated(text, index)
            follows_gap = True
            continue
        left, bottom, right, top = edges = text.get_charbox(index, loose=True)
        last = runs[-1] if runs and not follows_gap else None
        if last and _adjoin(last.edges, edges):
            x0, y0, x1, y1 = last.edges
            last.text += character
            last.edges = min(x0, left), min(y0, bottom), max(x1, right), max(y1, top)
        else:
            matrix = pdfium.raw.FS_MATRIX()
            pdfium.raw.FPDFText_GetMatrix(text, index, matrix)
            degrees = round(-math.degrees(math.atan2(matrix.b, matrix.a))) % 360
            runs.append(_Run(character, edges, degrees, follows_space))
        follows_space = follows_gap = False
    return runs


def _adjoin(run: tuple[float, ...], character: tuple[float, ...]) -> bool:
    slack = max(character[2] - character[0], character[3] - character[1]) / 8
    return all(
        max(run[axis], character[axis]) - min(run[axis + 2], character[axis + 2]) < slack
        for axis in (0, 1)
    )
