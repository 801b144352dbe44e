"""A validated pydantic model as the JSON that is shown and stored, and that JSON as the model.

No validator, serializer or default factory runs in either direction, since each could make what
runs differ from what was shown.
"""

import base64
import dataclasses
import json
import math
from collections import abc, deque
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from types import GenericAlias, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    PlainValidator,
    PydanticUserError,
    RootModel,
    Secret,
    SecretBytes,
    SecretStr,
    TypeAdapter,
)
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined, to_jsonable_python

from hitl_desktop.engine.approvals.fingerprint import canonical_json

M = TypeVar("M", bound=BaseModel)

_BASE64 = "base64:"
_SECRETS = (Secret, SecretStr, SecretBytes)
_READ_ONCE = (abc.Iterable, abc.Generator, abc.Callable, type)


@dataclasses.dataclass(frozen=True, slots=True)
class Stored:
    values: Any
    defaults: Sequence[str] = ()
    """The paths of the fields that nobody set, which a tool can tell from the others."""


def store(model: BaseModel) -> Stored:
    """Raises `ValueError` unless `load` would give an equal model."""
    defaults: list[str] = []

    def note(owner: BaseModel, name: str, path: str) -> None:
        if name not in owner.model_fields_set:
            defaults.append(path)

    stored = Stored(_plain(model, "", note), defaults)
    again = load(type(model), stored)
    if changed := [name for name, value in model if getattr(again, name) != value]:
        raise ValueError(f"{changed[0]} would come back from JSON as another value")
    return stored


def load(kind: type[M], stored: Stored) -> M:
    def unset(owner: BaseModel, name: str, path: str) -> None:
        if path in stored.defaults:
            owner.model_fields_set.discard(name)
            if _is_default(field := type(owner).model_fields[name], _plain(getattr(owner, name))):
                owner.__dict__[name] = field.get_default()

    model = _built(kind, stored.values)
    _plain(model, "", unset)
    return model


def require_storable(kind: type[BaseModel], *, from_model: bool) -> None:
    """Raises `TypeError` for a class that can hold what cannot be shown and stored.

    A secret may be shown only `from_model`, which wrote it and so knows it.
    """
    models, seen = [kind], {kind}
    for model in models:
        if model.__private_attributes__:
            raise TypeError(f"{model.__name__} has private attributes, which cannot be shown")
        for name, field in model.model_fields.items():
            parts, where = _parts(field.annotation), f"{model.__name__}.{name}"
            is_given = from_model and (field.is_required() or field.default is None)
            if not is_given and any(issubclass(each, _SECRETS) for each in parts):
                raise TypeError(f"{where} is a secret, which would be shown and logged")
            try:
                _adapter(model, name)
            except PydanticUserError:
                raise TypeError(f"{where} has a type that cannot be stored as JSON") from None
            if any(each in _READ_ONCE for each in parts):
                raise TypeError(f"{where} is code or an iterator, which cannot be stored as JSON")
            inner = {each for each in parts if issubclass(each, BaseModel)} - seen
            models += inner
            seen |= inner


def _plain(
    value: object, path: str = "", visit: Callable[[BaseModel, str, str], None] = lambda *_: None
) -> Any:
    def inner(step: object, each: object) -> Any:
        return _plain(each, f"{path}.{step}".removeprefix("."), visit)

    match value:
        case RootModel():
            return _plain(value.root, path, visit)
        case BaseModel():
            keys = _keys(type(value))
            for name, key in keys.items():
                visit(value, name, f"{path}.{key}".removeprefix("."))
            return {key: inner(key, getattr(value, name)) for name, key in keys.items()}
        case Secret() | SecretStr() | SecretBytes():
            return _plain(value.get_secret_value())
        case bytes():
            text = value.decode(errors="replace")
            is_text = text.encode() == value and not text.startswith(_BASE64)
            return text if is_text else _BASE64 + base64.b64encode(value).decode()
        case float() if not math.isfinite(value):
            return str(value)
        case Mapping():
            names = to_jsonable_python(dict.fromkeys(value))
            return {key: inner(key, each) for key, each in zip(names, value.values(), strict=True)}
        case set() | frozenset():  # Their order changes from one process to the next.
            return sorted(map(_plain, value), key=canonical_json)
        case list() | tuple() | deque():
            return [inner(index, each) for index, each in enumerate(value)]
        case _ if dataclasses.is_dataclass(value):
            names = [each.name for each in dataclasses.fields(value)]
            return {name: inner(name, getattr(value, name)) for name in names}
    return to_jsonable_python(value, fallback=str)


def _built(kind: type[M], values: Any) -> M:
    keys = _keys(kind)
    if issubclass(kind, RootModel):
        values = {"root": values}
    if not isinstance(values, dict) or values.keys() != set(keys.values()):
        raise ValueError(f"these are not the fields of {kind.__name__}")
    fields = {name: _field_value(kind, name, values[key]) for name, key in keys.items()}
    # As unpickling does it: `model_construct` would run `model_post_init` a second time.
    model = kind.__new__(kind)
    model.__setstate__(
        {"__dict__": fields, "__pydantic_fields_set__": set(keys), "__pydantic_private__": None}
    )
    return model


def _field_value(kind: type[BaseModel], name: str, value: Any) -> Any:
    field = kind.model_fields[name]
    try:
        return _adapter(kind, name).validate_json(json.dumps([value]))[0]
    except ValueError:
        if _is_default(field, value):
            return field.get_default()
        raise


def _is_default(field: FieldInfo, value: Any) -> bool:
    """Nothing checks a default, so it need not be of its field's type, as in `x: str = None`."""
    return field.default is not PydanticUndefined and _plain(field.default) == value


@cache
def _adapter(kind: type[BaseModel], name: str) -> TypeAdapter[Any]:
    config = ConfigDict(use_enum_values=kind.model_config.get("use_enum_values", False))
    # In a tuple, since a dataclass by itself may not be given a configuration.
    return TypeAdapter(
        _bare(GenericAlias(tuple, kind.model_fields[name].annotation)), config=config
    )


def _bare(annotation: Any) -> Any:
    """The type without the validators and constraints that it has already passed."""
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _bare(inner[0])
    if inner and origin not in (Literal, abc.Callable):
        return (Union if origin is UnionType else origin)[tuple(map(_bare, inner))]
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return Annotated[Any, PlainValidator(partial(_built, annotation))]
    return Annotated[Any, PlainValidator(_bytes)] if annotation is bytes else annotation


def _bytes(text: object) -> bytes:
    if not isinstance(text, str):
        raise ValueError("bytes are stored as text")
    return base64.b64decode(text[len(_BASE64) :]) if text.startswith(_BASE64) else text.encode()


def _parts(annotation: Any) -> list[type]:
    """Every class that a type is made of, without looking into models."""
    origin = get_origin(annotation) or annotation
    own = [origin] if isinstance(origin, type) else []
    return own + [part for each in get_args(annotation) for part in _parts(each)]


def _keys(kind: type[BaseModel]) -> dict[str, str]:
    """Each field under the name that the model knows it by."""

    def key(name: str, field: FieldInfo) -> str:
        return field.validation_alias if isinstance(field.validation_alias, str) else name

    return {name: key(name, field) for name, field in kind.model_fields.items()}
