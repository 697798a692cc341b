"""NumPy's functions that make arrays, or see their axes in another order."""

from dataclasses import replace
from typing import Any

from . import indexing, scalars
from .arrays import (
    Array,
    Axis,
    Lazy,
    Shape,
    Tensor,
    allocate,
    allocate_like,
    element,
    find_order,
    inherit,
    marks_in_c_order,
)
from .checks import (
    Truth,
    at_most,
    both,
    check,
    either,
    ensure_equal,
    ensure_order,
    equal,
    refuse_unless,
)
from .ir import AlwaysRaisesError, Builder
from .iteration import fixed_items, iterate, make_range
from .lists import convert_items
from .nests import (
    Index,
    as_tensor,
    assign,
    broadcast_to,
    elementwise,
    settle,
    with_new_axes,
)
from .numbers import (
    FLOAT64,
    INT64,
    Kind,
    Number,
    cast,
    convert,
    for_element,
    from_poly,
    is_number,
    kind_of,
    kind_of_dtype,
    promote,
    to_poly,
    truth,
)
from .polynomial import Poly
from .reductions import normalize_axes, normalize_axis


def _kind(b: Builder, dtype: Any, default: Kind = FLOAT64) -> Kind:
    return default if dtype is None else kind_of_dtype(b, dtype)


def to_whole(b: Builder, number: Any) -> Poly:
    """An integer, where NumPy also takes a float."""
    if is_number(number) and kind_of(number).code == "f":
        raise b.refusal("a float in place of an integer", "write int(x)")
    return to_poly(b, number)


def to_sizes(b: Builder, shape: Any) -> list[Poly]:
    items = fixed_items(shape)
    extents = (shape,) if items is None else items
    if any(is_number(x) and kind_of(x).code == "b" for x in extents):
        raise AlwaysRaisesError(TypeError, "an extent must be an integer, not a bool")
    return [to_poly(b, extent) for extent in extents]


def to_shape(b: Builder, shape: Any) -> Shape:
    extents = to_sizes(b, shape)
    for extent in extents:
        ensure_order(
            b, [Poly(), extent], ValueError, "negative dimensions are not allowed"
        )
    return tuple(extents)


def _stored(b: Builder, value: Any) -> Array:
    array: Array = settle(b, as_tensor(b, value))
    return array


def _like(result: Lazy, prototype: Tensor) -> Lazy:
    """Gives `result` the order of `prototype`."""
    order = find_order(prototype)
    if order is None or order == sorted(order):
        return replace(result, marks=marks_in_c_order(prototype))
    return replace(result, layout=tuple(prototype.order))


def empty(b: Builder, shape: Any, dtype: Any = None) -> Array:
    return allocate(b, to_shape(b, shape), _kind(b, dtype))


def full(b: Builder, shape: Any, fill_value: Any, dtype: Any = None) -> Lazy:
    value = as_tensor(b, fill_value)
    kind = _kind(b, dtype, value.kind)
    if is_number(fill_value):
        value = as_tensor(b, convert(b, fill_value, kind))
    wide = broadcast_to(b, value, to_shape(b, shape))
    return Lazy(
        kind, wide.shape, lambda at: cast(b, element(b, wide, at), kind), cost=0
    )


def zeros(b: Builder, shape: Any, dtype: Any = None) -> Tensor:
    return full(b, shape, 0.0, dtype)


def ones(b: Builder, shape: Any, dtype: Any = None) -> Tensor:
    return full(b, shape, 1.0, dtype)


def empty_like(b: Builder, prototype: Any, dtype: Any = None) -> Array:
    like = array(b, prototype, dtype)
    return inherit(allocate_like(b, like), like.marks)


