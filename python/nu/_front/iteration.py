"""What a `for` loop can run over."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from .arrays import SIZE_BITS, Array, Axis, Filtered, Lazy, element, stand_ins_of
from .checks import Truth, assume, check, equal, opposite
from .control import Action, Flow, Iteration
from .indexing import get_item
from .ir import AlwaysRaisesError, Builder
from .lists import List, StoredList, allocate_list, set_item
from .nests import settle
from .numbers import from_poly, is_number, to_poly
from .polynomial import Poly, bounded, extremum

Guard = Callable[[Truth, Action], None]
Consumer = Callable[[Any], None]


@dataclass(frozen=True)
class Range:
    first: Poly
    end: Poly
    step: Poly
    sign: int


@dataclass(frozen=True)
class Nest:
    """A call of `nu.do`."""

    ranges: tuple[Range, ...]
    directives: str
    # Whether even a single index comes in a tuple.
    gives_tuples: bool = False


def make_range(b: Builder, *arguments: Any) -> Range:
    if not 1 <= len(arguments) <= 3:
        raise AlwaysRaisesError(TypeError, "range takes one to three arguments")
    bounds = [to_poly(b, argument) for argument in arguments]
    first, end, step = [*([Poly()] if len(bounds) == 1 else []), *bounds, Poly(1)][:3]
    if step.sign and assume(b, step * step.sign - 1):
        return Range(first, end, step, step.sign)
    message = "range() arg 3 must not be zero"
    check(b, opposite(b, equal(b, step, Poly())), ValueError, message)
    return Range(first, end, step, 0)


def counting(count: Poly, item: Callable[[Poly], Any]) -> Iteration:
    return Iteration(Poly(), count, Poly(1), lambda at, _, use: use(item(at)))


def fixed_items(value: Any) -> tuple[Any, ...] | None:
    """The items of a tuple or of a list that never changes."""
    if isinstance(value, List):
        return value.items
    return value if type(value) is tuple else None


def iterate(b: Builder, value: Any) -> Iteration:
    if isinstance(value, Iteration):
        return value
    if isinstance(value, Range):
        bounds = value.first, value.end, value.step
        return Iteration(*bounds, lambda at, _, use: use(from_poly(at)), value.sign)
    if isinstance(value, StoredList):
        return counting(value.array.shape[0], lambda at: value.get(b, at))
    if (items := fixed_items(value)) is not None:
        return counting(Poly(len(items)), lambda at: get_item(b, items, from_poly(at)))
    if is_number(value) or (isinstance(value, Array) and not value.axes):
        raise AlwaysRaisesError(TypeError, "a number is not iterable")
    if not isinstance(value, Array | Lazy | Filtered):
        raise b.refusal(
            "a loop over this object", "loop over a range, an array or a tuple"
        )
    array = settle(b, value)
    b.held |= stand_ins_of([array])
    if len(array.axes) == 1:
        return counting(array.shape[0], lambda at: element(b, array, [at]))

    def row(at: Poly) -> Array:
        origin = array.subscripts([at, *[Poly()] * (len(array.axes) - 1)])
        return Array(array.buffer, origin, array.axes[1:])

    return counting(array.shape[0], row)


def by_position(b: Builder, value: Any) -> tuple[Poly, Callable[[Poly], Any]]:
    """How many items there are, and how to get one."""
    items = iterate(b, value)
    if items.is_filtered:
        raise b.refusal(
            "positions in a filtered sequence", "test the condition in the loop"
        )

    def item(position: Poly) -> Any:
        found: list[Any] = []
        items.visit(items.first + position * items.step, lambda *_: None, found.append)
        return found[0]

    is_plain = (
        items.first == 0
        and items.step == 1
        and not isinstance(value, Range | Iteration)
    )
    return items.end if is_plain else items.count(b), item


def zipped(b: Builder, *values: Any, strict: bool = False) -> Any:
    fixed = [fixed_items(value) for value in values]
    if all(items is not None for items in fixed) and not strict:
        return tuple(zip(*fixed, strict=False))
    counts, getters = zip(*(by_position(b, value) for value in values), strict=True)
    count = counts[0]
    for other in counts[1:]:
        if strict:
            check(
                b,
                equal(b, count, other),
                ValueError,
                "zip() arguments differ in length",
            )
        count = extremum(b, "min", count, other)
    return counting(count, lambda at: tuple(get(at) for get in getters))


def enumerated(b: Builder, iterable: Any, start: Any = 0) -> Any:
    first = to_poly(b, start)
    if (items := fixed_items(iterable)) is not None:
        return tuple((from_poly(first + at), item) for at, item in enumerate(items))
    count, get = by_position(b, iterable)
    return counting(count, lambda at: (from_poly(first + at), get(at)))


def backwards(b: Builder, value: Any) -> Any:
    if (items := fixed_items(value)) is not None:
        return items[::-1]
    if isinstance(value, Range) and value.step == 1:
        return Range(value.end - 1, value.first - 1, Poly(-1), -1)
    count, get = by_position(b, value)
    return counting(count, lambda at: get(count - 1 - at))


def transformed(
    items: Iteration, step: Callable[[Any, Guard, Consumer], None], filters: bool
) -> Iteration:
    """Passes each item through `step` on its way to the loop's body."""

    def visit(at: Poly, guard: Guard, use: Consumer) -> None:
        items.visit(at, guard, lambda item: step(item, guard, use))

    is_filtered = items.is_filtered or filters
    return Iteration(items.first, items.end, items.step, visit, items.sign, is_filtered)


def collect(b: Builder, items: Iteration) -> StoredList:
    """`list(items)`, for numbers."""
    result = allocate_list(b, b.site(), items.count(b), False)
    flow = Flow(b, {"length": 0})

    def put(pair: tuple[Any, Any]) -> None:
        set_item(b, result, to_poly(b, pair[0]), pair[1])

    def append(item: Any) -> None:
        put((flow.get("length"), item))
        flow.variables["length"] = from_poly(to_poly(b, flow.get("length")) + 1)

    if not items.is_filtered:
        flow.loop(enumerated(b, items), put, [], "item")
        return result
    flow.loop(items, append, ["length"], "item")
    length = bounded(to_poly(b, flow.get("length")).emit(b), SIZE_BITS)
    return replace(result, array=replace(result.array, axes=(Axis(length, 0),)))
