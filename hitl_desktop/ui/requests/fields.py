"""A form's fields for any JSON value. One that is left alone gives back exactly what it got."""

import json
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout, QWidget

from hitl_desktop.core.call_facts import INTO, is_code, is_long
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.shapes import MAX_NAME_CHARS, Shape, type_of, words_of
from hitl_desktop.core.text import visible
from hitl_desktop.ui.kit.formats import shortened
from hitl_desktop.ui.kit.layout import STRETCH, boxed, column, combo_box, line_edit, panel, row
from hitl_desktop.ui.kit.text import Button, ElidedLabel, TextBlock, named
from hitl_desktop.ui.kit.theme import set_style

ABSENT: Any = object()

_MAX_FIELDS = 60
_MAX_DEPTH = 4
_MAX_CHOICES = 200
_HINT_CHARS = 160
_PROSE_NAMES = ("body", "comment", "content", "description", "message", "note", "notes", "text")
_NOT_GIVEN = "Not given"


class Field(QWidget):
    def __init__(self, given: Any, shape: Shape, label: str) -> None:
        super().__init__()
        self.given, self.shape, self.label = given, shape, label
        self.body = column(spacing=8)
        self.setLayout(self.body)

    def value(self) -> Any:
        """`ABSENT` to leave it out. Raises `Refusal` for what cannot be read."""
        raise NotImplementedError


class Members(Field):
    """An object's own values, and any others that its schema knows."""

    def __init__(self, given: Any, shape: Shape, label: str = "", depth: int = 0) -> None:
        super().__init__(given, shape, label)
        self.body.setSpacing(12)
        self._values: Mapping[str, Any] = {} if given is ABSENT else given
        self._fields: dict[str, Field] = {}
        others = [each for each in shape.properties if each not in self._values]
        offered = {*self._values, *others[: _MAX_FIELDS - len(self._values)]}
        for name in dict.fromkeys((*shape.properties, *self._values)):
            if name in offered:
                inner, own = shape.child(name), shape.label(name)
                path = f"{label}{INTO}{own}" if label else own
                field = _field(self._values.get(name, ABSENT), inner, path, name, depth)
                self._fields[name] = field
                self.body.addLayout(_labelled(own, inner.description, field))

    def value(self) -> Any:
        typed = {name: field.value() for name, field in self._fields.items()}
        kept = {k: v for k, v in {**self._values, **typed}.items() if v is not ABSENT}
        return kept if kept or self.given is not ABSENT else ABSENT


class _Items(Field):
    def __init__(self, given: Any, shape: Shape, label: str, depth: int) -> None:
        super().__init__(given, shape, label)
        self._depth = depth
        self._items: dict[QWidget, Field] = {}
        self._list: QVBoxLayout = column(spacing=6)
        self.body.addLayout(self._list)
        for each in [] if given is ABSENT else given:
            self._add(each)
        add = Button("Add", lambda: self._add(ABSENT), "link", icon="plus")
        self.body.addLayout(row(named(add, f"Add to {label}"), STRETCH))
        self.body.setSpacing(2)

    def value(self) -> Any:
        kept = [v for each in self._items.values() if (v := each.value()) is not ABSENT]
        return kept if kept or self.given is not ABSENT else ABSENT

    def _add(self, given: Any) -> None:
        position = len(self._items)
        label = f"{self.label}{INTO}{position + 1}"
        field = _field(given, self.shape.item(position), label, "", self._depth)
        remove = Button("Remove", lambda: self._remove(line), "quiet")
        layout = row(_framed(field), named(remove, f"Remove {label}"), grows=0)
        layout.setAlignment(remove, Qt.AlignmentFlag.AlignTop)
        line: QWidget = boxed(layout)
        self._items[line] = field
        self._list.addWidget(line)

    def _remove(self, line: QWidget) -> None:
        del self._items[line]
        line.hide()
        line.deleteLater()


class _Choice(Field):
    def __init__(self, given: Any, shape: Shape, label: str, choices: list[Any]) -> None:
        super().__init__(given, shape, label)
        self._choices = [given, *choices] if given not in choices else choices
        self._box = combo_box(label)
        self._box.addItems([_choice_text(each) for each in self._choices])
        self._box.setCurrentIndex(first := self._choices.index(given))
        self._choices[first] = given  # To Python, 1 is in [True].
        self.body.addWidget(self._box)

    def value(self) -> Any:
        return self._choices[self._box.currentIndex()]


