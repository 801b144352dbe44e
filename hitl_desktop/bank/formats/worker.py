"""The child process that reads documents, one at a time.

`bank/services/documents.py` sets its limits.
A job imports its own reader, so that it pays for no other and a missing library is reported.
"""

import base64
import os
import queue
from collections.abc import Callable
from dataclasses import asdict

from hitl_desktop.bank.formats.steps import OnStep, Step
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.pipes import Event, connect

_WORKBOOK_CPU_SECONDS = 60


def main() -> None:
    requests: queue.SimpleQueue[Event] = queue.SimpleQueue()
    send = connect(requests.put)
    while True:  # It ends with its pipe.
        if "arguments" in (request := requests.get()):
            _serve(request, send)


def _serve(request: Event, send: Callable[[Event], None]) -> None:
    def reply(kind: str, **values: object) -> None:
        send({"id": request["id"], "type": kind, **values})

    def on_step(step: Step) -> None:
        reply("step", pid=os.getpid(), **asdict(step))

    def send_part(data: bytes) -> None:
        reply("part", data=base64.b64encode(data).decode())

    try:
        job = _JOBS[request["arguments"]["job"]]
        reply("done", result=job(request["data"], on_step, send_part))
    except Refusal as refusal:
        reply("refused", code=refusal.code, cause=str(refusal))
    except ImportError as error:  # Else the file would get the blame.
        reply("refused", code="broken_install", cause=f"A part of the app is missing: {error}")


def _mail(data: bytes, on_step: OnStep, send_part: Callable[[bytes], None]) -> object:
    from hitl_desktop.bank.formats.bills.mail import open_mail

    on_step(Step("Opening the e-mail"))
    text, files = open_mail(data)
    for _, content in files:
        send_part(content)
    return {"text": text, "names": [name for name, _ in files]}


def _bill(data: bytes, on_step: OnStep, send_part: Callable[[bytes], None]) -> object:
    from hitl_desktop.bank.formats.bills.files import read_bill

    on_step(Step("Reading the file"))
    document = read_bill(data, on_step)
    for page in document.pages:
        send_part(page)
    return {"reading": asdict(document.reading), "text": document.text}


def _workbook(data: bytes, on_step: OnStep, send_part: Callable[[bytes], None]) -> None:
    from hitl_desktop.bank.formats.statements.workbook import workbook_chunks

    on_step(Step("Reading the workbook", _WORKBOOK_CPU_SECONDS))
    for chunk in workbook_chunks(data):
        send_part(chunk)


_JOBS = {"bill": _bill, "mail": _mail, "workbook": _workbook}
