"""Collects the candidates for the payment's reference."""

import re
from collections.abc import Iterator
from dataclasses import replace

from hitl_desktop.bank.formats.bills.accounts import checked
from hitl_desktop.bank.formats.bills.evidence import Candidates, holding
from hitl_desktop.bank.formats.bills.figures import amounts_in
from hitl_desktop.bank.formats.bills.identifiers import Identifiers
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Proposal, Span, distinct, winner
from hitl_desktop.core.iban import compact
from hitl_desktop.core.reference import checked_reference, is_creditor_reference, run_together

_RF_GROUPS = r"RF\d\d(?:(?: [A-Z0-9]{4})*(?: [A-Z0-9]{1,3})?|[A-Z0-9]+)(?![A-Za-z0-9])"
_END_IN_SENTENCE = r"[.,;](?: |$)| \(|\)| [·•|-] |(?<=[\dA-Z]) [a-zà-ÿ]| IBAN"
_ABOUT_PAYING = "paying request reference transfer iban bank_code"
_NUMBER_NAMES = "invoice_number customer_number account plain_reference no code"
_LABELS = "iban bank document total due_date reference transfer"
_EXPLAINING = "registration tax bank bic contact mandate legal_form postcode"
_ASKED_FOR = "check_digits label by_account quoted"
_PROSE_WORDS = 4


