"""The code in the manual. `python -m tests.support.manual DIR` writes it out for a type checker."""

import re
import sys
from pathlib import Path

from tests.support.paths import ROOT

DOCS = ROOT / "docs"


def code_blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def write_examples(folder, page="tools.md"):
    """Each Python example starts with a comment that names its file."""
    folder.mkdir(parents=True, exist_ok=True)
    for code in code_blocks(page, "python"):
        (folder / re.match(r"# (\w+\.py)\n", code)[1]).write_text(code, encoding="utf-8")


if __name__ == "__main__":
    write_examples(Path(sys.argv[1]), *sys.argv[2:])
