"""Reads a bill that has pages: a PDF, a scan or a photo."""

from collections.abc import Callable
from dataclasses import replace

from PIL import Image

from hitl_desktop.bank.formats.bills import pdf
from hitl_desktop.bank.formats.bills.codes import read_codes
from hitl_desktop.bank.formats.bills.e_invoice import read_e_invoice
from hitl_desktop.bank.formats.bills.layout import Piece
from hitl_desktop.bank.formats.bills.merge import merged, without_places
from hitl_desktop.bank.formats.bills.page import PrintedPage
from hitl_desktop.bank.formats.bills.pictures import SHOWN_PX, as_jpeg, open_pictures
from hitl_desktop.bank.formats.bills.reading import Document, Reading
from hitl_desktop.bank.formats.bills.text import read_page
from hitl_desktop.bank.formats.steps import OnStep, Step
from hitl_desktop.core.errors import Refusal

_RECOGNISED_AT_START = 2  # And the last page.
_RECOGNITION_SECONDS = 120
_FEW_WORDS = 8
_SHARP_PX = 2400
_PAGE_UNREAD = "The PDF's page could not be read, so it was not compared with its e-invoice."
_NOTHING_FOUND = "No amount and no account could be made out."


def read_pdf(data: bytes, on_step: OnStep) -> Document:
    with pdf.opened(data) as file:
        invoices = map(read_e_invoice, pdf.attached_xml(file))
        embedded = next((without_places(each.reading) for each in invoices if each), None)
    try:
        return _read_pages(data, embedded, on_step)
    except Refusal:
        if embedded is None:
            raise
        return Document(replace(embedded, warnings=(_PAGE_UNREAD,)))


def read_picture(data: bytes, on_step: OnStep) -> Document:
    pictures = open_pictures(data)
    return _with_codes(pictures, _recognised(pictures, lambda _: True, on_step), on_step, [])


def _read_pages(data: bytes, embedded: Reading | None, on_step: OnStep) -> Document:
    with pdf.opened(data) as file:
        pages = list(pdf.pages_to_read(file))
        words = [each for number, page in enumerate(pages) for each in pdf.words_on(page, number)]
        text = PrintedPage(words)
        readings = [*filter(None, [embedded]), *(read_page(text) if words else [])]
        known, scanned = merged([*readings, Reading("scan")]), map(pdf.is_mostly_picture, pages)
        # Some PDFs draw their letters as shapes, or have a font whose codes mean nothing.
        is_unread = not (known.is_bill or (text.languages and len(words) > _FEW_WORDS))
        has_gaps = not (known.choices("amount") and known.choices("iban"))
        wanted = [is_unread or (has_gaps and each) for each in scanned]
        shown, sharp = [], []
        for number, page in enumerate(pages):
            on_step(Step(f"Drawing page {number + 1} of {len(pages)}"))
            # A code needs the finer picture but no colour, which takes most of the time.
            sharp.append(pdf.rendered(page, _SHARP_PX, is_grey=not any(wanted)))
            shown += [] if any(wanted) else [pdf.rendered(page, SHOWN_PX, is_grey=False)]
    if any(wanted):
        readings = [each for each in readings if each is embedded or not is_unread]
        readings += _recognised(sharp, wanted.__getitem__, on_step)
    return _with_codes(sharp, readings, on_step, shown)


def _recognised(
    pictures: list[Image.Image], is_wanted: Callable[[int], bool], on_step: OnStep
) -> list[Reading]:
    """Also turns each picture that it reads upright."""
    from hitl_desktop.bank.formats.bills import ocr  # Slow, and most PDFs have text.

    if not ocr.is_installed():
        return [Reading("scan", unread=ocr.NOT_INSTALLED)]
    wanted = [n for n, e in enumerate(pictures) if is_wanted(n) and not e.getcolors(1)]  # No blank.
    pieces: list[Piece] = []
    for number in sorted({*wanted[:_RECOGNISED_AT_START], *wanted[-1:]}):
        on_step(Step(f"Recognising the text of page {number + 1}", _RECOGNITION_SECONDS))
        pictures[number], found = ocr.recognise(pictures[number], number)
        pieces += found
    readings = read_page(PrintedPage(pieces), "scan") if pieces else []
    return [each for each in readings if each.is_bill] or [Reading("scan", unread=_NOTHING_FOUND)]


def _with_codes(
    sharp: list[Image.Image], parts: list[Reading], on_step: OnStep, shown: list[Image.Image]
) -> Document:
    on_step(Step("Looking for a payment code", len(sharp) * Step.USUAL_SECONDS))
    return Document(merged([read_codes(sharp), *parts]), tuple(map(as_jpeg, shown or sharp)))
