"""Unpacks a ZIP archive in memory, within limits. Its names are only ever shown, never opened."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from hitl_desktop.bank.formats.statements.records import MAX_FILE_BYTES, UnreadableFile, tidy

MAX_FILES = 1_000
MAX_DEPTH = 2

OnBad = Callable[[PurePosixPath, UnreadableFile], object]

_DIRECTORY_ENTRY = b"PK\x01\x02"
_WORKBOOK_PARTS = (b"xl/workbook.", b"application/vnd.oasis.opendocument.spreadsheet")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_workbook(data: bytes) -> bool:
    if not is_zip(data):
        return data.startswith(b"\xd0\xcf\x11\xe0")
    if not any(each in data for each in _WORKBOOK_PARTS):
        return False
    # An archive that stores a workbook uncompressed has those bytes too.
    return any(name in ("[Content_Types].xml", "mimetype") for name in _open(data).namelist())


def unpack(data: bytes, on_bad: OnBad | None = None) -> list[tuple[PurePosixPath, bytes]]:
    """The files in the order of their names, with those of an archive inside it.

    Without `on_bad`, one that cannot be unpacked fails them all.
    """
    files, size = [], 0
    for count, (path, content) in enumerate(_walk(data, PurePosixPath(), 1, on_bad), start=1):
        size += len(content)
        _check_limits(count, size)
        if not is_archive(content):
            files.append((path, content))
    return files


def is_archive(data: bytes) -> bool:
    return is_zip(data) and not is_workbook(data)


def _walk(
    data: bytes, folder: PurePosixPath, depth: int, on_bad: OnBad | None
) -> Iterator[tuple[PurePosixPath, bytes]]:
    if depth > MAX_DEPTH:
        raise UnreadableFile(f"Archives are nested more than {MAX_DEPTH} deep. Unpack them first.")
    archive = _open(data)
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    _check_limits(len(members), sum(member.file_size for member in members))
    if on_bad and depth > 1 and not members:
        raise UnreadableFile("The archive is empty.")
    for member in members:
        path = folder / tidy(member.filename)[-200:].replace("\\", "/")
        if member.is_dir() or path.name.startswith("."):  # macOS adds a `._` file for each.
            continue
        try:
            is_nested = is_archive(content := _content(archive, member))  # Either may fail.
            yield path, content
            if is_nested:
                yield from _walk(content, path, depth + 1, on_bad)
        except UnreadableFile as error:
            if on_bad is None:
                raise
            on_bad(path, error)


def _open(data: bytes) -> zipfile.ZipFile:
    # Listing a million empty files would take seconds. Stored workbooks have such entries too.
    _check_limits(data.count(_DIRECTORY_ENTRY) // 20, 0)
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE:
        raise UnreadableFile("The archive or workbook is damaged or cut off.") from None


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise UnreadableFile("The archive has a password. Unpack it first.")
    # The library bounds what it unpacks at a time for these two methods only.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableFile("The archive is packed in an unusual way. Unpack it first.")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _DAMAGE:
        raise UnreadableFile("The archive is damaged or cut off.") from None


def _check_limits(count: int, size: int) -> None:
    if count > MAX_FILES:
        raise UnreadableFile(f"The archive holds more than {MAX_FILES:,} files.")
    if size > MAX_FILE_BYTES:
        raise UnreadableFile(f"The archive unpacks to more than {MAX_FILE_BYTES // 2**20} MiB.")
