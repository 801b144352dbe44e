"""A stand-in for Ollama on loopback, written from its API documentation.

`installed` maps each model's name to its capabilities. `pull_lines` and `chat_lines` are the JSON
lines that /api/pull and /api/chat stream; a `threading.Event` among them holds the stream.
"""

import json
import os

from tests.support.model_server import Handler, LoopbackServer

TOOLS = ["completion", "tools"]


def fixed_day():
    """A clock for the real model. The date is in its prompt, and any change can sway it."""
    return 1_798_200_000_000


def real_ollama_url():
    """For the tests marked `ollama`."""
    assert "HITL_TEST_OLLAMA" in os.environ, "Run these tests with .ci/ollama, which starts Ollama."
    return os.environ["HITL_TEST_OLLAMA"]


def layer(digest, total, completed=None):
    line = {"status": f"pulling {digest}", "digest": f"sha256:{digest}", "total": total}
    return line if completed is None else line | {"completed": completed}


def chat_line(content="", calls=(), **fields):
    message = {"role": "assistant", "content": content}
    if calls:
        message["tool_calls"] = [{"function": {"name": n, "arguments": a}} for n, a in calls]
    return {"model": "any", "message": message, "done": "done_reason" in fields} | fields


WHOLE_PULL = (
    {"status": "pulling manifest"},
    layer("aa", 3000),
    layer("aa", 3000, 1500),
    layer("aa", 3000, 3000),
    layer("bb", 1000, 1000),
    {"status": "verifying sha256 digest"},
    {"status": "writing manifest"},
    {"status": "success"},
)


class OllamaServer(LoopbackServer):
    def __init__(self, installed=()):
        super().__init__(_OllamaHandler)
        self.url = self.origin
        self.installed = dict(installed)
        self.remote_hosts = {}
        """By name, for the models that it only passes on."""
        self.pull_lines = WHOLE_PULL
        self.chat_lines = ()
        self.chats = []

    def about(self, name):
        host = self.remote_hosts.get(name)
        return {"remote_model": "gpt-oss:120b", "remote_host": host} if host else {}


class _OllamaHandler(Handler):
    def do_GET(self):
        if self.path != "/api/tags":
            self.send_json({"error": "not found"}, 404)
            return
        ollama = self.server.owner
        tags = ({"name": n, "model": n, "size": 5_200_000_000} for n in ollama.installed)
        self.send_json({"models": [each | ollama.about(each["name"]) for each in tags]})

    def do_POST(self):
        ollama, body = self.server.owner, self.read_json()
        name = body.get("model") or body["name"]
        name = name.removeprefix("library/")
        if self.path == "/api/pull":
            self._send_lines(self._pull(name))
        elif name not in ollama.installed:
            self.send_json({"error": f"model '{name}' not found"}, 404)
        elif self.path == "/api/show":
            self.send_json({"capabilities": ollama.installed[name]} | ollama.about(name))
        elif "tools" not in ollama.installed[name]:
            self.send_json({"error": f"{name} does not support tools"}, 400)
        else:
            ollama.chats.append(body)
            self._send_lines(ollama.chat_lines)

    def _pull(self, name):
        for line in self.server.owner.pull_lines:
            if line == {"status": "success"}:
                self.server.owner.installed[name] = TOOLS
            yield line

    def _send_lines(self, lines):
        items = (f"{json.dumps(line)}\n" if isinstance(line, dict) else line for line in lines)
        self.send_stream("application/x-ndjson", items)