def full_like(b: Builder, a: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    tensor = as_tensor(b, a)
    shape = tuple(map(from_poly, tensor.shape))
    return _like(full(b, shape, fill_value, _kind(b, dtype, tensor.kind).dtype), tensor)


def zeros_like(b: Builder, a: Any, dtype: Any = None) -> Tensor:
    return full_like(b, a, 0, dtype)


def ones_like(b: Builder, a: Any, dtype: Any = None) -> Tensor:
    return full_like(b, a, 1, dtype)


def eye(b: Builder, N: Any, M: Any = None, k: Any = 0, dtype: Any = None) -> Tensor:  # noqa: N803
    kind, shift = _kind(b, dtype), to_poly(b, k)

    def at(index: Index) -> Number:
        is_on = equal(b, index[0] + shift, index[1])
        return scalars.select(b, is_on, cast(b, 1, kind), cast(b, 0, kind))

    return Lazy(kind, to_shape(b, (N, N if M is None else M)), at)


def identity(b: Builder, n: Any, dtype: Any = None) -> Tensor:
    return eye(b, n, dtype=dtype)


def astype(b: Builder, x: Any, dtype: Any) -> Any:
    kind = kind_of_dtype(b, dtype)
    if isinstance(x, Array) and not x.axes:
        return Lazy(kind, (), lambda at: cast(b, element(b, x, at), kind))
    return elementwise(b, kind, lambda number: cast(b, number, kind), x, cost=0)


def _convert(b: Builder, value: Any, dtype: Any) -> Tensor:
    """Python's numbers must fit `dtype`."""
    if dtype is not None:
        kind = kind_of_dtype(b, dtype)
        if is_number(value) and kind_of(value).is_python:
            value = for_element(b, value, kind)
        value = convert_items(b, value, kind)
    return as_tensor(b, value)


def array(b: Builder, object: Any, dtype: Any = None) -> Lazy:
    tensor = _convert(b, object, dtype)
    kind = _kind(b, dtype, tensor.kind)
    result = Lazy(
        kind,
        tensor.shape,
        lambda at: cast(b, element(b, tensor, at), kind),
        cost=getattr(tensor, "cost", 0),
    )
    return _like(result, tensor)


def in_c_order(b: Builder, a: Any) -> Lazy:
    """A copy, as the method `copy` makes it."""
    return replace(array(b, a), layout=None, marks=frozenset())


def asarray(b: Builder, a: Any, dtype: Any = None) -> Tensor:
    tensor = _convert(b, a, dtype)
    return (
        tensor
        if _kind(b, dtype, tensor.kind) == tensor.kind
        else array(b, tensor, dtype)
    )


def transpose(b: Builder, a: Any, axes: Any = None) -> Array:
    stored = _stored(b, a)
    order = normalize_axes(b, axes, len(stored.axes))
    if len(order) != len(stored.axes):
        raise AlwaysRaisesError(ValueError, "axes don't match array")
    return stored.permuted(order[::-1] if axes is None else order)


def swapaxes(b: Builder, a: Any, axis1: Any, axis2: Any) -> Array:
    stored = _stored(b, a)
    order = list(range(len(stored.axes)))
    i, j = (normalize_axis(b, axis, len(order)) for axis in (axis1, axis2))
    order[i], order[j] = j, i
    return stored.permuted(order)


def flip(b: Builder, m: Any, axis: Any = None) -> Array:
    stored = _stored(b, m)
    for along in normalize_axes(b, axis, len(stored.axes)):
        stored = indexing.flip(stored, along)
    return stored


def expand_dims(b: Builder, a: Any, axis: Any) -> Tensor:
    tensor = as_tensor(b, a)
    if axis is None:
        raise AlwaysRaisesError(TypeError, "the axis must be an integer or a tuple")
    axes = fixed_items(axis)
    count = 1 if axes is None else len(axes)
    return with_new_axes(b, tensor, normalize_axes(b, axis, len(tensor.shape) + count))


def concatenate(b: Builder, arrays: Any, axis: Any = 0) -> Array:
    items = fixed_items(arrays)
    if not items or axis is None:
        raise b.refusal("this concatenation", "give a tuple of arrays, and an axis")
    tensors = [as_tensor(b, item) for item in items]
    shape, kind = list(tensors[0].shape), tensors[0].kind
    if not shape:
        raise AlwaysRaisesError(ValueError, "numbers cannot be concatenated")
    along = normalize_axis(b, axis, len(shape))
    shape[along] = Poly()
    for tensor in tensors:
        if len(tensor.shape) != len(shape):
            raise AlwaysRaisesError(ValueError, "the arrays differ in their dimensions")
        for other in set(range(len(shape))) - {along}:
            message = "the arrays to join have extents {} and {}"
            ensure_equal(b, shape[other], tensor.shape[other], message)
        shape[along] += tensor.shape[along]
        kind = promote(kind, tensor.kind)
    result, start = allocate(b, tuple(shape), kind), [Poly()] * len(shape)
    for tensor in tensors:
        axes = tuple(Axis(extent, d) for d, extent in enumerate(tensor.shape))
        assign(b, Array(result.buffer, tuple(start), axes), tensor)
        start[along] += tensor.shape[along]
    return inherit(result, marks_in_c_order(*tensors))


def stack(b: Builder, arrays: Any, axis: Any = 0) -> Array:
    items = fixed_items(arrays) or ()
    return concatenate(b, tuple(expand_dims(b, item, axis) for item in items), axis)


def _at_least(b: Builder, arrays: Any, rank: int) -> tuple[Tensor, ...]:
    tensors = [as_tensor(b, item) for item in fixed_items(arrays) or ()]
    return tuple(with_new_axes(b, x, range(rank - len(x.shape))) for x in tensors)


def hstack(b: Builder, tup: Any) -> Array:
    tensors = _at_least(b, tup, 1)
    return concatenate(b, tensors, int(any(len(x.shape) > 1 for x in tensors)))


def vstack(b: Builder, tup: Any) -> Array:
    return concatenate(b, _at_least(b, tup, 2))


def _triangle(b: Builder, m: Any, k: Any, is_upper: bool) -> Tensor:
    tensor, shift = as_tensor(b, m), to_whole(b, k)
    if len(tensor.shape) < 2:
        raise b.refusal("the triangle of a vector", "broadcast it to a matrix first")

    def at(index: Index) -> Number:
        pair = (index[-2] + shift, index[-1])[:: 1 if is_upper else -1]
        zero = cast(b, 0, tensor.kind)
        return scalars.select(b, at_most(b, *pair), element(b, tensor, index), zero)

    return Lazy(tensor.kind, tensor.shape, at, cost=3, marks=marks_in_c_order(tensor))


def triu(b: Builder, m: Any, k: Any = 0) -> Tensor:
    return _triangle(b, m, k, is_upper=True)


def tril(b: Builder, m: Any, k: Any = 0) -> Tensor:
    return _triangle(b, m, k, is_upper=False)


def arange(
    b: Builder, start: Any, stop: Any = None, step: Any = 1, dtype: Any = None
) -> Tensor:
    if stop is None:
        start, stop = 0, start
    if not all(is_number(x) and kind_of(x).is_integer for x in (start, stop, step)):
        raise b.refusal(
            "np.arange of other than integers",
            "use np.linspace, or scale a range of integers",
        )
    is_unsigned = any(kind_of(x) == Kind("u", 8) for x in (start, stop, step))
    kind = _kind(b, dtype, FLOAT64 if is_unsigned else INT64)
    check(b, truth(b, step), ZeroDivisionError, "np.arange with a step of zero")
    numbers = make_range(b, start, stop, step)
    count = iterate(b, numbers).count(b)
    if kind.code in "biu" and not kind.is_wide:
        # NumPy checks the first two elements, and lets the others wrap.
        fits: Truth = kind.code != "b"
        low, high = (Poly(min(x, 2**62)) for x in kind.limits)
        for n in (0, 1):
            value = numbers.first + numbers.step * n
            is_inside = both(b, at_most(b, low, value), at_most(b, value, high))
            fits = both(b, fits, either(b, is_inside, at_most(b, count, Poly(n))))
        refuse_unless(b, fits, f"this np.arange of {kind}", "convert it with astype")

    def at(index: Index) -> Number:
        return cast(b, from_poly(numbers.first + index[0] * numbers.step, INT64), kind)

    return Lazy(kind, (count,), at)
