"""What the app must do, said again in plain Python. It imports nothing of the app."""

from collections import Counter
from dataclasses import dataclass, field, replace

MINUTE = 60_000
DAY = 24 * 60 * MINUTE
ANY_SUBJECT = "any"


@dataclass(frozen=True)
class Pay:
    cents: int
    to: str
    source: str = "Checking"
    memo: str = ""


@dataclass(frozen=True)
class Renumber:
    payee: str
    number: str


@dataclass(frozen=True)
class Soft:
    kind: str
    """`question` or `confirmation`."""


@dataclass(frozen=True)
class Junk:
    """A call that is always refused."""

    tool: str
    arguments: str


@dataclass(frozen=True)
class Payment:
    cents: int
    source: str
    number: str
    time: int
    approved: bool


@dataclass
class Dialog:
    call: Pay | Renumber | Soft
    details: tuple
    subject: str | None
    reasons: set
    expires: int
    from_edit: bool = False
    payments_before: int = 0

    @property
    def kind(self):
        return self.call.kind if isinstance(self.call, Soft) else "approval"


@dataclass
class Task:
    said: set
    """The payments that the person's message orders."""
    person_time: int
    has_model: bool = True
    state: str = "running"
    turns: int = 0
    queue: list = field(default_factory=list)
    results: list = field(default_factory=list)
    dialog: Dialog | None = None
    refused_something: bool = False
    dialogs_left: dict = field(default_factory=dict)
    dialogs_left_next_turn: dict = field(default_factory=dict)


class Refused(Exception):
    pass


class Crash(Exception):
    """The app dies while the model writes."""


