"""In the worker: downloads, converts or copies a model's file into the incoming folder."""

import shutil
from collections.abc import Callable
from pathlib import Path

import psutil

from hitl_desktop.engine.models.local import catalog, hub
from hitl_desktop.engine.models.local.catalog import Download
from hitl_desktop.engine.models.local.store import MODEL_FILE, sha256_of
from hitl_desktop.engine.models.protocol import ModelError

Report = Callable[[str, int, int], None]
"""Takes a stage, and how much of how much is done."""

_CACHE_BYTES = 200_000_000
_WORKING_MEMORY_BYTES = 500_000_000


def download_gguf(download: Download, incoming: Path, report: Report) -> None:
    _download(download, incoming, 0, download.size_bytes, report)
    (incoming / "download" / download.files[0].name).replace(incoming / MODEL_FILE)


def convert_weights(download: Download, incoming: Path, report: Report) -> None:
    from hitl_desktop.engine.models.local.convert import convert  # Slow to import.

    converted_bytes = download.size_bytes * catalog.GGUF.size_bytes // catalog.WEIGHTS.size_bytes
    _download(download, incoming, converted_bytes, converted_bytes, report)
    convert(incoming / "download", incoming / MODEL_FILE, lambda *n: report("converting", *n))


def copy_file(source: Path, incoming: Path, report: Report) -> None:
    try:
        with source.open("rb") as file:
            magic, size_bytes = file.read(4), source.stat().st_size
    except OSError as error:
        raise ModelError(f"Cannot read {source}: {error.strerror}.") from None
    if magic != b"GGUF":
        raise ModelError(f"{source.name} is not a GGUF file.")
    _require_room(incoming, size_bytes, size_bytes)
    report("copying", 0, 0)
    shutil.copyfile(source, incoming / MODEL_FILE)


def _require_room(folder: Path, disk_bytes: int, model_bytes: int) -> None:
    needed, free = disk_bytes + _CACHE_BYTES, shutil.disk_usage(folder).free
    if free < needed:
        raise ModelError(
            f"The model needs {needed / 1e9:.1f} GB of disk space, and {folder.parent} has "
            f"{free / 1e9:.1f} GB free. Free some, or name another folder in HITL_MODEL_DIR."
        )
    needed, free = model_bytes + _WORKING_MEMORY_BYTES, psutil.virtual_memory().available
    if free < needed:
        raise ModelError(
            f"The model needs {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are free. "
            "Close other programs and try again."
        )


def _download(
    download: Download, incoming: Path, more_bytes: int, model_bytes: int, report: Report
) -> None:
    folder = incoming / "download"
    folder.mkdir(exist_ok=True)
    held_bytes = sum(hub.held_bytes(folder / file.name) for file in download.files)
    _require_room(incoming, download.size_bytes - held_bytes + more_bytes, model_bytes)
    done_bytes = 0

    def count(stage: str, file_bytes: int) -> None:
        report(stage, done_bytes + file_bytes, download.size_bytes)

    for file in download.files:
        path = f"{download.repository}/resolve/{download.revision}/{file.name}"
        hub.fetch(path, folder / file.name, file.size_bytes, count)
        done_bytes += file.size_bytes
    report("checking", 0, 0)
    for file in download.files:
        if sha256_of(folder / file.name) != file.sha256:
            (folder / file.name).unlink()
            raise ModelError(
                f"The downloaded {file.name} is not the publisher's: its SHA-256 differs. "
                "It was deleted. Try again."
            )
