"""A tiny real model that always gives one answer, and a hub that serves it."""

import hashlib
import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from tokenizers import ByteLevelBPETokenizer

from hitl_desktop.bank.chat.local.prompt import fixed_lines
from hitl_desktop.engine.models.local import catalog
from hitl_desktop.engine.models.local.convert import convert

BALANCE = "question balance()"
_WIDTH = 64
_TEMPLATE = "{% for m in messages %}{{ m.role }}: {{ m.content }}<|end|>{% endfor %}assistant: "
_CONFIG = {
    **{"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 1},
    **{"hidden_size": _WIDTH, "intermediate_size": _WIDTH, "max_position_embeddings": 8192},
    **{"rope_theta": 10_000.0, "rms_norm_eps": 1e-5, "bos_token_id": 0, "eos_token_id": 0},
    **{"attention_multiplier": 1.0, "embedding_multiplier": 1.0, "residual_multiplier": 1.0},
    "logits_scaling": 1.0,
}


@cache
def toy_weights(answer=BALANCE):
    """A publisher's files. The whole answer is one token, and the likeliest; the end is next."""
    trained = ByteLevelBPETokenizer()
    texts = [line.content for line in fixed_lines()]
    trained.train_from_iterator(texts, 2000, 1, show_progress=False, special_tokens=["<|end|>"])
    tokenizer = json.loads(trained.to_str())
    vocabulary = tokenizer["model"]["vocab"]
    liked = vocabulary.setdefault(answer.replace(" ", "Ġ"), len(vocabulary))
    embeddings = np.ones((len(vocabulary), _WIDTH))
    embeddings[liked], embeddings[0] = 3, 2
    square, half, norm = np.zeros((_WIDTH,) * 2), np.zeros((_WIDTH // 2, _WIDTH)), np.ones(_WIDTH)
    layer = {
        **{f"self_attn.{name}_proj": square for name in "qo"},
        **{f"self_attn.{name}_proj": half for name in "kv"},
        **{f"mlp.{name}_proj": square for name in ("up", "down", "gate")},
        **{"input_layernorm": norm, "post_attention_layernorm": norm},
    }
    tensors = {"embed_tokens": embeddings, "norm": norm}
    tensors |= {f"layers.0.{name}": values for name, values in layer.items()}
    return {
        "config.json": json.dumps(_CONFIG).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": json.dumps({"chat_template": _TEMPLATE}).encode(),
        "model.safetensors": _safetensors(tensors),
    }


def _safetensors(tensors):
    header, body = {}, b""
    for name, values in tensors.items():
        data = (values.astype(np.float32).view(np.uint32) >> 16).astype("<u2").tobytes()
        offsets = [len(body), len(body) + len(data)]
        header[f"model.{name}.weight"] = {"shape": values.shape, "data_offsets": offsets}
        body += data
    encoded = json.dumps(header).encode()
    return len(encoded).to_bytes(8, "little") + encoded + body


def toy_gguf(folder, answer=BALANCE):
    weights = folder / "toy-weights"
    weights.mkdir(parents=True, exist_ok=True)
    for name, content in toy_weights(answer).items():
        (weights / name).write_bytes(content)
    convert(weights, folder / "toy.gguf", lambda *_: None)
    return folder / "toy.gguf"


class Hub:
    """Stands in for the model hub on loopback, and for the catalog's two downloads."""

    def __init__(self, folder, monkeypatch, tls=None):
        gguf = {"toy.gguf": toy_gguf(folder).read_bytes()}
        self.files = gguf | toy_weights()
        self.requests = []
        self.honours_ranges = True
        self.script = []
        """For the next requests: a status with its headers, or the bytes sent before a drop."""
        self.stops_after = None
        """Sends so many bytes, waits for `released`, and hangs up."""
        self.released = threading.Event()
        for name, files in (("GGUF", gguf), ("WEIGHTS", toy_weights())):
            pinned = [
                catalog.File(file, len(content), hashlib.sha256(content).hexdigest())
                for file, content in files.items()
            ]
            monkeypatch.setattr(catalog, name, catalog.Download("toy/toy", "abc", tuple(pinned)))
        handler = type("Handler", (_Handler,), {"hub": self})
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        monkeypatch.setenv("HF_ENDPOINT", self.url)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, wanted = self.hub, self.headers["Range"]
        hub.requests.append((self.path, wanted))
        step = hub.script.pop(0) if hub.script else None
        if isinstance(step, tuple):
            self.send_response(step[0])
            for header in step[1].items():
                self.send_header(*header)
            return self.end_headers()
        content = hub.files.get(self.path.removeprefix("/toy/toy/resolve/abc/"))
        if content is None:
            return self.send_error(403)
        start = int(wanted[6:-1]) if wanted and hub.honours_ranges else 0
        if start >= len(content):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        self.wfile.write(content[start : hub.stops_after][:step])
        return hub.stops_after and hub.released.wait(60)

    def log_message(self, *_):
        pass
