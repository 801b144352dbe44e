"""A mock of each provider, in its own wire format, that refuses what the provider refuses."""

import os
from pathlib import Path

from tests.support.providers.anthropic import Anthropic
from tests.support.providers.chat import DeepSeek, Groq, Mistral, OpenAI, OpenRouter
from tests.support.providers.gemini import Gemini
from tests.support.providers.ollama import Ollama
from tests.support.providers.responses import Responses

PROVIDERS = (OpenAI, Responses, Anthropic, Gemini, Mistral, DeepSeek, Groq, OpenRouter, Ollama)


def fenced(patch, folder, *allowed):
    """A process that starts from now on can reach only the origins listed in `folder`."""
    (folder / "allowed").write_text("\n".join(allowed))
    (folder / "stopped").touch()
    path = [str(Path(__file__).with_name("fence")), os.environ.get("PYTHONPATH")]
    patch.setenv("PYTHONPATH", os.pathsep.join(filter(None, path)))
    patch.setenv("HITL_TEST_FENCE", str(folder))
