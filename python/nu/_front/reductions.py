"""Sums, extrema and products of matrices, whose order NumPy leaves open."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _host
from . import scalars
from .arrays import (
    Array,
    Filtered,
    Shape,
    Tensor,
    allocate,
    element,
    inherit,
    load,
    marks_in_c_order,
    store,
)
from .checks import ensure_equal, ensure_order
from .ir import AlwaysRaisesError, Builder
from .lists import List
from .nests import (
    Index,
    State,
    as_tensor,
    broadcast_shapes,
    broadcast_to,
    fill,
    settle,
    sweep,
    when,
    with_new_axes,
)
from .numbers import (
    INT64,
    Kind,
    Number,
    Scalar,
    cast,
    is_number,
    kind_of,
    make,
    parts,
    promote,
    truth,
)
from .polynomial import Poly

Step = Callable[[Number, Index], Number]
_AXIS_ERROR: type[Exception] = getattr(np, "exceptions", np).AxisError
_ANY_ORDER = "fastmath<reassoc> "
# Threads and lanes share the extrema of bytes, but no reduction of single bits.
_AS_EXTREMUM = {"logical_or": "maximum", "logical_and": "minimum"}


def normalize_axes(b: Builder, axis: Any, rank: int) -> list[int]:
    if axis is None:
        return list(range(rank))
    axes = getattr(axis, "items", axis if type(axis) is tuple else (axis,))
    if any(isinstance(item, Scalar) or not is_number(item) for item in axes):
        raise b.refusal(
            "an axis that only the run knows", "write the axis as a constant"
        )
    if not all(kind_of(item).is_integer for item in axes):
        raise AlwaysRaisesError(TypeError, "an axis must be an integer")
    if not all(-rank <= item < rank for item in axes):
        message = f"axis {axis} is out of bounds for an array of dimension {rank}"
        raise AlwaysRaisesError(_AXIS_ERROR, message)
    result = [int(item) % rank for item in axes]
    if len(set(result)) < len(result):
        raise AlwaysRaisesError(ValueError, "repeated axis")
    return result


def normalize_axis(b: Builder, axis: Any, rank: int) -> int:
    if axis is None or type(axis) is tuple or isinstance(axis, List):
        raise AlwaysRaisesError(TypeError, "the axis must be one integer")
    return normalize_axes(b, axis, rank)[0]


def _accumulate(
    b: Builder,
    shape: Shape,
    order: Sequence[int],
    axes: Sequence[int],
    step: Step,
    start: Number,
    kinds: tuple[Kind, Kind],
) -> Any:
    """Folds `step` along `axes`. `kinds` are those of the total and the result."""
    wide, kind = kinds
    kept = [axis for axis in range(len(shape)) if axis not in axes]
    moving = [axis for axis in order if shape[axis] != 1]

    def total_at(index: Index | None) -> Number:
        def body(index: Index, state: State) -> State:
            return list(parts(b, step(make(wide, *state), index)))

        inner = [axis for axis in order if axis in axes]
        state = sweep(b, shape, inner, body, parts(b, cast(b, start, wide)), index)
        return cast(b, make(wide, *state), kind)

    if not kept:
        return total_at(None)
    result = allocate(b, tuple(shape[axis] for axis in kept), kind)

    def finish(index: Index, _: State) -> None:
        store(b, result, [index[axis] for axis in kept], total_at(index))

    def update(index: Index, _: State) -> None:
        at = [index[axis] for axis in kept]
        store(b, result, at, step(load(b, result, at), index))

    if not moving or moving[-1] in axes:
        sweep(b, shape, [axis for axis in order if axis in kept], finish)
    else:
        fill(b, result, lambda _: start)
        sweep(b, shape, order, update)
    return result


def _combine(b: Builder, name: str, total: Number, value: Number, kind: Kind) -> Number:
    operation = {"add": "addf", "multiply": "mulf"}.get(name, f"{name}f")
    if kind.code != "f" and (kind.code, name) != ("c", "add"):
        return scalars.binary(b, name, total, value)
    pairs = zip(parts(b, total), parts(b, value), strict=True)
    return make(
        kind, *(b.apply(f"arith.{operation}", *p, flags=_ANY_ORDER) for p in pairs)
    )


def _identity(name: str, kind: Kind) -> Number:
    if name not in ("maximum", "minimum"):
        return int(name in ("multiply", "logical_and"))
    if kind.code == "b":
        return name == "minimum"
    limits = kind.limits if kind.is_integer else (-math.inf, math.inf)
    return limits[name == "minimum"]


def _result_kind(b: Builder, name: str, kind: Kind) -> Kind:
    if name.startswith("logical"):
        return Kind("b", 1)
    if name in ("add", "multiply"):
        return (
            Kind("u", 8)
            if kind.code == "u"
            else promote(kind, INT64)
            if kind.code in "bi"
            else kind
        )
    if kind.code == "c":
        raise b.refusal("an order among complex numbers", "take abs(z) or z.real first")
    return kind


def reduce(
    b: Builder,
    name: str,
    operand: Any,
    axis: Any = None,
    keepdims: bool = False,
    kind: Kind | None = None,
) -> Any:
    """`np.add.reduce` and its like. A filter is fused with a whole sum."""
    mask = None
    is_extremum = name in ("maximum", "minimum")
    if isinstance(operand, Filtered) and axis is None and not (keepdims or is_extremum):
        operand, mask = operand.values, operand.mask
    tensor = as_tensor(b, operand)
    if isinstance(axis, List):
        raise AlwaysRaisesError(TypeError, "the axes must be a tuple, not a list")
    # NumPy lets a number pass for a vector here.
    is_whole = not tensor.shape and type(axis) is int and axis in (0, -1)
    axes = normalize_axes(b, None if is_whole else axis, len(tensor.shape))
    result = kind or _result_kind(b, name, tensor.kind)
    if is_extremum:
        for along in axes:
            message = f"zero-size array to reduction operation {name}"
            ensure_order(b, [Poly(1), tensor.shape[along]], ValueError, message)
    # NumPy sums along memory in pairs, which doubles match in accuracy.
    is_single = name == "add" and result.real == Kind("f", 4)
    wide = Kind(result.code, 2 * result.size) if is_single else result
    if result.code == "b" and (is_extremum or name in _AS_EXTREMUM):
        name, wide = _AS_EXTREMUM.get(name, name), Kind("u", 1)

    def step(total: Number, index: Index) -> Number:
        assert isinstance(total, Scalar)

        def add() -> State:
            value = cast(b, cast(b, element(b, tensor, index), result), total.kind)
            return list(parts(b, _combine(b, name, total, value, total.kind)))

        counts = truth(b, element(b, mask, index)) if mask else True
        return make(total.kind, *when(b, counts, add, list(parts(b, total))))

    start = cast(b, _identity(name, result), result)
    total = _accumulate(
        b, tensor.shape, tensor.order, axes, step, start, (wide, result)
    )
    if isinstance(total, Array):
        total = inherit(total, marks_in_c_order(tensor))
    if keepdims and axes:
        return with_new_axes(b, as_tensor(b, total), axes)
    return total


def _multiply_add(
    b: Builder, x: Number, y: Number, total: Number, kind: Kind, fuses: bool
) -> Number:
    x, y = cast(b, x, kind), cast(b, y, kind)
    if kind.code != "f":
        return _combine(b, "add", total, scalars.binary(b, "multiply", x, y), kind)
    factors = (*parts(b, x), *parts(b, y))
    if fuses:
        return make(
            kind, b.apply("math.fma", *factors, *parts(b, total), flags=_ANY_ORDER)
        )
    term = make(kind, b.apply("arith.mulf", *factors, flags=_ANY_ORDER))
    return _combine(b, "add", total, term, kind)


def matmul(b: Builder, x: Any, y: Any) -> Any:
    left, right = as_tensor(b, x), as_tensor(b, y)
    if not left.shape or not right.shape:
        raise AlwaysRaisesError(ValueError, "matmul: an operand has no dimensions")
    has_rows, has_columns = len(left.shape) > 1, len(right.shape) > 1
    # An operand whose elements are used many times is computed once.
    if has_columns and right.shape[-1] != 1:
        left = settle(b, left)
    if has_rows and left.shape[-2] != 1:
        right = settle(b, right)
    depth = left.shape[-1]
    message = "matmul: the inner extents {} and {} differ"
    ensure_equal(b, depth, right.shape[-1 - has_columns], message)
    batch = broadcast_shapes(b, [left.shape[:-2], right.shape[:-2]])
    rows, columns = left.shape[-2:-1], right.shape[-1:] if has_columns else ()
    shape = (*batch, *rows, depth, *columns)
    inner = len(batch) + has_rows
    order = list(range(len(shape)))
    if _is_transposed(right if has_columns else left):
        order[-2:] = reversed(order[-2:])
    first = broadcast_to(b, left, batch + left.shape[-2:])
    second = broadcast_to(b, right, batch + right.shape[-2:])
    kind = promote(left.kind, right.kind)
    # LLVM vectorises a sum along a row only if it is not fused.
    fuses = _host.has_fma() and has_rows and has_columns and columns[0] != 1

    def step(total: Number, index: Index) -> Number:
        u = element(b, first, index[: inner + 1])
        v = element(b, second, [*index[: len(batch)], *index[inner:]])
        return _multiply_add(b, u, v, total, kind, fuses)

    result = _accumulate(b, shape, order, [inner], step, 0, (kind, kind))
    return inherit(result, marks_in_c_order(left, right)) if batch else result


def _is_transposed(matrix: Tensor) -> bool:
    return matrix.order[-1] == len(matrix.shape) - 2
