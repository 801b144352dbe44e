"""Which of a workspace's merchants an everyday word, such as "coffee", stands for."""

from hitl_desktop.bank.chat.known import Index, Party
from hitl_desktop.bank.chat.spans import Span
from hitl_desktop.bank.chat.topics import Topic, with_plurals

_MAX_RIVALS = 3
_ALIKE = 3
"""Rivals are within this factor in how often they are paid, and how much."""


def merchants_of(topic: Topic, span: Span, history: Index) -> tuple[Party, ...]:
    """A sign such as "shell" means little outside its category, and the word itself more."""
    sold, category = history.trades, topic.category
    signed = [each for each in sold if topic.kind and (category, topic.kind) in sold[each]]
    named = [each for each in sold if has(each.words, span.key)]
    inside = [each for each in dict.fromkeys(named + signed) if category in each.categories]
    near = [
        each
        for each in signed
        if category == "other" or not each.categories.isdisjoint((*topic.near, "other"))
        if not any(its in each.categories and its != category and kind for its, kind in sold[each])
    ]
    if inside or len(span.topics) > 1:
        return tuple(dict.fromkeys(inside + [e for e in near if "other" not in e.categories]))
    hinted = (e for e in sold if category in e.categories and {*topic.hints} & {*e.words.split()})
    return tuple([*hinted] or named or near)


def rivals_of(topic: Topic, merchants: tuple[Party, ...], history: Index) -> tuple[Party, ...]:
    """Those of the category that may be meant too, as their names say nothing."""
    if not topic.kind or topic.category in ("income", "transfer", "fees", "other"):
        return ()
    unsaid = [
        e for e, sold in history.trades.items() if e.categories == {topic.category} and not sold
    ]
    rarer = 1 if topic.is_general else _ALIKE
    alike = (e for e in unsaid if not merchants or _is_alike(e, merchants, rarer))
    return tuple(alike)[:_MAX_RIVALS]


def _is_alike(rival: Party, merchants: tuple[Party, ...], rarer: int) -> bool:
    rows, net = sum(each.rows for each in merchants), sum(each.net for each in merchants)
    mine, theirs = abs(rival.net) * rows, abs(net) * rival.rows
    return rival.rows * rarer > rows and max(mine, theirs) <= _ALIKE * min(mine, theirs)


def has(words: str, phrase: str) -> bool:
    if not phrase or phrase[:-1] not in words:
        return False
    return any(f" {each} " in words for each in (phrase, *with_plurals(phrase.removesuffix("s"))))
