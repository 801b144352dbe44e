"""Finds the bills in files, e-mails and archives. Nothing is stored here."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from hitl_desktop.bank.bills.store import Draft
from hitl_desktop.bank.formats.bills.limits import MAX_FILE_BYTES
from hitl_desktop.bank.formats.bills.merge import merged, without_places
from hitl_desktop.bank.formats.bills.reading import Reading
from hitl_desktop.bank.formats.bills.sorting import HEAD_BYTES, is_mail, is_statement
from hitl_desktop.bank.formats.statements import archive, records
from hitl_desktop.bank.services.documents import OnProgress, Reader
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.files import load_file
from hitl_desktop.core.text import storable

MAX_FILES = 1_000
MAX_DEPTH = 3
"""An archive in an e-mail in an archive."""
MAX_UNPACKED_BYTES = MAX_DEPTH * records.MAX_FILE_BYTES
STATEMENT = "is_statement"

INSIDE = " › "


@dataclass(frozen=True, slots=True)
class Found:
    """A file, and its bill or else why it gives none. A picture may have both."""

    name: str
    draft: Draft | None = None
    refusal: Refusal | None = None


async def with_folders_opened(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for its files. One inside it is left for the reader to refuse."""

    def inside(path: Path) -> list[Path]:
        with suppress(OSError):
            found = islice((e for e in path.iterdir() if not e.name.startswith(".")), MAX_FILES + 1)
            return sorted(found) or [path]
        return [path]

    files = await asyncio.to_thread(lambda: [each for path in paths for each in inside(path)])
    if len(files) > MAX_FILES:
        raise Refusal("too_many", f"That is more than {MAX_FILES:,} files. Add fewer at a time.")
    return files


async def looks_like_statement(path: Path) -> bool:
    """An archive does if half its files are, since banks add a PDF copy of each."""

    def look() -> bool:
        # Whichever reader gets the file will name what is wrong with it.
        with suppress(OSError, Refusal), path.open("rb") as file:
            head = file.read(HEAD_BYTES)
            data = head + file.read(records.MAX_FILE_BYTES) if archive.is_zip(head) else head
            files = archive.unpack(data) if archive.is_archive(data) else [(path, head)]
            kinds = [is_statement(each.name, content) for each, content in files]
            return any(kinds) and kinds.count(True) >= kinds.count(False)
        return False

    return await asyncio.to_thread(lambda: path.is_file() and look())


async def read_draft(path: Path) -> Draft:
    """The file's one bill. Cancelling it ends the reader."""
    with closing(BillFinder()) as finder:
        return only_draft([each async for each in finder.in_file(path)])


def only_draft(found: list[Found]) -> Draft:
    bills = [each for each in found if not each.refusal] or [e for e in found if e.draft][:1]
    if bills[1:]:
        raise Refusal(
            "several_bills", f"It holds {len(bills)} bills. Add them with `bills import`."
        )
    if bills and bills[0].draft:
        return bills[0].draft
    refusal = found[-1].refusal or Refusal("not_a_bill", "")
    raise Refusal(refusal.code, f"{found[-1].name}: {refusal}")


