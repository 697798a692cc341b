"""Values where paths join: after a condition, and at the head of a loop.

A form says what differs from a reference value, and so must pass through the
IR's arguments and results. It holds nothing of one pass, so later ones reuse it.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from .arrays import (
    SIZE_BITS,
    Array,
    Buffer,
    Marks,
    StandIn,
    address,
    dense_in_order,
    view_of,
)
from .checks import Truth, as_bit
from .ir import Block, Builder, Ssa
from .lists import List, StoredList
from .numbers import (
    INT,
    INT64,
    Kind,
    Scalar,
    convert,
    is_number,
    kind_of,
    make,
    parts,
    promote,
)
from .polynomial import Poly, bounded

# A variable that has no value, and one whose value no path will read.
UNBOUND, UNUSED = object(), object()


@dataclass(frozen=True)
class Maybe:
    """A variable that has a value on some paths."""

    value: Any
    is_bound: Ssa


@dataclass(frozen=True)
class _Memory:
    kind: Kind
    keeps_extents: tuple[bool, ...]
    # Whether it has no gaps, with its axes in this order.
    order: tuple[int, ...]
    is_contiguous: bool = True
    has_dense_rows: bool = True
    roots: frozenset[Hashable] = frozenset()
    marks: Marks = frozenset()


@dataclass(frozen=True)
class _Extents:
    """A reference that is only some extents of an array."""

    shape: tuple[Poly | None, ...]


@dataclass(frozen=True)
class _Known:
    """The one value, such as None, that a variable has wherever it is used."""

    value: Any


# None is the form of a value that equals the reference.
_Part = None | Kind | _Memory | _Known | tuple["_Part", ...]


@dataclass(frozen=True)
class Form:
    part: _Part = None
    may_be_unbound: bool = False


def is_same(x: Any, y: Any) -> bool:
    if type(x) is not type(y):
        return False
    if type(x) is tuple:
        return len(x) == len(y) and all(map(is_same, x, y))
    if isinstance(x, Scalar | Array | List | StoredList | str):
        return bool(x == y)
    return repr(x) == repr(y) if is_number(x) else x is y


def _describe(value: Any) -> str:
    if isinstance(value, Array | _Memory):
        rank = len(value.axes if isinstance(value, Array) else value.keeps_extents)
        return f"a {rank}-dimensional array of {value.kind}"
    if is_number(value) or isinstance(value, Kind):
        return "a number"
    if type(value) is tuple:
        return f"a tuple of {len(value)}"
    return "a list" if isinstance(value, List | StoredList) else repr(value)


def _widen_number(part: Kind | None, values: list[Any]) -> Kind:
    kind = part or kind_of(values[0])
    for value in values:
        kind = promote(kind, kind_of(value))
    constants = [value for value in values if type(value) is int]
    if kind.is_integer and kind != INT:
        low, high = kind.limits
        if not all(low <= value <= high for value in constants):
            return INT64
    return kind


def _widen_array(part: _Memory | None, reference: Any, arrays: list[Array]) -> _Memory:
    rank = len(arrays[0].axes)
    order = range(rank) if arrays[0].is_contiguous else arrays[0].order
    part = part or _Memory(arrays[0].kind, (True,) * rank, tuple(order))
    shape = reference.shape if reference is not UNUSED else (None,) * rank
    for array in arrays:
        same = zip(part.keeps_extents, array.shape, shape, strict=True)
        is_whole = array.buffer.part is None
        part = _Memory(
            part.kind,
            tuple(keeps and x == y for keeps, x, y in same),
            part.order,
            part.is_contiguous
            and array.permuted(part.order).is_contiguous
            and is_whole,
            part.has_dense_rows and array.strides[-1:] == (Poly(1),) and is_whole,
            part.roots | array.buffer.roots,
            part.marks | array.buffer.marks,
        )
    return part


def _widen_part(
    b: Builder, name: str, part: _Part, reference: Any, value: Any
) -> _Part:
    if part is None and (value is UNUSED or is_same(reference, value)):
        return None
    values = [
        x for x in (reference, value) if x is not UNUSED and not isinstance(x, _Extents)
    ]
    if not values:
        return part
    if all(map(is_number, values)) and isinstance(part, Kind | None):
        return _widen_number(part, values)
    if isinstance(part, _Known):
        values, part = [*values, part.value], None
    is_constant = values[0] is None or isinstance(values[0], str)
    if is_constant and part is None and all(is_same(x, values[0]) for x in values):
        return _Known(values[0])
    kinds = {_describe(x): x for x in [*values, *([] if part is None else [part])]}
    if len(kinds) == 1 and isinstance(value := values[-1], Array):
        assert isinstance(part, _Memory | None)
        return _widen_array(part, reference, values)
    if len(kinds) == 1 and type(value) is tuple:
        unused = (UNUSED,) * len(value)
        olds: Any = part if type(part) is tuple else (None,) * len(value)
        references = unused if reference is UNUSED else reference
        items = zip(olds, references, value, strict=True)
        return tuple(_widen_part(b, name, old, x, y) for old, x, y in items)
    subject = "the result" if name == "$result" else f"'{name}'"
    raise b.refusal(
        f"{subject}, which is {' on one path and '.join(kinds)} on another"
        if len(kinds) > 1
        else f"{subject}, which is chosen at run time and is not a number or an array",
        "give it one type and rank on all paths, or use two variables",
    )


def _unwrap(value: Any) -> tuple[Any, Truth]:
    if isinstance(value, Maybe):
        return value.value, value.is_bound
    return (UNUSED, False) if value is UNBOUND else (value, True)


def widen(b: Builder, name: str, form: Form, reference: Any, value: Any) -> Form:
    """The least form that covers `form`, `reference` and `value`."""
    (first, is_set), (second, is_also_set) = _unwrap(reference), _unwrap(value)
    part = _widen_part(b, name, form.part, first, second)
    is_certain = is_set is True and is_also_set is True
    return Form(part, form.may_be_unbound or not is_certain)


def first_form(value: Any) -> Form:
    """A number that a loop assigns is most unlikely to stay the same."""
    return Form(kind_of(value) if is_number(value) else None)


def _find_values(value: Any) -> Iterator[Ssa]:
    if isinstance(value, Ssa):
        yield value
    elif isinstance(value, Poly):
        yield from value.atoms()
    elif isinstance(value, tuple):
        for item in value:
            yield from _find_values(item)
    elif isinstance(value, Scalar | Array | Buffer | List | StoredList | Maybe):
        yield from _find_values(tuple(vars(value).values()))


def is_available(value: Any, block: Block) -> bool:
    """Whether `block` can use `value`, which comes from within it."""
    return all(x.block.depth <= block.depth for x in _find_values(value))


def reference_in(value: Any, block: Block) -> Any:
    """What `block` can use of `value`, to stand as the reference."""
    value = _unwrap(value)[0]
    if is_available(value, block):
        return value
    if isinstance(value, Array):
        shape = [x if is_available(x, block) else None for x in value.shape]
        return _Extents(tuple(shape))
    if type(value) is tuple:
        return tuple(reference_in(item, block) for item in value)
    return UNUSED


def roots_of(form: Form) -> frozenset[Hashable]:
    def find(part: Any) -> frozenset[Hashable]:
        if type(part) is tuple:
            return frozenset().union(*map(find, part))
        return part.roots if isinstance(part, _Memory) else frozenset()

    return find(form.part)


def _flatten_part(b: Builder, part: _Part, value: Any) -> Iterator[Ssa]:
    if isinstance(part, Kind):
        yield from parts(b, convert(b, 0 if value is UNUSED else value, part))
    elif isinstance(part, _Memory):
        rank = len(part.keeps_extents)
        shape = strides = (Poly(),) * rank
        if value is not UNUSED:
            scale = value.buffer.kind.size // value.kind.size
            shape, strides = value.shape, tuple(x * scale for x in value.strides)
        yield b.constant(0) if value is UNUSED else address(b, value)
        for extent, keeps in zip(shape, part.keeps_extents, strict=True):
            yield from () if keeps else [extent.emit(b)]
        if not part.is_contiguous:
            yield from (x.emit(b) for x in strides[: rank - part.has_dense_rows])
    elif type(part) is tuple:
        inners: Any = part
        items = (UNUSED,) * len(part) if value is UNUSED else value
        for inner, item in zip(inners, items, strict=True):
            yield from _flatten_part(b, inner, item)


def flatten(b: Builder, form: Form, value: Any) -> list[Ssa]:
    value, is_bound = _unwrap(value)
    flags = [as_bit(b, is_bound)] if form.may_be_unbound else []
    return [*flags, *_flatten_part(b, form.part, value)]


def _rebuild_part(
    b: Builder, name: str, part: _Part, reference: Any, values: Iterator[Ssa]
) -> Any:
    if part is None:
        return reference
    if isinstance(part, _Known):
        return part.value
    if isinstance(part, Kind):
        return make(part, *(next(values) for _ in part.types))
    if not isinstance(part, _Memory):
        references = (UNUSED,) * len(part) if reference is UNUSED else reference
        items = zip(part, references, strict=True)
        return tuple(_rebuild_part(b, name, *item, values) for item in items)
    b.facts.add(b.facts.merged, part.roots)
    pointer = b.convert("llvm.inttoptr", next(values), "!llvm.ptr")
    shape = tuple(
        reference.shape[axis] if keeps else bounded(next(values), SIZE_BITS)
        for axis, keeps in enumerate(part.keeps_extents)
    )
    buffer = Buffer(
        name, part.kind, pointer, Poly(), (), None, part.roots, None, part.marks
    )
    # It may be a stand-in on one path, and the source on another.
    for mark in part.marks:
        if isinstance(mark, StandIn):
            b.held.add(mark)
            b.doubts[mark] = True
    if part.is_contiguous:
        return dense_in_order(b, buffer, shape, part.order)
    strides = [Poly(next(values)) for _ in shape[part.has_dense_rows :]]
    strides += [Poly(1)] * part.has_dense_rows
    return view_of(replace(buffer, strides=tuple(strides)), shape)


def rebuild(
    b: Builder, name: str, form: Form, reference: Any, values: Iterator[Ssa]
) -> Any:
    """The value that `flatten` has taken apart."""
    is_bound = next(values) if form.may_be_unbound else None
    value = _rebuild_part(b, name, form.part, _unwrap(reference)[0], values)
    if is_bound is None:
        return value
    return UNBOUND if value is UNUSED else Maybe(value, is_bound)


def find_arrays(value: Any) -> Iterator[Array]:
    if isinstance(value, Array):
        yield value
    elif isinstance(value, StoredList):
        yield value.array
    elif isinstance(value, Maybe):
        yield from find_arrays(value.value)
    elif isinstance(value, List) or type(value) is tuple:
        for item in value.items if isinstance(value, List) else value:
            yield from find_arrays(item)
