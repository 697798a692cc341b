"""Lists. One that is never written to is a tuple; any other lives in memory."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from .arrays import Array, Lazy, Tensor, allocate, load, store
from .ir import Builder
from .nests import as_tensor, copy, settle
from .numbers import (
    Kind,
    Number,
    cast,
    convert,
    for_element,
    is_number,
    kind_of,
    promote,
)
from .polynomial import Poly


@dataclass(frozen=True)
class List:
    items: tuple[Any, ...]
    site: Hashable

    def as_tensor(self, b: Builder) -> Tensor:
        return as_tensor(b, self.items)


@dataclass(frozen=True)
class StoredList:
    array: Array
    kind: Kind
    site: Hashable

    def as_tensor(self, b: Builder) -> Tensor:
        return copy(b, self.array)

    def get(self, b: Builder, at: Poly) -> Number:
        return cast(b, load(b, self.array, [at]), self.kind)


def convert_items(b: Builder, value: Any, kind: Kind) -> Any:
    """NumPy converts the numbers of a tuple or a list one by one, and checks them."""
    if isinstance(value, StoredList):
        return Lazy(
            kind,
            value.array.shape,
            lambda at: for_element(b, value.get(b, at[0]), kind),
        )
    if type(value) is not tuple and not isinstance(value, List):
        return value
    return tuple(
        for_element(b, x, kind) if is_number(x) else convert_items(b, x, kind)
        for x in (value.items if isinstance(value, List) else value)
    )


def _widen(b: Builder, site: Hashable, items: Sequence[Any]) -> Kind:
    kind: Kind | None = b.facts.lists.get(site)
    for item in items:
        if not is_number(item):
            raise b.refusal(
                "a list that changes and holds more than numbers", "use an array"
            )
        kind = promote(kind or kind_of(item), kind_of(item))
    if kind is None:
        raise b.refusal(
            "an empty list that changes", "allocate an array of the largest size"
        )
    b.facts.have_changed |= b.facts.lists.get(site) != kind
    b.facts.lists[site] = kind
    return kind


def allocate_list(b: Builder, site: Hashable, length: Poly, sample: Any) -> StoredList:
    kind = _widen(b, site, [sample])
    return StoredList(allocate(b, (length,), kind.strong, "list"), kind, site)


def make_list(b: Builder, items: Sequence[Any]) -> List | StoredList:
    site = b.site()
    if site not in b.facts.lists:
        return List(settle(b, tuple(items)), site)
    _widen(b, site, items)
    result = allocate_list(b, site, Poly(len(items)), items[0])
    for at, item in enumerate(items):
        set_item(b, result, Poly(at), item)
    return result


def set_item(b: Builder, target: List | StoredList, at: Poly, item: Any) -> None:
    if isinstance(target, List):
        _widen(b, target.site, [*target.items, item])
    elif _widen(b, target.site, [item]) == target.kind:
        number = cast(b, convert(b, item, target.kind), target.kind.strong)
        store(b, target.array, [at], number)
