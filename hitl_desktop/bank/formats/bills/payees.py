"""Groups the names on a bill by party, and weighs each as the payee or as the customer."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from hitl_desktop.bank.formats.bills.accounts import account_places
from hitl_desktop.bank.formats.bills.evidence import Candidates, holding
from hitl_desktop.bank.formats.bills.mentions import Mention, mentions_on
from hitl_desktop.bank.formats.bills.names import is_label
from hitl_desktop.bank.formats.bills.page import UNCLEAR, Page
from hitl_desktop.bank.formats.bills.reading import Proposal, Span
from hitl_desktop.core.reference import bare_words, name_words, payee_key, run_together

_CUSTOMER = {"customer", "greeted"}
_NO_SENDER = {*_CUSTOMER, "bank", "common_words"}
_OF_A_FIRM = {"legal_form", "trade", "contact", "registration", "domain"}
_OF_A_LETTERHEAD = {"addressed", "imprint", "return_address", "legal_form", "contact"}
_OF_A_SENDER = {*_OF_A_LETTERHEAD, "holder", "seller"}
_OF_AN_ADDRESS = {"addressed", "repeated", "by_account"}
_NO_ADDRESSEE = {"contact", "registration", "above_customer", "only_other"}
_BY_PLACE = {"first", "above_customer", "only_other", "return_address", "trade"}
_MISREAD = 0.86


def payee_candidates(page: Page, *, is_scan: bool, may_be_own: bool) -> list[Proposal]:
    parties: list[list[Mention]] = []
    for each in sorted(mentions_on(page, may_be_own=may_be_own), key=lambda each: -len(each.name)):
        same = [party for party in parties if any(_is_same(page, each, e, is_scan) for e in party)]
        same[0].append(each) if same else parties.append([each])
    found, weighed = Candidates("payee"), [_evidence(page, party) for party in parties]
    is_named = any(each & _CUSTOMER for each in weighed)
    addressed = [each for each in weighed if "addressed" in each and each <= _OF_AN_ADDRESS]
    # With the customer known, one other name that has an address or a legal form is the sender.
    senders = [e for e in weighed if e & _OF_A_SENDER and not e & _NO_SENDER and e not in addressed]
    has_domain = any("domain" in each and not each & _NO_SENDER for each in weighed)
    for party, own in zip(parties, weighed, strict=True):
        is_only = senders == [own] and (is_named or (addressed and own & _OF_A_FIRM))
        is_other = has_domain and not own & {"domain", "holder"}
        is_plain = not page.size(party[0].span)  # So no logo can have been left unread.
        is_sole = not parties[1:] and (is_plain or own & {*_OF_A_FIRM, "repeated", "seller"})
        more = holding(only_other=is_only, other_domain=is_other, only_name=is_sole)
        evidence = own | set(more)
        if own <= {"large", "first", "above_customer", "one_word"}:  # So stands a heading.
            evidence -= {"above_customer"}
        if (is_plain and "first" in own) or evidence & _NO_ADDRESSEE:
            evidence -= {"addressed"}
        shown, is_placed = _shown(page, party, is_scan=is_scan), evidence <= _BY_PLACE
        doubt = "It may be a line under a logo." if is_placed and not is_plain else shown.doubt
        found.add(replace(shown, doubt=doubt), *sorted(evidence))
    return found.ranked()


def _evidence(page: Page, party: list[Mention]) -> set[str]:
    found = {code for each in party for code in each.evidence}
    spans, words = [each.span for each in party], {w for e in party for w in _own_words(page, e)}
    keys = {each for each in (*words, *(payee_key(e.name) for e in party)) if len(each) > 3}
    greetings = (page[page.rest(each)][:40].split(",")[0] for each in page.find("greeting"))
    greeted = {word for each in greetings for word in bare_words(each)}
    banks = {place.start for label in page.find("bank") for place in list(page.places(label))[:1]}
    is_bank = page.find("bank", *spans) or any(each.start in banks for each in spans)
    is_sender, rows = found & {"holder", "seller", "large"}, set(map(page.row, spans))
    has_domain = any(key in run_together(page[at]) for at in page.find("domain") for key in keys)
    flat, first = " ".join(page.folded.split()), page.folded[spans[0].start : spans[0].end]
    is_by_account = any(-1 <= page.row(e) - row <= 2 for e in account_places(page) for row in rows)
    return found.union(
        holding(common_words=not words, trade=words and page.find("trade", *spans)),
        holding(one_word=not (is_sender or any(" " in each.name for each in party))),
        holding(repeated=party[1:] or flat.count(first) > 1, by_account=is_by_account),
        holding(greeted=words & greeted and not (is_sender or has_domain), domain=has_domain),
        holding(bank=is_bank and not found & {"holder", "large", "first"}),
    )


def _shown(page: Page, party: list[Mention], *, is_scan: bool) -> Proposal:
    """Of a party's names, the one to put on a payment."""

    def rank(each: Mention) -> tuple[object, ...]:
        kinds = (code in each.evidence for code in ("holder", "legal_form"))
        is_head = " " in each.name and bool(each.evidence & {"large", "first"})
        size = len(bare_words(each.name)) * bool(each.evidence - {"signs"})
        looks = not page.proposal(each.span).doubt, not each.name.isupper(), not each.name.isascii()
        return not _is_cut(page, each, party), *kinds, not each.in_sentence, is_head, size, *looks

    best = max(party, key=rank)
    # Recognition loses accents, and seldom adds one.
    spellings = [e.name for e in party if is_scan and bare_words(e.name) == bare_words(best.name)]
    proposal = page.proposal(best.span, value=min([best.name, *spellings], key=str.isascii))
    if _is_cut(page, best, party) or not any(_own_words(page, each) for each in party):
        return replace(proposal, doubt="It may be only a part of the name.")
    keys, (first, *rest) = {run_together(each.name) for each in party}, best.name.split()
    is_misread = any(a not in b and b not in a and _is_close(a, b) for a in keys for b in keys)
    has_logo = first.isupper() and "".join(each[0] for each in rest).startswith(first)
    is_unclear = is_scan and (is_misread or has_logo or page.find("mixed_up_l", best.span))
    return replace(proposal, doubt=UNCLEAR) if is_unclear else proposal


