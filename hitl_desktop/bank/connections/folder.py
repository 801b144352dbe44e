"""Lists the files of a watched folder. It only ever reads."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from hitl_desktop.core.errors import Refusal

MAX_FILES = 10_000
SETTLE_SECONDS = 1.0
"""A file that has not changed for so long counts as complete."""

_RECENT_SECONDS = 600
# What browsers, sync programs and office programs call a file that they are still writing.
_PART_SUFFIXES = (".part", ".partial", ".crdownload", ".download", ".tmp", "~")
_PART_PREFIXES = (".", "~")
_OF_THE_SYSTEM = ("desktop.ini", "thumbs.db")


class Entry(NamedTuple):
    name: str
    size: int
    modified_ns: int

    @property
    def is_fresh(self) -> bool:
        return self._age < SETTLE_SECONDS

    @property
    def is_recent(self) -> bool:
        """A download that has stalled may still go on."""
        return self._age < _RECENT_SECONDS

    @property
    def _age(self) -> float:
        return abs(time.time() - self.modified_ns / 1e9)


def entries(folder: Path) -> list[Entry]:
    """Oldest first, without what is in its subfolders."""
    found = []
    try:
        with os.scandir(folder) as listed:
            for each in listed:
                name = each.name.lower()
                is_part = name.startswith(_PART_PREFIXES) or name.endswith(_PART_SUFFIXES)
                try:
                    if each.is_file() and not is_part and name not in _OF_THE_SYSTEM:
                        found.append(Entry(each.name, each.stat().st_size, each.stat().st_mtime_ns))
                except FileNotFoundError:
                    continue
                if len(found) > MAX_FILES:
                    raise Refusal("too_many", f"{folder} holds more than {MAX_FILES:,} files.")
    except OSError as error:
        raise Refusal("unreadable_file", f"Cannot read {folder}: {error.strerror}.") from None
    return sorted(found, key=lambda each: (each.modified_ns, each.name))
