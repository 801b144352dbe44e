"""Collects the candidates for the due date."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from hitl_desktop.bank.formats.bills.days import Calendar, Day
from hitl_desktop.bank.formats.bills.evidence import Candidates, holding
from hitl_desktop.bank.formats.bills.figures import amounts_in
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Proposal, Span

_ABOUT_PAYING = "paying request collect amount_due gross_total total iban"
_MAX_TERM_DAYS = 62
_USUAL_TERMS = (7, 8, 10, 14, 15, 20, 21, 28, 30, 45, 60)


def due_candidates(page: Page, calendar: Calendar) -> list[Proposal]:
    found, is_due_at_once = Candidates("due"), page.find("at_once")
    for code, label, days in _stated(page, calendar):
        is_moot = code == "mentioned" and is_due_at_once
        if not (is_moot or page.find("discount", page.clause(label))):
            for day in days:
                found.add(page.proposal(day.span, label, value=str(day.date)), code, day.order)
    stated = found.having("label sentence")
    for code, proposal in _terms(page, calendar) if page.is_reminder or not stated else ():
        if code == "term" or not (stated or is_due_at_once):
            found.add(proposal, code)
    named = found.having("label sentence term rough_term")
    last = max(named, default="") * page.is_reminder
    today = str(min(calendar.issued)) if calendar.is_dated else last
    for day in calendar.days:
        is_soon = any(0 < (day.date - each).days <= _MAX_TERM_DAYS for each in calendar.issued)
        is_open = not is_due_at_once and all(each < today for each in named)
        if is_open and is_soon and not _is_of_something_else(page, calendar, day):
            found.add(page.proposal(day.span, value=str(day.date)), "mentioned", day.order)
        if str(day.date) in found.having("mentioned rough_term"):
            found.note(str(day.date), *_signs_of_a_deadline(page, calendar, day))
    # A reminder also names the day that was missed.
    every = named | found.having("mentioned")
    for each in (e for e in every if e < today and not any(day.order for day in calendar.days)):
        found.note(each, *holding(missed=max(every) >= today, passed=not page.is_reminder))
    return found.ranked()


def _stated(page: Page, calendar: Calendar) -> Iterator[tuple[str, Span, list[Day]]]:
    for label in page.find("due_date"):
        lead, sentence, beside = page.before(label), page.sentence(label), calendar.after(label)
        # In a sentence, the date may come first or much later. A vaccination may be due too.
        named = [] if page.find("at_once term", sentence) else calendar.within(sentence)
        is_only = len({each.span for each in named}) == 1
        is_other = page[lead] and not _is_about_paying(page, sentence, "invoice")
        is_label = beside and page.count(lead) <= 2 and not (is_other or page.find("later", lead))
        is_doubtful = is_other or page.find("hedge earlier later", page.lead(label))
        if is_label or not page.find("later", lead):
            code = "label" if is_label else "mentioned" if is_doubtful else "sentence"
            yield code, label, beside or named * is_only
    for label in page.find("amount_due"):
        if page.count(rest := page.rest(label)) <= 5 and not page.find("partial", rest):
            yield "label", label, calendar.within(rest)
    for label in page.find("until collect"):
        sentence, is_until = page.sentence(label), label in page.find("until")
        days = calendar.after(label, 1) if is_until else calendar.within(sentence)
        is_period = is_until and calendar.within(Span(label.start - 14, label.start))
        # A box may hold only "by", beside "Please pay".
        words = page.rows(label, above=1) if page.is_alone(label) else sentence
        is_past = is_period or page.find("later", page.lead(label))
        if days and _is_about_paying(page, words) and not is_past:
            code = "mentioned" if page.find("hedge other_date", page.lead(label)) else "sentence"
            yield code, label, calendar.within(days[-1].span)


def _terms(page: Page, calendar: Calendar) -> Iterator[tuple[str, Proposal]]:
    values = {place.start for each in page.find("paying due_date") for place in page.places(each)}
    for term in page.find("term days"):
        sentence, days = page.sentence(term), int(re.findall(r"\d+", page[term])[-1][-3:])
        signs = term in page.find("term"), page.find(f"{_ABOUT_PAYING} due_date", sentence)
        is_led = term.start in values or page.find("paying", Span(term.start - 18, term.start))
        is_said = all(signs) or is_led
        is_hinted = any(signs) and not page.find("enquiry", sentence)
        if (is_said or is_hinted) and not page.find("discount", page.clause(term)):
            is_rough = page.find("month_end", sentence) or page.find("hedge", page.lead(term))
            code = "term" if is_said and calendar.is_dated and not is_rough else "rough_term"
            for start in calendar.issued:
                found = page.proposal(term, value=str(start + timedelta(days)))
                yield code, replace(found, passage=f"{found.passage} (counted from {start})")


def _signs_of_a_deadline(page: Page, calendar: Calendar, day: Day) -> list[str]:
    heads = map(page.cell, page.find("paying due_date until"))
    words = [page.sentence(day.span), *(each for each in heads if day in calendar.after(each, 0))]
    return holding(
        deadline=page.find("due_date until", *words),
        about_paying=page.find(_ABOUT_PAYING, *words),
        usual_term=any((day.date - each).days in _USUAL_TERMS for each in calendar.issued),
    )


def _is_about_paying(page: Page, words: Span, more: str = "") -> bool:
    return bool(page.find(f"{_ABOUT_PAYING} {more}", words) or amounts_in(page, words))


def _is_of_something_else(page: Page, calendar: Calendar, day: Day) -> bool:
    lead, sentence = page.rows(day.span).until(day.span), page.sentence(day.span)
    if page.find("request amount_due", sentence) and not page.find("discount later", sentence):
        return False
    is_period = len({each.span for each in calendar.within(sentence)}) > 1
    return is_period or bool(page.find("other_date discount later", lead, sentence))
