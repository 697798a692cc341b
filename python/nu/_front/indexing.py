"""Subscripts: integers, slices, masks and arrays of indices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from . import scalars
from .arrays import (
    SIZE_BITS,
    Array,
    Axis,
    Filtered,
    Lazy,
    Mark,
    Tensor,
    element,
    load,
    marks_in_c_order,
    store,
)
from .checks import (
    Truth,
    as_bit,
    assume,
    assume_equal,
    at_most,
    both,
    check,
    either,
    equal,
    likely,
    opposite,
)
from .ir import AlwaysRaisesError, Builder
from .lists import List, StoredList, convert_items, make_list, set_item
from .nests import (
    Index,
    State,
    as_tensor,
    assign,
    broadcast_shapes,
    broadcast_to,
    constant_tensor,
    copy,
    count_true,
    for_each_true,
    key_of,
    settle,
    sweep,
    when,
)
from .numbers import (
    INT64,
    Number,
    Scalar,
    cast,
    for_element,
    from_poly,
    is_number,
    kind_of,
    make,
    parts,
    to_poly,
)
from .polynomial import Poly, bounded, choose, extremum, quotient


@dataclass(frozen=True)
class Slice:
    start: Any
    stop: Any
    step: Any


def _counts_from_end(position: Poly) -> bool:
    """Whether `position` looks negative, as `-1` and `-k - 1` do."""
    return position.sign < 0


def wrap_index(b: Builder, position: Poly, extent: Poly, what: str) -> Poly:
    """The subscript that `position` stands for; raises IndexError if none."""
    is_negative = _counts_from_end(position)
    at = position + extent if is_negative else position
    if assume(b, at, extent - 1 - at):
        return at
    if position.constant is None and not assume(b, position):
        is_plain = likely(b, at_most(b, Poly(), position))
        at = choose(b, is_plain, position, position + extent)
    elif position.constant is None:
        at = position
    message = f"index {{}} is out of bounds for {what} with size {{}}"
    fits = both(b, at_most(b, Poly(), at), at_most(b, at, extent - 1))
    check(b, fits, IndexError, message, position, extent)
    return at


def _find_subscript(b: Builder, array: Array, axis: int, position: Poly) -> Poly:
    if not position.is_affine and array.buffer.roots <= b.block.in_bounds:
        return position
    return wrap_index(b, position, array.shape[axis], f"axis {axis}")


def count_steps(b: Builder, distance: Poly, stride: Poly) -> Poly:
    """How many positive strides start within `distance`, which is not negative."""
    if (length := stride.constant) is not None:
        return quotient(b, distance + (length - 1), length)
    safe = b.apply("arith.maxsi", stride.emit(b), b.constant(1))
    text = (distance - 1).emit(b), safe
    if all(value.is_fixed for value in text):
        whole = b.apply("arith.floordivsi", *text)
    else:
        whole = b.op(f"arith.floordivsi {text[0]}, {text[1]} : i64", "i64")
    return bounded(whole, distance.bits) + 1


def _clamp(b: Builder, position: Poly, extent: Poly, low: Poly, high: Poly) -> Poly:
    is_negative = _counts_from_end(position)
    usual = position + extent if is_negative else position
    wrapped = choose(b, at_most(b, Poly(), position), position, position + extent)
    general = extremum(b, "min", extremum(b, "max", wrapped, low), high)
    is_usual = both(b, at_most(b, Poly(), usual), at_most(b, usual, high))
    if is_negative:
        is_usual = both(b, is_usual, at_most(b, position, Poly(-1)))
    result = choose(b, likely(b, is_usual), usual, general)
    return (
        result if result.bits <= SIZE_BITS + 2 else bounded(result.emit(b), SIZE_BITS)
    )


def _resolve_ends(
    b: Builder, given: list[Poly | None], extent: Poly, sign: int, is_certain: bool
) -> tuple[Poly, Poly]:
    """The first subscript of a slice whose step has `sign`, and how far it reaches."""
    low, high = (Poly(0), extent) if sign > 0 else (Poly(-1), extent - 1)
    defaults = (low, high)[::sign]
    ends, needs = list(defaults), []
    for side, position in enumerate(given):
        if position is not None:
            is_negative = _counts_from_end(position)
            ends[side] = position + extent if is_negative else position
            needs += [ends[side], high - ends[side]]
            needs += [-position - 1] * is_negative
    distance = (ends[1] - ends[0]) * sign
    if not needs or (is_certain and assume(b, *needs, distance)):
        return ends[0], distance
    first, last = (
        default if position is None else _clamp(b, position, extent, low, high)
        for default, position in zip(defaults, given, strict=True)
    )
    distance = (last - first) * sign
    return first, choose(b, likely(b, at_most(b, Poly(), distance)), distance, Poly())


def _resolve_slice(b: Builder, piece: Slice, extent: Poly) -> tuple[Poly, Poly, Poly]:
    """Its first subscript, its length and its step."""
    step = Poly(1) if piece.step is None else to_poly(b, piece.step)
    given = [
        None if end is None else to_poly(b, end) for end in (piece.start, piece.stop)
    ]
    if step.sign and assume(b, step * step.sign - 1):
        first, distance = _resolve_ends(b, given, extent, step.sign, is_certain=True)
        return first, count_steps(b, distance, step * step.sign), step
    check(
        b, opposite(b, equal(b, step, Poly())), ValueError, "slice step cannot be zero"
    )
    rises = at_most(b, Poly(), step)
    up, down = (
        _resolve_ends(b, given, extent, sign, is_certain=False) for sign in (1, -1)
    )
    first, distance = (choose(b, rises, *pair) for pair in zip(up, down, strict=True))
    return first, count_steps(b, distance, choose(b, rises, step, -step)), step


def _is_advanced(item: Any) -> bool:
    return isinstance(item, Array | Lazy | Filtered | List | StoredList | tuple)


def _expand(array: Array, index: Any) -> list[Any]:
    """One item for each axis, with a None for each new axis."""
    items = list(index) if type(index) is tuple else [index]
    missing = len(array.axes) - sum(x is not None and x is not ... for x in items)
    ellipses = [at for at, item in enumerate(items) if item is ...]
    if missing < 0:
        message = f"too many indices: the array has {len(array.axes)} dimensions"
        raise AlwaysRaisesError(IndexError, message)
    if len(ellipses) > 1:
        raise AlwaysRaisesError(IndexError, "an index can only have a single ellipsis")
    at = ellipses[0] if ellipses else len(items)
    items[at : at + 1] = [Slice(None, None, None)] * missing
    return items


def _to_position(b: Builder, item: Any) -> Poly:
    if is_number(item) and kind_of(item).code == "b":
        raise b.refusal("a bool as a subscript", "write int(x)")
    if not is_number(item) and not isinstance(item, str):
        raise b.refusal("this subscript", "write a slice, or an array of indices")
    if not is_number(item) or not kind_of(item).is_integer:
        message = "only integers, slices, ellipsis, None and arrays are valid indices"
        raise AlwaysRaisesError(IndexError, message)
    return to_poly(b, item)


def _take_view(b: Builder, array: Array, items: Sequence[Any]) -> Array:
    """Advanced items leave their axes whole."""
    first, axes = [], []
    old = iter(enumerate(array.axes))
    for item in items:
        if item is None:
            axes.append(Axis(Poly(1), None))
            continue
        number, axis = next(old)
        if isinstance(item, Slice):
            start, length, step = _resolve_slice(b, item, axis.extent)
            axes.append(Axis(length, axis.source, axis.step * step))
        elif _is_advanced(item):
            start = Poly()
            axes.append(axis)
        else:
            start = _find_subscript(b, array, number, _to_position(b, item))
        first.append(start)
    return Array(array.buffer, array.subscripts(first), tuple(axes))


def _check_mask(b: Builder, own: Poly, wanted: Poly) -> Truth:
    """Whether the extents are equal. NumPy also lets an empty mask pass."""
    if assume_equal(b, own, wanted):
        return True
    fits = either(b, equal(b, own, wanted), equal(b, own, Poly()))
    message = "boolean index of size {} did not match an axis of size {}"
    check(b, fits, IndexError, message, own, wanted)
    return equal(b, own, wanted)


def _as_positions(b: Builder, table: Tensor, extent: Poly) -> Tensor:
    """A mask along one axis stands for the places where it is true."""
    if table.kind.code != "b":
        return table
    if len(table.shape) != 1:
        raise b.refusal(
            "a mask of this rank", "give it one dimension, or the array's shape"
        )
    _check_mask(b, table.shape[0], extent)
    places = Lazy(INT64, table.shape, lambda at: from_poly(at[0], INT64))
    return as_tensor(b, Filtered(places, table))


class _Gather:
    """Maps the elements of `array[items]` to those of `view`."""

    def __init__(self, b: Builder, array: Array, items: list[Any]) -> None:
        self.b = b
        self.view = _take_view(b, array, items)
        kept = [item for item in items if not is_number(item)]
        self.axes = [axis for axis, item in enumerate(kept) if _is_advanced(item)]
        self.given = tables = [
            _as_positions(b, as_tensor(b, kept[axis]), self.view.shape[axis])
            for axis in self.axes
        ]
        if any(table.kind.code == "f" and table.shape == (Poly(),) for table in tables):
            raise b.refusal("an empty list of indices", "write the slice :0")
        if not all(table.kind.is_integer for table in tables):
            raise AlwaysRaisesError(IndexError, "arrays of indices must hold integers")
        inner = broadcast_shapes(b, [table.shape for table in tables])
        self.tables = [broadcast_to(b, table, inner) for table in tables]
        # Integers count as advanced subscripts when NumPy places the result.
        spots = [i for i, x in enumerate(items) if is_number(x) or _is_advanced(x)]
        start = self.axes[0] if spots[-1] - spots[0] < len(spots) else 0
        rest = [n for axis, n in enumerate(self.view.shape) if axis not in self.axes]
        self.inner = slice(start, start + len(inner))
        self.shape = (*rest[:start], *inner, *rest[start:])

    def locate(self, index: Index) -> Index:
        b, place = self.b, list(index)
        del place[self.inner]
        for axis, table in zip(self.axes, self.tables, strict=True):
            position = to_poly(b, element(b, table, index[self.inner]))
            place.insert(axis, _find_subscript(b, self.view, axis, position))
        return place


def _as_mask(b: Builder, array: Tensor, index: Any) -> Tensor | None:
    if not isinstance(index, Array | Lazy) or index.kind.code != "b":
        return None
    if len(index.shape) != len(array.shape):
        return None
    matches: Truth = True
    for own, wanted in zip(index.shape, array.shape, strict=True):
        matches = both(b, matches, _check_mask(b, own, wanted))

    def read(at: Index) -> Number:
        nothing = [as_bit(b, False)]
        found = when(
            b,
            likely(b, matches),
            lambda: list(parts(b, element(b, index, at))),
            nothing,
        )
        return make(index.kind, *found)

    return Lazy(index.kind, array.shape, read, key_of(index))


def _get_from_sequence(b: Builder, items: tuple[Any, ...], index: Any) -> Any:
    if isinstance(index, Slice):
        ends = index.start, index.stop, index.step
        if any(isinstance(end, Scalar) for end in ends):
            raise b.refusal(
                "this slice of a tuple or a list", "give it constant bounds"
            )
        return items[slice(*ends)]
    position = to_poly(b, index)
    if (at := position.constant) is not None or not items:
        if at is None or not -len(items) <= at < len(items):
            raise AlwaysRaisesError(IndexError, "tuple or list index out of range")
        return items[at]
    if not all(map(is_number, items)):
        raise b.refusal(
            "a variable subscript of these items", "loop over the tuple itself"
        )
    position = wrap_index(b, position, Poly(len(items)), "a sequence")
    result: Number = items[0]
    for at, item in enumerate(items[1:], 1):
        result = scalars.select(b, equal(b, position, Poly(at)), item, result)
    return result


def _list_position(b: Builder, items: StoredList, index: Any) -> Poly:
    if isinstance(index, Slice):
        raise b.refusal("a slice of a list that changes", "use an array")
    return wrap_index(b, to_poly(b, index), items.array.shape[0], "a list")


def get_item(b: Builder, value: Any, index: Any) -> Any:
    if type(value) is tuple:
        return _get_from_sequence(b, settle(b, value), index)
    if isinstance(value, List):
        found = _get_from_sequence(b, value.items, index)
        return make_list(b, found) if isinstance(index, Slice) else found
    if isinstance(value, StoredList):
        return value.get(b, _list_position(b, value, index))
    if is_number(value) and kind_of(value).is_python:
        raise AlwaysRaisesError(TypeError, f"'{kind_of(value)}' is not subscriptable")
    if is_number(value) and is_number(index):
        raise AlwaysRaisesError(IndexError, "invalid index to scalar variable")
    if not isinstance(value, Array | Lazy | Filtered):
        raise b.refusal("a subscript of this object", "use an array, a tuple or a list")
    value = as_tensor(b, value)
    if mask := _as_mask(b, value, index):
        return Filtered(value, mask)
    array = settle(b, value)
    items = _expand(array, index)
    if any(map(_is_advanced, items)):
        gather = _Gather(b, array, items)
        if not gather.shape:
            return load(b, gather.view, gather.locate([]))
        # NumPy puts the axes of the indices first in memory.
        marks = marks_in_c_order(array, *gather.given)
        return Lazy(
            array.kind,
            gather.shape,
            lambda at: load(b, gather.view, gather.locate(at)),
            cost=4,
            marks=marks | {Mark.UNORDERED} if gather.inner.start else marks,
        )
    view = _take_view(b, array, items)
    has_ellipsis = index is ... or (
        type(index) is tuple and any(x is ... for x in index)
    )
    return view if view.axes or has_ellipsis else load(b, view, [])


def _set_masked(b: Builder, array: Array, mask: Tensor, source: Any) -> None:
    if isinstance(source, Filtered) and key_of(source.mask) == key_of(mask):
        assign(b, array, source.values, mask)
        return
    values = as_tensor(b, source)
    if len(values.shape) > 1:
        raise AlwaysRaisesError(TypeError, "a masked assignment takes at most one axis")
    if not values.shape:
        assign(b, array, values, mask)
        return
    saved = copy(b, mask)
    row = broadcast_to(b, copy(b, values), (count_true(b, saved),))

    def put(index: Index, at: Poly) -> None:
        store(b, array, index, cast(b, element(b, row, [at]), array.kind))

    for_each_true(b, saved, put)


def _scatter(b: Builder, array: Array, items: list[Any], source: Tensor) -> None:
    saved = [copy(b, as_tensor(b, x)) if _is_advanced(x) else x for x in items]
    gather = _Gather(b, array, saved)
    values = broadcast_to(b, copy(b, source) if source.shape else source, gather.shape)

    def validate(index: Index, _: State) -> None:
        gather.locate(index)

    def put(index: Index, _: State) -> None:
        number = cast(b, element(b, values, index), array.kind)
        store(b, gather.view, gather.locate(index), number)

    # NumPy writes nothing if any index is out of bounds.
    sweep(b, gather.shape, range(len(gather.shape))[gather.inner], validate)
    sweep(b, gather.shape, range(len(gather.shape)), put)


def set_value(b: Builder, target: Any, index: Any, source: Any) -> None:
    if isinstance(target, List | StoredList):
        at = (
            _list_position(b, target, index)
            if isinstance(target, StoredList)
            else Poly()
        )
        set_item(b, target, at, source)
        return
    array = settle(b, target)
    if not isinstance(array, Array):
        raise AlwaysRaisesError(
            TypeError, "this object does not support item assignment"
        )
    if is_number(source):
        source = constant_tensor(for_element(b, source, array.kind))
    source = convert_items(b, source, array.kind)
    if mask := _as_mask(b, array, index):
        _set_masked(b, array, mask, source)
        return
    items, source = _expand(array, index), as_tensor(b, source)
    if any(map(_is_advanced, items)):
        _scatter(b, array, items, source)
    else:
        assign(b, _take_view(b, array, items), source)


def flip(array: Array, axis: int) -> Array:
    first = [Poly()] * len(array.axes)
    extent, source, step = array.axes[axis]
    first[axis] = extent - 1
    axes = (*array.axes[:axis], Axis(extent, source, -step), *array.axes[axis + 1 :])
    return replace(array, origin=array.subscripts(first), axes=axes)
