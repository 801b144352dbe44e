"""What Ollama says about its models."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class InstalledModel:
    name: str
    size_bytes: int
    calls_tools: bool | None
    """None where Ollama does not say."""
    is_remote: bool = False


@dataclass(frozen=True, slots=True)
class DownloadProgress:
    done_bytes: int
    total_bytes: int
    """Of the files known so far: zero at first, and it may grow."""
