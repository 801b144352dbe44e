from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Names:
    """What a message can refer to in one workspace."""

    accounts: tuple[str, ...] = ()
    """The first one pays unless another is named."""
    payees: tuple[str, ...] = ()
    currency: str = "USD"
    bills: tuple[str, ...] = ()
    """Those that can be paid, each as its payee and a few facts."""
    merchants: tuple[str, ...] = ()
    """The keys of those in recent transactions."""
    categories: tuple[str, ...] = ()
    """The person's own, in those transactions."""

    def is_default_account(self, name: str) -> bool:
        return name.casefold() == "".join(self.accounts[:1]).casefold()