class References:
    def __init__(self, page: Page, ids: Identifiers, numbers: list[Proposal]) -> None:
        self._page, self._ids = page, ids
        self._named = {"invoice_number": [won] if (won := winner(numbers)) else numbers}
        self._named |= {e: ids.labelled(e) for e in ("plain_reference", "customer_number account")}

    def candidates(self) -> list[Proposal]:
        page, found = self._page, Candidates("reference", run_together)
        for each in _with_check_digits(page):
            found.add(replace(checked(checked_reference, each), doubt=""), "check_digits")
        for label in page.find("reference plain_reference your_reference"):
            is_low = page.row(label) > len(page.lines) / 2
            is_near = is_low and page.find("transfer bank_code", page.rows(label, above=3))
            place = holding(by_account=is_near or page.is_near(label, self._ids.accounts))
            for each in self._written(label):
                found.add(each, "identifier", *place, "label" * (label in page.find("reference")))
        asked = list(self._instructions())
        for code in ("quoted", "named"):
            is_open = code == "quoted" or not found.having(_ASKED_FOR)
            for each in (e for kind, _, values in asked for e in values if kind == code):
                found.add(each, code * is_open)
        if not found.having(f"named {_ASKED_FOR}"):
            for said in [page.proposal(at) for _, at, values in asked if not values][:1]:
                found.add(replace(said, fault=f"The bill asks: “{said.value}”"), "unclear")
            for at in self._unplaced():
                found.add(page.proposal(at), "unclear")
            # A statement of several invoices goes by its sender's reference.
            for each in min(filter(None, self._named.values()), key=len, default=[]):
                found.add(each, "stand_in")
        for each in (one for some in self._named.values() for one in some[:2]):
            found.add(each, "identifier")
        return found.ranked()

    def _instructions(self) -> Iterator[tuple[str, Span, list[Proposal]]]:
        """Whatever its verb, a sentence shows as one by naming a number that it does not give."""
        page, ids = self._page, self._ids
        for at in sorted(set(map(page.sentence, page.find(f"quote quotation {_NUMBER_NAMES}")))):
            verbs, quoted = page.find("quote", at), page.find("quotation", at)
            is_prose, names = page.count(at) >= _PROSE_WORDS, page.find(_NUMBER_NAMES, at)
            # "Please quote it when you call" is about a call.
            if not (page.find(_ABOUT_PAYING, at) or (verbs and not page.find("enquiry", at))):
                continue
            if quoted and page.find("quote iban bank_code transfer", at):
                yield "quoted", at, [page.proposal(quoted[0].widened(-1))]
            elif verbs:
                capitals = page.find("capitals", clause := page.clause(verbs[0]))
                loose = ids.within(clause) or [e for e in capitals if not page.find(_LABELS, e)]
                given = [each for verb in verbs for each in self._written(verb)][:1]
                given = given or self._meant(at) or list(map(page.proposal, loose))
                if given or (is_prose and not any(map(self._written, names))):
                    yield "quoted", at, given
            elif is_prose:
                is_given = ids.within(at) or any(map(ids.value_of, names))
                is_lost = page.find("invoice_number customer_number", at) and not is_given
                if (meant := self._meant(at)) or is_lost:
                    yield "named", at, meant

    def _unplaced(self) -> Iterator[Span]:
        """A number that may be asked for in words that are not known."""
        page, ids = self._page, self._ids
        for label in filter(page.is_alone, page.find("reference")):
            yield from ids.within(page.rows(label, below=1))
        own = [re.escape(each.value) for each in self._named["customer_number account"][:2]]
        again = [at for each in own for at in page.matches(each)[1:10]]
        for words in sorted(set(map(page.sentence, again + page.find(_ABOUT_PAYING)))):
            if page[words.tip.widened(1)].endswith(".") and not page.find("enquiry", words):
                long = (at for at in ids.within(words) if at in again or len(page[at]) > 6)
                yield from (at for at in long if at in again or self._is_unexplained(at))
        cells = (cell for at in ids.accounts[:10] for cell in page.cells(page.rows(at, 1, 2)))
        codes = (at for cell in cells for at in ids.within(cell))
        codes = (each for each in codes if re.search(r"[A-Z].*\d{3}", page[each]))
        yield from filter(self._is_unexplained, codes)

    def _is_unexplained(self, at: Span) -> bool:
        lead = Span(max(self._page.rows(at).start, at.start - 30), at.start + 5)
        return not self._page.find(_EXPLAINING, lead)

    def _written(self, label: Span) -> list[Proposal]:
        """What follows a label. It may only name another number of the bill."""
        page, ids, has_lead = self._page, self._ids, bool(self._page[self._page.before(label)])
        for cell in (each for place in page.places(label) for each in page.cells(place)[:1]):
            lead, is_verb = page[label.tip.until(cell)], label in page.find("quote")
            is_below, is_apart = "\n" in lead, "\n" in lead or "   " in lead
            is_beyond = has_lead and (
                is_verb if is_apart else cell.start > page.sentence(label).end
            )
            if is_beyond or page.find("iban bank_code", cell.head):
                continue
            if quoted := page.find("quotation", cell.head):
                return [page.proposal(quoted[0].widened(-1), label)]
            in_sentence = not is_apart and (":" not in lead or has_lead)
            at = cell.until([*page.matches(_END_IN_SENTENCE, cell) * in_sentence, cell.tip][0])
            text, numbers = page[at], ids.within(at) or [*filter(None, [ids.at(at)])]
            if not numbers and (meant := self._meant(at)):
                return meant
            # A plain word such as "Concepto" also heads the column of the items.
            is_column = is_below and (label not in page.find("reference") or text != text.upper())
            is_price = any(each.sign for each in amounts_in(page, at))
            is_item = is_price or (is_column and amounts_in(page, page.after(at)))
            is_prose = text.endswith(":") or (text[:1].islower() and page.count(at) > _PROSE_WORDS)
            is_words = ":" in lead or (text.isupper() and not page.find(_LABELS, at))
            has_digit = numbers or (re.search(r"\d", text) and not in_sentence)
            if text and (has_digit or (is_words and not is_below)) and not (is_item or is_prose):
                # As in "the number 17", or "your surname".
                at = numbers[0].until(at.tip) if numbers and text[0].islower() else at
                found = page.proposal(at, label, value=page[at].rstrip(".*"))
                is_vague = not numbers and (text[0].islower() or page.find("document", at))
                doubt = "It may only describe the reference." if is_vague else found.doubt
                return [checked(checked_reference, replace(found, doubt=doubt))]
        return []

    def _meant(self, words: Span) -> list[Proposal]:
        """The numbers that these words name and do not give, as one reference."""
        page, ids, meant = self._page, self._ids, []
        outer = page.find(f"{_NUMBER_NAMES} reference", words)
        for name in page.find(_NUMBER_NAMES, words):
            value = ids.at(page.after(name)) if page[page.before(name)] else ids.value_of(name)
            is_given = value or any(0 <= each.start - name.end < 6 for each in ids.accounts)
            # "Our account" is a bank's.
            is_plain = page.find("no code", name.widened(2)) or page.find("quote", words)
            is_vague = name in page.find("account") and not is_plain
            if not (is_given or is_vague or any(name in each and name != each for each in outer)):
                known = [each for kinds, each in self._named.items() if name in page.find(kinds)]
                # "Your family ID" is what stands by a label that begins with "Family".
                said = page[name].split()[:1] if known else page[words.until(name.tip)].split()[-2:]
                alike = [each for word in said for each in ids.named_like(word)]
                meant += (known[0] if known and len(known[0]) == 1 else alike)[:1]
        joined, passage = " ".join(each.value for each in distinct(meant)), page.passage(words)
        unclear = sorted(meant, key=lambda each: not each.doubt)
        return [replace(each, value=joined, passage=passage) for each in unclear[:1]]


def _with_check_digits(page: Page) -> Iterator[Proposal]:
    yield from (page.proposal(at, value=compact(page[at])) for at in page.find("belgian_reference"))
    for at in page.find("creditor_reference"):
        # Words may follow on the line, so the longest run with right check digits is taken.
        runs = (at.until(each.tip) for each in reversed(page.matches(r"\S+", at)))
        valid = [each for each in runs if is_creditor_reference(page[each])]
        printed = [each for each in page.matches(_RF_GROUPS, at) if len(page[each]) > 4]
        yield from map(page.proposal, (valid or printed)[:1])