class _Typed(Field):
    """Text as it is. Anything else as JSON, which for a number is just the number."""

    def __init__(self, given: Any, shape: Shape, label: str, name: str, kind: str) -> None:
        super().__init__(given, shape, label)
        self._kind = kind
        if given is ABSENT or given is None:
            text = ""
        else:
            text = given if kind == "string" else json.dumps(given, ensure_ascii=False, indent=2)
        is_prose = kind == "string" and any(each in _PROSE_NAMES for each in words_of(name)[-1:])
        hint = "" if given is not ABSENT and given is not None else _NOT_GIVEN
        if is_prose or is_long(text) or is_code(name) or kind in ("array", "object"):
            box = named(QPlainTextEdit(text, tabChangesFocus=True, placeholderText=hint), label)
            set_style(box, role="mono")
            lines = min(max(text.count("\n") + 2 + len(text) // 80, 3), 12)
            box.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 20)
            self._text: Callable[[], str] = lambda: (
                box.document().toRawText().replace("\u2029", "\n")
            )
            self.body.addWidget(box)
        else:
            edit = line_edit(label, text, placeholder=hint)
            edit.setCursorPosition(0)
            self._text = edit.text
            self.body.addWidget(edit)
        self._at_first = self._text()
        self._has_crlf = 0 < text.count("\r\n") == text.count("\n")

    def value(self) -> Any:
        if (text := self._text()) == self._at_first:
            return self.given
        if self._kind == "string":
            return text.replace("\n", "\r\n") if self._has_crlf else text
        try:
            if not text.strip():
                return ABSENT
            return json.loads(text, parse_float=self._exact, parse_constant=self._exact)
        except (ValueError, ArithmeticError, RecursionError):
            is_number = self._kind in ("integer", "number")
            needed = "a number, such as 12 or 1250.5" if is_number else "valid JSON"
            raise Refusal("invalid_arguments", f"{self.label} must be {needed}.") from None

    def _exact(self, digits: str) -> float:
        number = float(digits)
        if not math.isfinite(number) or Decimal(repr(number)) != Decimal(digits):
            cause = f"{self.label} has a number that cannot be passed on exactly."
            raise Refusal("invalid_arguments", cause)
        return number


def form(arguments: dict[str, Any], shape: Shape) -> Field:
    """Arguments that are too many for a field each are edited as JSON."""
    if len(arguments) > _MAX_FIELDS or any(len(each) > MAX_NAME_CHARS for each in arguments):
        return _Typed(arguments, shape, "Arguments", "", "object")
    return Members(arguments, shape)


def _field(given: Any, shape: Shape, label: str, name: str, depth: int) -> Field:
    is_blank = given is ABSENT or given is None
    kind = _likeliest_type(shape) if is_blank else type_of(given)
    if 0 < len(shape.choices) <= _MAX_CHOICES and kind not in ("array", "object"):
        return _Choice(given, shape, label, shape.choices)
    if kind == "boolean":
        return _Choice(given, shape, label, [True, False])
    # A blank object gets fields only as a list's new item, or a schema could make endless ones.
    has_room = depth < _MAX_DEPTH and given is not None and _size(given) <= _MAX_FIELDS // 2
    if has_room and kind == "array":
        return _Items(given, shape, label, depth + 1)
    if has_room and kind == "object" and shape.properties and not (is_blank and name):
        return Members(given, shape, label, depth + 1)
    return _Typed(given, shape, label, name, kind)


def _likeliest_type(shape: Shape) -> str:
    kinds = ("string", "number", "integer", "boolean", "array", "object")
    return next((each for each in kinds if each in shape.types), "string")


def _size(value: Any) -> int:
    parts = list(value.values()) if isinstance(value, dict) else value
    return 1 + sum(map(_size, parts[:_MAX_FIELDS])) if isinstance(parts, list) else 1


def _choice_text(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if value is ABSENT or value is None:
        return _NOT_GIVEN if value is ABSENT else "Nothing"
    return visible(shortened(value if isinstance(value, str) else json.dumps(value), _HINT_CHARS))


def _labelled(name: str, about: str, field: Field) -> QVBoxLayout:
    lines = column(ElidedLabel(name, "strong"), spacing=3)
    if about.strip():
        lines.addWidget(TextBlock(shortened(about.strip(), _HINT_CHARS), "small", "muted"))
    lines.addWidget(_framed(field))
    return lines


def _framed(field: Field) -> QWidget:
    return panel("card", column(field, margin=10)) if isinstance(field, Members) else field
