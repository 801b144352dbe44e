"""Holds the options of a look-up to the message. The model sets many that nobody asked for."""

import re

from hitl_desktop.bank.chat.language.wording import pattern, tidy
from hitl_desktop.bank.chat.local.grounding import Words
from hitl_desktop.bank.chat.rules import spending
from hitl_desktop.bank.chat.rules.topics import category_in, category_named, read_topic
from hitl_desktop.bank.chat.script import Result, Step
from hitl_desktop.bank.spending.categories import fold

_SUBSCRIPTIONS = pattern(r"subscr|\babos?\b|abonne|suscrip")
RECURS = pattern(
    rf"{_SUBSCRIPTIONS.pattern}|rec?curr|récurr|regul|régul|regelm|wiederk|laufend|fix|fij|member"
    r"|repeat|auto|standing|direct deb|monthly|monatl|mensu|(?:every|each|a|per) (?:\w+ )?month"
    r"|ongoing|again and|over and over|signed up|keeps? (?:\w+ )?(?:charg|bill|tak|pay|com|hitt)"
    r"|prélèv"
)
COMPARES = pattern(
    r"\b(?:compar|vs|versus|than|against|more|less|up|down|differ|chang|or\b|vergl|gegen|mehr"
    r"|weniger|plus|moins|rapport|m[aá]s|menos|frente)"
)
_OWN_MONEY = pattern(r"transf|sav|mov|umbuch|überw|vire|trasp")
_LARGEST = pattern(
    r"(?:(\d+) )?(?:teuerst|größt|groesst|höchst|(?:\w+ )?(?:les )?plus (?:gros|ch[eè]r|grand|élev)"
    r"|(?:\w+ )?m[aá]s (?:car[oa]|grande|alt[oa])|mayores)"
)
_FOREIGN_CATEGORIES = {
    name: pattern(rf"\b(?:{words})")
    for name, words in {
        "groceries": r"lebensmittel|supermar[ck](?!et)|courses\b|alimentaci|comestibles",
        "dining": r"essen ?(?:zu )?gehen|auswärts|restos?\b|restaurantes?\b|(?:comer|cenar) fuera",
        "transport": r"tanken|benzin|sprit\b|essence\b|carburant|gasolina|transportes?\b",
        "housing": r"miete\b|loyer\b|alquiler",
        "utilities": r"nebenkosten|suministros",
        "shopping": r"kleidung|klamotten|vêtements|ropa\b",
        "health": r"gesundheit|apotheke|santé|pharmacie|salud\b|farmacia",
        "entertainment": r"unterhaltung|freizeit|loisirs|divertissement|ocio\b|entretenimiento",
        "travel": r"reisen?\b|urlaub|voyages?\b|vacances|viajes?\b",
        "insurance": r"versicherung|assurances?\b|seguros\b",
    }.items()
}
_WHY = pattern(r"\b(?:why|how come|warum|wieso|weshalb|pourquoi|por qu[eé])\b")
_MIN_NAME_LETTERS = 5
_MAX_FOLLOW_UP_WORDS = 7


def held_to_the_message(tool: str, arguments: Result, words: Words) -> tuple[str, Result]:
    kept, text = dict(arguments), " ".join(words.said)
    chat = " ".join([*(run.message for run in words.earlier), text])
    if not RECURS.search(chat):
        kept.pop("recurring", None)
    elif kept.get("period") and _SUBSCRIPTIONS.search(text) and _names_a_period(text, kept):
        kept = {"period": kept["period"], "category": "subscriptions"}
    if not (COMPARES.search(chat) or len(read_topic(tidy(chat)).periods) > 1):
        kept.pop("compare_with", None)
    if kept.get("category") == "transfer" and not _OWN_MONEY.search(chat):
        del kept["category"]
    if not words.holds_value(kept.get("merchant") or "\0") and (named := _merchant_in(text, words)):
        kept |= {"merchant": named, "category": None}
    is_picked = kept.get("merchant") or kept.get("recurring") or kept.get("direction") == "in"
    if not is_picked and len(said := _categories(text)) == 1:
        kept["category"] = said[0]
    if own := next(filter(words.says, words.names.categories), None):  # The model knows none.
        kept |= {"category": own, "merchant": None}
    if (largest := _LARGEST.search(text)) and not re.search(r"(?i)[kc]at[eé]gor", text):
        filters = {k: kept[k] for k in ("period", "category", "merchant", "account") if k in kept}
        if not (_categories(text) or category_in(text)):
            filters.pop("category", None)
        limit = {"limit": int(largest[1])} if largest[1] else {}
        return "list_transactions", filters | {"direction": "out", "order": "largest"} | limit
    if tool == "summarize_spending" and kept.keys() <= {"period"} and _WHY.search(text):
        return "explain_spending", kept  # A bare total does not say why.
    return tool, kept


def followed_up(before: Step, arguments: Result, words: Words) -> Result | None:
    """A short message changes only what it names. The model forgets the rest of the question."""
    text = tidy(words.said[0])
    asks_anew = any(each.search(COMPARES.sub("", text)) for each in spending.QUESTIONS)
    if asks_anew or len(text.split()) > _MAX_FOLLOW_UP_WORDS:
        return None
    kept = {name: each for name, each in before.arguments.items() if name != "compare_with"}
    periods, merchant = read_topic(text).periods, arguments.get("merchant") or ""
    if len(periods) == 1 and COMPARES.search(text) and before.tool == "summarize_spending":
        return kept | {"compare_with": periods[0]}
    if arguments.get("compare_with") or arguments.get("group_by"):
        return None
    if words.says(merchant) and not category_named(merchant):
        kept |= {"merchant": merchant, "category": None}
    elif category := category_in(text):
        kept |= {"merchant": None, "category": category}
    elif arguments.get("period") in (None, kept.get("period")):
        return None
    else:
        return kept | {"period": arguments["period"]}
    return kept | ({"period": periods[0]} if periods else {})


def _categories(text: str) -> list[str]:
    """Those that the message calls by their own name, or by a usual foreign one."""
    own = [name for name in _FOREIGN_CATEGORIES if name == category_in(text) and name in text]
    return own or [name for name, words in _FOREIGN_CATEGORIES.items() if words.search(text)]


def _names_a_period(text: str, arguments: Result) -> bool:
    """The reader knows only English ones, but the model does not make up a month's name."""
    return bool(read_topic(tidy(text)).periods) or str(arguments["period"]).istitle()


def _merchant_in(text: str, words: Words) -> str | None:
    """The one merchant of the person's own history that is named, whole or by a proper name."""
    people = {fold(each) for each in (*words.names.accounts, *words.names.payees)}
    proper = {fold(each) for each in re.findall(r"(?<=[\w,] )[A-Z]\w+", text)}
    spaced = f" {' '.join(re.findall(r'[^ ?!.,]+', fold(text)))} "
    named = {
        key if f" {key} " in spaced else first
        for key in words.names.merchants
        if key not in people and len(first := key.partition(" ")[0]) >= _MIN_NAME_LETTERS
        if not category_named(first) and (first in proper or (" " in key and f" {key} " in spaced))
    }
    return named.pop() if len(named) == 1 else None
