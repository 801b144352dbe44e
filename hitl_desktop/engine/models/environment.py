"""Keeps the environment's keys and addresses from litellm, in the worker process.

Left alone, it sends a provider's key to any address, and OpenAI's to other providers that lack one.
"""

import os
import re
from collections.abc import Iterable

_SECRET = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS|JWT|HEADERS)(_|$)", re.IGNORECASE)
_ADDRESS = re.compile(r"_(API_BASE|BASE_URL)$", re.IGNORECASE)

_withheld: dict[str, str] = {}


def withhold() -> None:
    for name in list(os.environ):
        if _ADDRESS.search(name):
            del os.environ[name]
        elif _SECRET.search(name):
            _withheld[name] = os.environ.pop(name)


def hand_back(provider: str, all_providers: Iterable[str]) -> None:
    """All but other providers' secrets, since its own may have any name, such as `HF_TOKEN`."""
    others = {_words(each)[0] for each in all_providers} - {*_words(provider), "aws"}
    os.environ.update({n: value for n, value in _withheld.items() if _words(n)[0] not in others})


def _words(name: str) -> list[str]:
    return re.split("[_-]", name.lower())
