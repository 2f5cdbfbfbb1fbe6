"""Typed, read-only access to a JSON object."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, Generic, NoReturn, TypeVar

T = TypeVar("T")


class View:
    """One object of the JSON output. Its attributes are the fields that docs/reports.md describes."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    def to_dict(self) -> dict[str, Any]:
        """A copy of the JSON object."""
        copy: dict[str, Any] = json.loads(json.dumps(self._data))
        return copy

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._data == other._data

    def __hash__(self) -> int:
        return hash(json.dumps(self._data, sort_keys=True))

    def __repr__(self) -> str:
        plain = (f"{name}={value!r}" for name, value in self._data.items() if isinstance(value, (str, int)))
        return f"{type(self).__name__}({', '.join(plain)})"


class Field(Generic[T]):
    """Reads the JSON key that has the attribute's name. A value that is not null is passed through `convert`."""

    def __init__(self, convert: Callable[[Any], T] | None = None) -> None:
        self._convert = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, view: View | None, owner: type) -> T:
        value: Any = self if view is None else view._data.get(self._name)
        return value if view is None or value is None or self._convert is None else self._convert(value)

    def __set__(self, view: View, value: NoReturn) -> None:
        raise AttributeError(f"{self._name} is read-only")


def each(convert: Callable[[Any], T]) -> Callable[[list[Any]], list[T]]:
    return lambda items: [convert(item) for item in items]