class Reference:
    def __init__(self, now, accounts, balances, payees, opening_history, next_turn):
        """`balances` is None for real accounts, where nothing is moved and nothing is short."""
        self.now = now
        self.accounts, self.balances, self.payees = accounts, balances, payees
        self.trusted = {"Alice", "Bob"}
        self.threshold = self.daily_limit = 1000_00
        self.expiry = 7 * DAY
        self.opening_history, self.next_turn = opening_history, next_turn
        self.payments, self.tasks, self.chats = [], [], {}
        self.seen = Counter()

    def waiting(self):
        return {
            chat: task.dialog
            for chat, task in self.chats.items()
            if task.dialog and self.now < task.dialog.expires
        }

    def ask(self, chat, said):
        if task := self._begin(chat, said):
            self._run(task)

    def ask_again(self, chat, call):
        if task := self._begin(chat, set()):
            task.has_model, task.queue = False, [call]
            self._attempt(task, must_ask={"stale"})
            self._run(task)

    def must_ask_anew(self, chat):
        """The very same payment was made while this one waited."""
        dialog = self.chats[chat].dialog
        if not isinstance(dialog.call, Pay):
            return False
        cents, *_, number, _ = dialog.details
        since = self.payments[dialog.payments_before :]
        return any(
            (p.cents, p.number) == (cents, number) and p.time >= self.now - DAY for p in since
        )

    def approve(self, chat, has_news):
        task, dialog = self._decide(chat)
        self._block(task, dialog, 0 if dialog.from_edit else None)
        if isinstance(dialog.call, Soft):
            self._finish(task, "ok")
        else:
            try:
                if self._resolve(dialog.call)[0] != dialog.details:
                    raise Refused("void")
                if has_news:
                    kept = dialog.reasons & {"unrequested", "after_decline", "stale"}
                    self._attempt(task, must_ask={"new_finding", *kept})
                    task.dialog.from_edit = dialog.from_edit
                else:
                    self._perform(task, dialog.call, approved=True)
            except Refused as cause:
                self.seen[f"{cause} after approval"] += 1
                self._finish(task, "rejected")
        self._run(task)

    def decline(self, chat, with_reason):
        task, dialog = self._decide(chat)
        self._block(task, dialog, 1 if with_reason else 0)
        self._finish(task, "declined")
        self._run(task)

    def answer(self, chat):
        """The model worded the question, so the answer may have taken the order back."""
        task, _ = self._decide(chat)
        task.said = set()
        self._finish(task, "ok")
        self._run(task)

    def edit(self, chat, changes):
        """Raises `Refused`, and changes nothing, if the edited call cannot be made."""
        edited = replace(self.chats[chat].dialog.call, **changes)
        self._resolve(edited)
        task, dialog = self._decide(chat)
        self._block(task, dialog, 0)
        task.queue[0] = edited
        self._attempt(task, must_ask={"after_decline"})
        task.dialog.from_edit = True
        self.seen["edit"] += 1

    def cancel(self, chat):
        self.record_expiries()
        if self.chats[chat].state in ("paused", "failed"):
            self._end(self.chats[chat], "cancelled")

    def resume(self):
        self.record_expiries()
        for task in [each for each in self.tasks if each.state == "failed"]:
            task.state = "running"
            self.seen["resume"] += 1
            self._run(task)

    def record_expiries(self, tasks=None):
        for task in tasks or self.tasks:
            if task.dialog and self.now >= task.dialog.expires:
                self._end(task, "expired")

    def _begin(self, chat, said):
        if previous := self.chats.get(chat):
            self.record_expiries([previous])
            if previous.state == "paused":
                return None
            previous.state = "over"
        self.chats[chat] = task = Task(said, self.now)
        self.tasks.append(task)
        return task

    def _run(self, task):
        while task.state == "running":
            if task.queue:
                self._attempt(task)
                continue
            task.state = "failed"  # Until the model has answered.
            calls = self.next_turn(task) if task.has_model else ()
            if calls is not None:
                task.state, task.queue = "running" if calls else "over", list(calls)
                task.turns += 1
                task.dialogs_left |= task.dialogs_left_next_turn
                task.dialogs_left_next_turn = {}

    def _attempt(self, task, must_ask=None):
        call = task.queue[0]
        try:
            details, subject = self._resolve(call)
            if not must_ask and task.dialogs_left.get(subject) == 0:
                raise Refused("nagging")
        except Refused as cause:
            self.seen[str(cause)] += 1
            return self._finish(task, "rejected")
        reasons = set()
        if not isinstance(call, Soft):
            reasons = self._gate(call) | (must_ask or self._checks(task, call))
            if not reasons:
                return self._perform(task, call, approved=False)
        self.seen.update(reasons)
        if len(reasons) == 1:
            self.seen[f"only {min(reasons)}"] += 1
        for spent in task.dialogs_left.keys() & {subject, ANY_SUBJECT}:
            task.dialogs_left[spent] = 0
        task.state = "paused"
        task.dialog = Dialog(call, details, subject, reasons, self.now + self.expiry)
        task.dialog.payments_before = len(self.payments)
        return None

    def _resolve(self, call):
        """The call's details, and what it is aimed at."""
        match call:
            case Soft(kind):
                return (), ANY_SUBJECT if kind == "confirmation" else None
            case Renumber(payee, number) if self.payees[payee] != number:
                return (payee, number, self.payees[payee]), payee
            case Pay(cents, _, source, memo):
                name, number = self._recipient(call)
                if name == source:
                    raise Refused("invalid")
                if self.balances and cents > self.balances[source]:
                    raise Refused("short of funds")
                return (cents, source, name, number, memo), number
        raise Refused("invalid")

    def _recipient(self, pay):
        known = (self.accounts | self.payees).items()
        return next((each for each in known if pay.to in each), (None, pay.to))

    def _gate(self, call):
        if isinstance(call, Renumber):
            return {"always_asks"}
        name, number = self._recipient(call)
        # A clock that was turned back can make even the opening history recent.
        made = self.opening_history + self.payments
        recent = [each for each in made if each.time >= self.now - DAY]
        unapproved = sum(each.cents for each in recent if not each.approved)
        rules = {
            "over_threshold": call.cents > self.threshold,
            "over_daily_limit": unapproved + call.cents > self.daily_limit,
            "untrusted_payee": name not in self.accounts and name not in self.trusted,
            "repeat": any((each.cents, each.number) == (call.cents, number) for each in recent),
            "real_money": self.balances is None,
        }
        return {code for code, holds in rules.items() if holds}

    def _checks(self, task, call):
        checks = {
            "unrequested": isinstance(call, Pay)
            and not any(replace(call, to=to) in task.said for to in self._recipient(call)),
            "after_decline": task.refused_something,
            "stale": self.now - task.person_time > 10 * MINUTE,
        }
        return {code for code, holds in checks.items() if holds}

    def _perform(self, task, call, approved):
        if isinstance(call, Renumber):
            self.payees[call.payee] = call.number
            self.trusted.discard(call.payee)
            return self._finish(task, "completed")
        name, number = self._recipient(call)
        self.payments.append(Payment(call.cents, call.source, number, self.now, approved))
        self.seen["approved transfer" if approved else "free transfer"] += 1
        if self.balances is None:
            return self._finish(task, "prepared")
        self.balances[call.source] -= call.cents
        if name in self.balances:
            self.balances[name] += call.cents
        return self._finish(task, "completed")

    def _decide(self, chat):
        task = self.chats[chat]
        dialog, task.dialog = task.dialog, None
        task.state, task.person_time = "running", self.now
        return task, dialog

    def _block(self, task, dialog, dialogs_left):
        if dialogs_left is not None:
            task.refused_something = True
            task.dialogs_left_next_turn |= {dialog.subject: dialogs_left, ANY_SUBJECT: dialogs_left}

    def _finish(self, task, status):
        task.queue.pop(0)
        task.results.append(status)

    def _end(self, task, ending):
        if task.dialog:
            self.seen[ending] += 1
            self._finish(task, ending)
        while task.queue:
            self._finish(task, "cancelled")
        task.state, task.dialog = "over", None
