"""Reads a bill, mostly in this process, which is quicker than the app's child process."""

import hashlib
from contextlib import closing

from hitl_desktop.bank.bills.store import Draft
from hitl_desktop.bank.formats.bills import files
from hitl_desktop.bank.formats.bills.reading import FIELDS
from hitl_desktop.bank.services.bill_files import BillFinder, only_draft


def read_bill(data):
    return files.read_bill(data).reading


def read_text(text):
    return files.read_text(text).reading


def values_of(reading):
    """The values that need no question, as "payee|account|amount|…"."""
    return "|".join(reading.value(name) or "" for name in FIELDS)


def draft_of(data):
    document, digest = files.read_bill(data), hashlib.sha256(data).hexdigest()
    return Draft(document.reading, "bill", digest, data, tuple(document.pages), document.text)


async def read_in_child(data, name="bill", on_progress=lambda _: None):
    """As the app does it, which also opens e-mails and archives."""
    with closing(BillFinder()) as finder:
        finder.on_progress = on_progress
        return only_draft([each async for each in finder.in_data(data, name)])