def _is_cut(page: Page, mention: Mention, party: list[Mention]) -> bool:
    """A name may seem to end at a dot, at a dash or at the end of its line."""
    rest, below = page.rest(mention.span), page.below(mention.span) or Span(0, 0)
    own, start = bare_words(mention.name), mention.span.start
    pairs = [own[-1:] + bare_words(f"{page[rest]} {page[below]}")[:1]]
    pairs += [bare_words(page.text[max(0, start - 40) : start])[-1:] + own[:1]]
    ends_line = re.fullmatch(r"(?: [a-z&]{1,3})*", page[rest]) and not is_label(page, below)
    is_wrapped = ends_line and page.sentence(mention.span).end > rest.end
    is_whole = "legal_form" in mention.evidence or sum(e.name == mention.name for e in party) > 1
    names = [" ".join(bare_words(each.name)) for each in party]
    goes_on = any(" ".join(pair) in name for pair in pairs if pair[1:] for name in names)
    return bool(goes_on or (mention.in_sentence and is_wrapped and not is_whole))


def _is_same(page: Page, one: Mention, other: Mention, is_scan: bool) -> bool:
    """A logo, a letterhead and a footer each give more or less of one name."""
    part, whole = pair = sorted((one, other), key=lambda each: len(payee_key(each.name)))
    short, long = payee_key(part.name), payee_key(whole.name)
    own = [_own_words(page, each) for each in pair]
    longest, shared = (max(map(len, each), default=0) for each in (own[0], own[0] & own[1]))
    is_telling = part.in_sentence or "legal_form" in part.evidence or longest > 3
    # A brand and its company share a word, but so may a family or a bank of the same town.
    is_person = any(each.evidence <= {"addressed", "customer"} for each in pair)
    is_apart = is_person or page.find("bank", one.span, other.span)
    is_akin = (is_telling and short in long) or (shared > 4 and not is_apart)
    is_akin = is_akin and ("customer" in one.evidence) == ("customer" in other.evidence)
    return short == long or is_akin or (is_scan and _is_close(short, long))


def _is_close(one: str, other: str) -> bool:
    return SequenceMatcher(None, one, other).ratio() >= _MISREAD


def _own_words(page: Page, mention: Mention) -> set[str]:
    """Those that other names are unlikely to have."""
    common = page.find("trade legal_form person particle", mention.span)
    return set(name_words(mention.name)).difference(*(bare_words(page[each]) for each in common))
