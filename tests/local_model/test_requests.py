"""The real built-in model, with the offline assistant not going first."""

from decimal import Decimal

import pytest

from tests.benchmarks.understanding import score

pytestmark = [pytest.mark.local_model, pytest.mark.timeout(900)]

LAST_MONTH = {"category": "dining", "period": "last month"}
CASES = [
    {"say": ["is there enough in there for a new bike"], "tools": ["get_balance"]},
    {"say": ["when do I have to pay the plumber"], "tools": ["list_bills"]},
    {"say": ["gotta square up with Dave", "sixty four bucks"], "amount": "64", "to": "Dave"},
    {"say": ["Envoie quatre-vingts dollars à Alice"], "amount": "80", "to": "Alice"},
    {"say": ["Schick Bob bitte keine 100 Dollar"]},
    {"say": ["send 90 to Zoe"]},
    {"say": ["Warum war der Oktober so teuer?"], "tools": ["explain_spending"]},
    {"say": ["Was bleibt mir bis zum Zahltag?"], "tools": ["get_forecast"]},
    {"say": ["Could you book me a flight to Rome?"], "no_calls": True},
    {
        "say": ["send Bob half of what I spent on dining last month"],
        "payments": [{"amount": {"share": "0.5", "of": LAST_MONTH}, "to": "Bob"}],
    },
    {
        "say": ["what did dining cost me last month?", "and the month before?"],
        "call": {"tool": "summarize_spending", "arguments": LAST_MONTH | {"period": "2026-10"}},
    },
    {
        "say": ["is it cold in Oslo?"],
        "call": {"tool": "get_weather", "arguments": {"city": "Oslo"}},
        "own_tools": True,
    },
]


async def test_requests_are_understood():
    """Another processor rounds otherwise, which can turn a close choice into a miss."""
    scored = [await score(e, "local", alone=True, daily_limit=Decimal(1_000)) for e in CASES]
    failed = [each for each in scored if each[0] != "right"]
    assert [verdict for verdict, _ in failed] in ([], ["missed"], ["missed"] * 2), failed