class BillFinder:
    """Every file gives at least one result, and one that fails stops no other."""

    def __init__(self) -> None:
        self._reader = Reader()
        self._unpacked_files = self._unpacked_bytes = 0
        self.on_progress: OnProgress = lambda _: None

    def close(self) -> None:
        self._reader.close()

    async def in_file(self, path: Path) -> AsyncIterator[Found]:
        try:
            data = await asyncio.to_thread(load_file, path, records.MAX_FILE_BYTES)
        except Refusal as refusal:
            yield Found(storable(path.name), refusal=refusal)
            return
        async for each in self.in_data(data, storable(path.name)):
            yield each

    async def in_data(self, data: bytes, name: str, depth: int = 1) -> AsyncIterator[Found]:
        if depth == 1:
            self._unpacked_files = self._unpacked_bytes = 0
        try:
            is_archive = await asyncio.to_thread(archive.is_archive, data)
            if not is_archive and len(data) > MAX_FILE_BYTES:
                raise Refusal("file_too_large", f"It is larger than {MAX_FILE_BYTES // 2**20} MiB.")
            if not (is_archive or is_mail(data)):
                yield await self._read(data, name)
            elif depth > MAX_DEPTH:
                raise Refusal("file_too_large", f"It is packed more than {MAX_DEPTH} deep.")
            else:
                async for each in (self._unzip if is_archive else self._open)(data, name, depth):
                    yield each
        except Refusal as refusal:
            yield Found(name, refusal=refusal)

    def _count(self, contents: list[bytes]) -> None:
        """The limits hold for all that is inside one file, or nesting would multiply them."""
        self._unpacked_files += len(contents)
        self._unpacked_bytes += sum(map(len, contents))
        if self._unpacked_files > MAX_FILES:
            raise Refusal("too_many", f"With it, the file holds more than {MAX_FILES:,} files.")
        if self._unpacked_bytes > MAX_UNPACKED_BYTES:
            most = f"{MAX_UNPACKED_BYTES // 2**20} MiB"
            raise Refusal("file_too_large", f"With it, the file unpacks to more than {most}.")

    async def _unzip(self, data: bytes, name: str, depth: int) -> AsyncIterator[Found]:
        self._count([])  # Past a limit, no further archive is even opened.
        bad: list[Found] = []
        files = await asyncio.to_thread(
            archive.unpack,
            data,
            lambda at, why: bad.append(Found(f"{name}{INSIDE}{at}", None, why)),
        )
        if not (files or bad):
            raise Refusal("empty_file", "The archive is empty.")
        self._count([content for _, content in files] + [b""] * len(bad))
        for path, content in files:
            async for each in self.in_data(content, f"{name}{INSIDE}{path}", depth + 1):
                yield each
        for each in bad:
            yield each

    async def _open(self, data: bytes, name: str, depth: int) -> AsyncIterator[Found]:
        """The attached bills, or else the message. With one bill, the e-mail is what is kept."""
        self._count([])
        mail, contents = await self._reader.read("mail", data, self.on_progress)
        self._count(contents)
        found = [
            each
            for inner, content in zip(mail["names"], contents, strict=True)
            async for each in self.in_data(content, f"{name}{INSIDE}{inner}", depth + 1)
        ]
        found = _with_twins_joined(found)
        if all(each.refusal for each in found):
            try:
                text = mail["text"].encode("utf-8-sig", errors="replace")
                found.append(await self._read(text, name, is_message=True))
            except Refusal as refusal:
                found.append(Found(name, refusal=refusal))
        is_only = sum(not each.refusal for each in found) == 1
        for each in found:
            if is_only and each.draft and not each.refusal:
                yield replace(each, draft=await _kept_as(each.draft, name, data))
            else:
                yield each

    async def _read(self, data: bytes, name: str, *, is_message: bool = False) -> Found:
        if not is_message and is_statement(name, data):
            raise Refusal(STATEMENT, "It is a bank statement or another table. Import it as one.")
        result, pages = await self._reader.read("bill", data, self.on_progress)
        reading = await asyncio.to_thread(Reading.from_json, result["reading"])
        draft = await _kept_as(Draft(reading, pages=tuple(pages), text=result["text"]), name, data)
        why = reading.unread or "It has no amount to pay and no account."
        return Found(name, draft, None if reading.is_bill else Refusal("not_a_bill", why))


async def _kept_as(draft: Draft, name: str, content: bytes) -> Draft:
    digest = (await asyncio.to_thread(hashlib.sha256, content)).hexdigest()
    file_name = name.rpartition(INSIDE)[2].rpartition("/")[2]
    return replace(draft, file_name=file_name, file_sha256=digest, content=content)


def _with_twins_joined(found: list[Found]) -> list[Found]:
    """One invoice often comes twice, as a PDF and as XML. Read as one, they check each other."""
    found = list(found)
    for at, xml in [(n, e.draft) for n, e in enumerate(found) if e.draft and not e.draft.pages]:
        for number, each in enumerate(found) if xml.reading.source == "e-invoice" else ():
            if each.draft and each.draft.pages and _is_twin(xml.reading, each.draft.reading):
                reading = merged([without_places(xml.reading), each.draft.reading])
                found[number] = Found(each.name, replace(each.draft, reading=reading))
                why = Refusal("same_bill", f"It is the same invoice as {each.draft.file_name}.")
                found[at] = Found(found[at].name, refusal=why)
                break
    return found


def _is_twin(xml: Reading, printed: Reading) -> bool:
    if printed.value("number"):
        return printed.value("number") == xml.value("number")
    return bool(xml.value("amount")) and printed.value("amount") == xml.value("amount")
