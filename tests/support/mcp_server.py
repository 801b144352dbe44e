"""A small MCP server that misbehaves on request. Run it as a script, with a folder for its state.

It lists the tools in the folder's `tools.json`, which is a list or holds a page for each cursor,
and adds each start and call to `log.jsonl`.
A call's argument `how` picks the misbehaviour. With `--http` it prints the port that it serves.
With `--modern` it speaks protocol 2026-07-28, and with `--strict` it wants `initialize` first.
"""

import itertools
import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def log(folder, **entry):
    with (folder / "log.jsonl").open("a") as file:
        print(json.dumps(entry), file=file)


def encoded(**fields):
    return json.dumps({"jsonrpc": "2.0", **fields}).encode() + b"\n"


def text_result(value):
    return {"content": [{"type": "text", "text": json.dumps(value)}]}


def in_rounds(folder, params, rounds):
    """Each round is a map of requests for input. The state is good only for this process."""
    owner, _, told = params.get("requestState", f"{os.getpid()} []").partition(" ")
    if owner != str(os.getpid()):
        return {"error": {"code": -32602, "message": "Invalid or expired requestState"}}
    told = [*json.loads(told), params.get("inputResponses")]
    if len(told) > len(rounds):
        log(folder, done=told[1:])
        return {"result": {"resultType": "complete", **text_result(told[1:])}}
    state = {"resultType": "input_required", "requestState": f"{owner} {json.dumps(told)}"}
    asked = rounds[len(told) - 1]
    return {"result": state | {"inputRequests": asked} if asked else state}


def asking(folder, message, request):
    """As older servers do: the call stays open until the client has replied."""
    yield encoded(id="asked", **request)
    reply = json.loads(sys.stdin.readline() or sys.exit())
    if "method" in reply:
        log(folder, cancelled=reply["params"]["requestId"])
        return
    log(folder, done=reply.get("result"))
    yield encoded(id=message["id"], result=text_result(reply.get("result")))


def progressing(message, steps):
    token = message["params"]["_meta"]["progressToken"]
    for step in range(steps):
        params = {"progressToken": token, "progress": step}
        yield encoded(method="notifications/progress", params=params)
        time.sleep(0.05)
    yield encoded(id=message["id"], result=text_result("copied"))


def replies(folder, message, secret):
    """The pieces of the reply to one message."""

    def line(**fields):
        return [encoded(id=message["id"], **fields)]

    method, params = message.get("method"), message.get("params", {})
    modern = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    if method == "notifications/cancelled":
        log(folder, cancelled=params["requestId"])
    if "id" not in message:
        return []
    if method == "server/discover" and "--strict" in sys.argv:
        sys.exit("Expected initialize")
    if method == "server/discover" and "--modern" in sys.argv:
        about = {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
        return line(result=modern | about)
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "test", "version": "1"}}
        return line(result={"protocolVersion": params["protocolVersion"], **about})
    if method == "tools/list":
        listed = json.loads((folder / "tools.json").read_text())
        pages = {"first": {"tools": listed}} if isinstance(listed, list) else listed
        if page := pages.get(params.get("cursor", "first")):
            return line(result=page | modern if "--modern" in sys.argv else page)
        return line(error={"code": -32602, "message": "No such cursor"})
    if method != "tools/call":
        return line(error={"code": -32601, "message": "No such method"})

    log(folder, call=params, id=message["id"], secret=secret, environment=list(os.environ))
    match how := params["arguments"].get("how"):
        case "hang":
            if "--http" not in sys.argv:
                return []
            threading.Event().wait()
        case "die":
            print(f"Fatal: {secret} was rejected", file=sys.stderr, flush=True)
            os._exit(1)
        case "endless line":
            return itertools.repeat(b"x" * 65536)
        case "endless messages":
            return itertools.repeat(b'{"jsonrpc":"2.0","method":"notifications/nothing"}\n' * 99)
        case {"content": _}:
            return line(result=how)
        case {"error": _}:
            return line(**how)
        case {"rounds": rounds}:
            return line(**in_rounds(folder, params, rounds))
        case {"ask": request}:
            return asking(folder, message, request)
        case {"progress": steps}:
            return progressing(message, steps)
        case {"tools": tools}:
            (folder / "tools.json").write_text(json.dumps(tools))
            return [
                encoded(method="notifications/tools/list_changed"),
                *line(result=text_result(0)),
            ]
        case "internal error":
            return line(error={"code": -32603, "message": f"Broke on {secret}"})
    text = "y" * 1_000_000 if how == "long" else f"Served with {secret}"
    return line(result={"content": [{"type": "text", "text": text}], "isError": how == "fail"})


def serve_pipes(folder):
    print("A banner, which is not JSON", flush=True)
    for line in sys.stdin:
        for piece in replies(folder, json.loads(line), os.environ.get("TEST_TOKEN")):
            sys.stdout.buffer.write(piece)
            sys.stdout.buffer.flush()


def serve_http(folder):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            how = message.get("params", {}).get("arguments", {}).get("how")
            if isinstance(how, int):
                self.send_response(how)
                self.send_header("Retry-After", "30")
                self.end_headers()
                return
            pieces = replies(folder, message, self.headers["Authorization"])
            self.send_response(401 if self.path == "/locked" else 200 if pieces else 202)
            self.send_header("Content-Type", "text/plain" if self.path == "/locked" else JSON)
            self.end_headers()
            self.wfile.writelines(pieces)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()


JSON = "application/json"

if __name__ == "__main__":
    log(Path(sys.argv[1]), started=os.getpid())
    (serve_http if "--http" in sys.argv else serve_pipes)(Path(sys.argv[1]))
