"""Attributes and methods of arrays and numbers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import captures, scalars
from .arrays import Array, Filtered, Lazy, Mark, Tensor, marks_in_c_order, size_of
from .indexing import Slice
from .ir import AlwaysRaisesError, Builder
from .iteration import Range, iterate, make_range
from .lists import List, StoredList
from .nests import as_tensor, copy, settle
from .numbers import INT64, Kind, cast, from_poly, is_number, kind_of
from .polynomial import Poly


@dataclass(frozen=True, eq=False)
class Method:
    receiver: Any
    name: str


def _kind_of(value: Any) -> Kind:
    if isinstance(value, Filtered):
        return value.values.kind
    return kind_of(value) if is_number(value) else value.kind


def component(b: Builder, value: Any, name: str) -> Any:
    """The "real" or "imag" part."""
    if is_number(value):
        return scalars.component(b, value, name)
    array = settle(b, as_tensor(b, value))
    if array.kind.code == "c":
        return replace(array, buffer=replace(array.buffer, part=int(name == "imag")))
    zero = array.kind.dtype.type(0)
    if name == "real":
        return array
    marks = marks_in_c_order(array) | {Mark.READ_ONLY}
    return Lazy(array.kind, array.shape, lambda _: zero, marks=marks)


def get_attribute(b: Builder, value: Any, name: str) -> Any:
    if isinstance(value, List | StoredList):
        raise b.refusal(f"a list's '{name}'", "allocate an array of the largest size")
    if isinstance(value, np.ufunc) and name in ("outer", "reduce"):
        return Method(value, name)
    if not is_number(value) and not isinstance(value, Array | Lazy | Filtered):
        if type(value).__module__.startswith(str(__package__)) or type(value) in (
            tuple,
            str,
        ):
            raise b.refusal(
                f"the attribute '{name}' of this object", "use arrays and numbers"
            )
        return captures.read_attribute(b, value, name)
    own = type(cast(b, 0, kind_of(value))) if is_number(value) else np.ndarray
    if not hasattr(own, name):
        message = f"'{own.__name__}' object has no attribute '{name}'"
        raise AlwaysRaisesError(AttributeError, message)
    if name in ("real", "imag"):
        return component(b, value, name)
    if name in ("dtype", "itemsize"):
        return _kind_of(value).dtype if name == "dtype" else _kind_of(value).size
    if name not in ("shape", "ndim", "size", "T"):
        if not callable(getattr(own, name)):
            advice = "use shape, size, ndim, dtype, itemsize, T, real or imag"
            raise b.refusal(f"the attribute '{name}'", advice)
        return Method(value, name)
    if name == "T" and is_number(value):
        return value
    tensor = as_tensor(b, value)
    if name == "shape":
        return tuple(map(from_poly, tensor.shape))
    if name == "T":
        return settle(b, tensor).permuted(reversed(range(len(tensor.shape))))
    return len(tensor.shape) if name == "ndim" else from_poly(size_of(b, tensor.shape))


def _make_grid(b: Builder, pieces: tuple[Slice, ...]) -> Tensor:
    ranges = [
        make_range(
            b, piece.start or 0, piece.stop, 1 if piece.step is None else piece.step
        )
        for piece in pieces
    ]
    shape = tuple(iterate(b, numbers).count(b) for numbers in ranges)

    def coordinates(axis: int, numbers: Range) -> Lazy:
        def at(index: Any) -> Any:
            position: Poly = numbers.first + index[axis] * numbers.step
            return from_poly(position, INT64)

        return Lazy(INT64, shape, at)

    layers = tuple(coordinates(*pair) for pair in enumerate(ranges))
    return copy(b, layers[0]) if len(layers) == 1 else as_tensor(b, layers)


def get_special_item(b: Builder, value: Any, index: Any) -> Any:
    """`value[index]` if `value` is `np.mgrid`, and otherwise None."""
    if value is not np.mgrid:
        return None
    pieces = index if type(index) is tuple else (index,)
    if not all(
        isinstance(piece, Slice)
        and piece.stop is not None
        and all(
            x is None or (is_number(x) and kind_of(x).is_integer)
            for x in vars(piece).values()
        )
        for piece in pieces
    ):
        raise b.refusal(
            "this np.mgrid", "give it slices of integers, or use np.linspace"
        )
    grid = _make_grid(b, pieces)
    return as_tensor(b, (grid,)) if type(index) is tuple and len(pieces) == 1 else grid
