import runpy

from hitl_desktop.bank.chat.intent import family, learned
from hitl_desktop.bank.chat.replies.text import canned
from tests.support.paths import ROOT

LEARN = runpy.run_path(str(ROOT / "packaging" / "learn.py"))


def test_the_weights_are_those_of_todays_examples():
    assert learned().digest == LEARN["digest"](), "Run `python packaging/learn.py`."


def test_every_intent_that_needs_no_tool_has_a_reply():
    labels = {label for label, *_ in LEARN["templates"]() if family(label) == "talk"} - {"remark"}
    assert len({canned(each) for each in labels}) == len(labels)
