"""A SimpleFIN server on loopback, written from the protocol. All its data is made up."""

import base64
import json
import threading
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

from tests.support.model_server import Handler, LoopbackServer

PASSWORD = "s3cret-of-the-feed"


@dataclass
class FeedAccount:
    name: str
    id: str
    updated: date
    rows: list = field(default_factory=list)
    pending: list = field(default_factory=list)


def _stamp(day):
    return int(datetime.combine(day, time(), UTC).timestamp())


class FeedServer(LoopbackServer):
    """`fault` is a status, `cut`, `hang`, `endless`, `redirect`, or the bytes of a reply."""

    def __init__(self, *accounts, version=1):
        super().__init__(_FeedHandler)
        self.accounts, self.version = list(accounts), version
        self.errors, self.fault, self.asked, self.unclaimed = [], None, [], set()
        self.reached = threading.Event()

    def token(self):
        self.unclaimed.add(path := f"/simplefin/claim/{len(self.asked)}-{id(object())}")
        return base64.b64encode(f"{self.origin}{path}".encode()).decode()

    def account_set(self, asked):
        first, end = int(asked.get("start-date", 0)), int(asked.get("end-date", 2**32))
        is_new = self.version == 2 and asked.get("version") == "2"
        bank = {"name": "Tarn Bank", "domain": "tarn.example", "sfin-url": self.origin}

        def row(each, is_pending=False):
            given = {"id": each.id, "amount": str(each.amount), "description": each.name}
            given |= {"payee": each.name.title(), "memo": "", "transacted_at": _stamp(each.day)}
            return given | (
                {"posted": 0, "pending": True} if is_pending else {"posted": _stamp(each.day)}
            )

        def account(each):
            rows = [row(e) for e in each.rows if first <= _stamp(e.day) < end]
            balance = str(sum((e.amount for e in each.rows), Decimal("512.34")))
            return ({"conn_id": "CON-1"} if is_new else {"org": bank}) | {
                "id": each.id,
                "name": each.name,
                "currency": "USD",
                "balance": balance,
                "available-balance": balance,
                "balance-date": _stamp(each.updated),
                "transactions": rows + [row(e, is_pending=True) for e in each.pending],
            }

        accounts = {"accounts": list(map(account, self.accounts))}
        if not is_new:
            return accounts | {"errors": self.errors}
        errors = [{"code": "con.auth", "msg": each, "conn_id": "CON-1"} for each in self.errors]
        connection = {
            "conn_id": "CON-1",
            "name": "Tarn Bank",
            "org_id": "1",
            "sfin_url": self.origin,
        }
        return accounts | {"errlist": errors, "connections": [connection]}


class _FeedHandler(Handler):
    def do_POST(self):
        feed = self.server.owner
        if self.path not in feed.unclaimed:
            return self.send_json({}, 403)
        feed.unclaimed.remove(self.path)
        return self._send(feed.origin.replace("//", f"//user:{PASSWORD}@").encode() + b"/simplefin")

    def do_GET(self):
        feed, url = self.server.owner, urlsplit(self.path)
        feed.asked.append(asked := dict(parse_qsl(url.query)))
        basic = base64.b64encode(f"user:{PASSWORD}".encode()).decode()
        if (url.path, self.headers["Authorization"]) != ("/simplefin/accounts", f"Basic {basic}"):
            return self.send_json({}, 403)
        body = json.dumps(feed.account_set(asked)).encode()
        feed.reached.set()
        match feed.fault:
            case int(status):
                self.send_json({"errors": [PASSWORD]}, status)
            case "cut":
                self._send(body, sent=len(body) // 2)
            case "hang":
                self.send_stream("application/json", ['{"accounts": [', threading.Event()])
            case "endless":
                self.send_stream("application/json", iter(lambda: " " * 2**20, None))
            case "redirect":
                self.send_response(302)
                self.send_header("Location", f"{feed.origin}/elsewhere")
                self.end_headers()
            case other:
                self._send(other or body)
        return None

    def _send(self, body, sent=None):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:sent])
