"""What the names in a question stand for: categories, merchants, or words of a memo."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property

from sqlalchemy import select
from sqlmodel import Session

from hitl_desktop.bank.entries import EntryFilter, Named, conditions
from hitl_desktop.bank.spending.categories import all_categories, category_meant
from hitl_desktop.bank.spending.merchants import MAX_MATCHES, Merchants, display_name
from hitl_desktop.core.words import fold

_MAX_CLOSE = 3
_LEAST_LIKENESS = 0.7


class Names:
    """Looks in every period and account, so that an unknown name differs from an empty month."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._merchants = Merchants(session)
        self.unknown: list[str] = []

    @cached_property
    def categories(self) -> list[str]:
        return all_categories(self._session)

    def merchant(self, name: str, *, or_category: bool) -> Named:
        keys = self._merchants.named(name)
        if 0 < len(keys) < MAX_MATCHES:
            return Named(merchants=keys)
        if or_category and name.lower() in self.categories:
            return Named(categories=(name.lower(),))
        rows = EntryFilter(search=name, whole_words=True)
        mentioning = conditions(self._session, rows, by_account=False)
        if self._session.connection().scalar(select(1).where(*mentioning).limit(1)):
            return Named(searches=(name,))
        if name not in self.unknown:
            self.unknown.append(name)
        return Named()

    def each_of(self, names: Iterable[str]) -> Named:
        found = [
            Named(categories=(name.lower(),))
            if name.lower() in self.categories
            else self.merchant(name, or_category=False)
            for name in dict.fromkeys(names)
        ]
        return Named.joined(found)

    def close_to(self, name: str) -> list[str]:
        word, meant = fold(name), category_meant(name)
        # Comparing with every merchant would take longer than the look-up itself.
        keys = [each for each in self._merchants.keys if each[:1] == word[:1]]
        spellings = {each.partition(" ")[0]: each for each in keys} | {e: e for e in keys}
        close = get_close_matches(word, spellings, _MAX_CLOSE, _LEAST_LIKENESS)
        own = self._merchants.own([spellings[each] for each in close])
        found = [
            *([meant] if meant else get_close_matches(word, self.categories, 1, _LEAST_LIKENESS)),
            *(display_name(self._session, each) for each in own),
        ]
        return list(dict.fromkeys(found))[:_MAX_CLOSE]
