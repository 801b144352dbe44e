import hashlib
import json
from collections.abc import Mapping
from typing import Any


def canonical_json(value: object) -> str:
    """One spelling for one value, so that equal values hash alike."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False)


def digest(value: object) -> str:
    return hashlib.sha256(canonical_json(value).encode()).hexdigest()


def fingerprint(tool: str, details: Mapping[str, Any]) -> str:
    """The SHA-256 of a resolved call."""
    return digest({"tool": tool, "details": details})
