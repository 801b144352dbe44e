"""Scores the reader of bills on invented ones, as PDFs or as phone photos.

    python -m tests.benchmarks.bill_reading tests/benchmarks/bills/unseen.jsonl [--photos]

A bill is *wrong* if any value, or its state, is taken with no question and differs from the label.
Else it *asks* if it has any question, *misses* if it lacks a value with no question, or is *right*.
Of a bill that needs no paying, only the payee, amount, currency and state count.
"""

import argparse
import re
from collections import Counter
from typing import NamedTuple

from hitl_desktop.bank.bills.values import fill_fields
from hitl_desktop.core.reference import payee_key, run_together
from tests.benchmarks import bill_files
from tests.support.readings import read_bill


class Verdict(NamedTuple):
    wrong: list[str]
    asks: list[str]
    misses: list[str]

    @property
    def outcome(self):
        return next((name for name in self._fields if getattr(self, name)), "right")


def _is_same_account(value, label):
    """An IBAN holds the country's own form of the account."""
    short, long = sorted((run_together(value), run_together(label)), key=len)
    return long.endswith(short)


def _has_reference(value, label):
    """Words around the numbers are free, as in "Invoice 17" and "17"."""
    numbers, text = re.findall(r"\w*\d\w*", label), run_together(value)
    return all(run_together(each) in text for each in numbers or [label])


_IS_RIGHT = {
    "payee": lambda value, label: payee_key(value) == payee_key(label),
    "iban": _is_same_account,
    "amount": lambda value, label: float(value.lstrip("-")) == float(label.lstrip("-")),
    "reference": _has_reference,
    "number": lambda value, label: run_together(value) == run_together(label),
}


def judge(reading, expected):
    filled, state = fill_fields(reading, {}), reading.exemption or "due"
    labels = expected | {"iban": expected.get("accounts", expected.get("iban"))}
    verdict = Verdict([], [f"May be {reading.suspected}."] if reading.suspected else [], [])
    if state != expected["status"] and not reading.suspected:
        verdict.wrong.append(f"state {state}")
    counted = filled.values if expected["status"] == "due" else ("payee", "amount", "currency")
    for name in (each for each in counted if each in labels):
        value, label = filled.values[name], labels[name]
        allowed = [label] if isinstance(label, str) else label or []
        if name in filled.questions:
            verdict.asks.append(filled.questions[name])
        elif not value:
            verdict.misses.extend([f"{name} {label}"] * bool(allowed and name != "number"))
        elif not any(_IS_RIGHT.get(name, str.__eq__)(value, each) for each in allowed):
            is_nothing_left = name == "amount" and state == "paid" and not float(value)
            verdict.wrong.extend([f"{name} {value}, not {label}"] * (not is_nothing_left))
    return verdict


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("file")
    parser.add_argument("--photos", action="store_true")
    parser.add_argument("--show", action="store_true", help="the misses; never on unseen cases")
    options = parser.parse_args()
    outcomes = Counter()
    for case in bill_files.load(options.file):
        data = (bill_files.photo if options.photos else bill_files.pdf)(case)
        verdict = judge(read_bill(data), case["expected"])
        outcomes[verdict.outcome] += 1
        if options.show and verdict.outcome != "right":
            print(case["id"], verdict, flush=True)
    print(dict(outcomes))


if __name__ == "__main__":
    main()
