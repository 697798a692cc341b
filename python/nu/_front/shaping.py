"""NumPy's functions that make arrays, or see them in another shape."""

from collections.abc import Sequence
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
    dense,
    element,
    size_of,
)
from .checks import (
    Truth,
    assume,
    at_most,
    both,
    check,
    ensure_equal,
    ensure_order,
    equal,
)
from .ir import AlwaysRaisesError, Builder
from .iteration import fixed_items, iterate, make_range
from .nests import (
    Index,
    as_tensor,
    assign,
    broadcast_to,
    copy,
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
    from_poly,
    is_number,
    kind_of,
    kind_of_dtype,
    promote,
    to_poly,
)
from .polynomial import Poly, product
from .reductions import normalize_axes


def _kind(b: Builder, dtype: Any, default: Kind = FLOAT64) -> Kind:
    return default if dtype is None else kind_of_dtype(b, dtype)


def _sizes(b: Builder, shape: Any) -> list[Poly]:
    items = fixed_items(shape)
    return [to_poly(b, extent) for extent in ((shape,) if items is None else items)]


def _shape(b: Builder, shape: Any) -> Shape:
    extents = _sizes(b, shape)
    for extent in extents:
        ensure_order(
            b, [Poly(), extent], ValueError, "negative dimensions are not allowed"
        )
    return tuple(extents)


def _stored(b: Builder, value: Any) -> Array:
    array: Array = settle(b, as_tensor(b, value))
    return array


def empty(b: Builder, shape: Any, dtype: Any = None) -> Array:
    return allocate(b, _shape(b, shape), _kind(b, dtype))


def full(b: Builder, shape: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    value = as_tensor(b, fill_value)
    kind = _kind(b, dtype, value.kind)
    if is_number(fill_value):
        value = as_tensor(b, convert(b, fill_value, kind))
    wide = broadcast_to(b, value, _shape(b, shape))
    return Lazy(
        kind, wide.shape, lambda at: cast(b, element(b, wide, at), kind), cost=0
    )


def zeros(b: Builder, shape: Any, dtype: Any = None) -> Tensor:
    return full(b, shape, 0.0, dtype)


def ones(b: Builder, shape: Any, dtype: Any = None) -> Tensor:
    return full(b, shape, 1.0, dtype)


def empty_like(b: Builder, prototype: Any, dtype: Any = None) -> Array:
    tensor = as_tensor(b, prototype)
    return allocate(b, tensor.shape, _kind(b, dtype, tensor.kind))


def full_like(b: Builder, a: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    tensor = as_tensor(b, a)
    shape = tuple(map(from_poly, tensor.shape))
    return full(b, shape, fill_value, _kind(b, dtype, tensor.kind).dtype)


def zeros_like(b: Builder, a: Any, dtype: Any = None) -> Tensor:
    return full_like(b, a, 0, dtype)


def ones_like(b: Builder, a: Any, dtype: Any = None) -> Tensor:
    return full_like(b, a, 1, dtype)


def eye(b: Builder, N: Any, M: Any = None, k: Any = 0, dtype: Any = None) -> Tensor:  # noqa: N803
    kind, shift = _kind(b, dtype), to_poly(b, k)

    def at(index: Index) -> Number:
        is_on = equal(b, index[0] + shift, index[1])
        return scalars.select(b, is_on, cast(b, 1, kind), cast(b, 0, kind))

    return Lazy(kind, _shape(b, (N, N if M is None else M)), at)


def identity(b: Builder, n: Any, dtype: Any = None) -> Tensor:
    return eye(b, n, dtype=dtype)


def astype(b: Builder, x: Any, dtype: Any) -> Any:
    kind = kind_of_dtype(b, dtype)
    if isinstance(x, Array) and not x.axes:
        return Lazy(kind, (), lambda at: cast(b, element(b, x, at), kind))
    return elementwise(b, kind, lambda number: cast(b, number, kind), x, cost=0)


def array(b: Builder, object: Any, dtype: Any = None) -> Tensor:
    tensor = as_tensor(b, object)
    kind = _kind(b, dtype, tensor.kind)
    return Lazy(
        kind,
        tensor.shape,
        lambda at: cast(b, element(b, tensor, at), kind),
        cost=getattr(tensor, "cost", 0),
    )


def asarray(b: Builder, a: Any, dtype: Any = None) -> Tensor:
    tensor = as_tensor(b, a)
    return (
        tensor
        if _kind(b, dtype, tensor.kind) == tensor.kind
        else array(b, tensor, dtype)
    )


def ascontiguousarray(b: Builder, a: Any) -> Tensor:
    return a if isinstance(a, Array) and a.is_contiguous else array(b, a)


def transpose(b: Builder, a: Any, axes: Any = None) -> Array:
    stored = _stored(b, a)
    order = normalize_axes(b, axes, len(stored.axes))
    if len(order) != len(stored.axes):
        raise AlwaysRaisesError(ValueError, "axes don't match array")
    return stored.permuted(order[::-1] if axes is None else order)


def swapaxes(b: Builder, a: Any, axis1: Any, axis2: Any) -> Array:
    stored = _stored(b, a)
    order = list(range(len(stored.axes)))
    (i,), (j,) = (normalize_axes(b, axis, len(order)) for axis in (axis1, axis2))
    order[i], order[j] = j, i
    return stored.permuted(order)


def flip(b: Builder, m: Any, axis: Any = None) -> Array:
    stored = _stored(b, m)
    for along in normalize_axes(b, axis, len(stored.axes)):
        stored = indexing.flip(stored, along)
    return stored


def expand_dims(b: Builder, a: Any, axis: Any) -> Tensor:
    tensor = as_tensor(b, a)
    count = len(fixed_items(axis) or [axis])
    return with_new_axes(b, tensor, normalize_axes(b, axis, len(tensor.shape) + count))


def _complete(b: Builder, old: Shape, sizes: list[Poly]) -> Shape:
    """Works out the extent that is given as -1."""
    if sizes.count(Poly(-1)) > 1:
        raise AlwaysRaisesError(ValueError, "can only specify one unknown dimension")
    given = [extent for extent in sizes if extent != -1]
    for extent in given:
        message = "a negative extent must be the constant -1"
        ensure_order(b, [Poly(), extent], ValueError, message)
    if len(given) < len(sizes):
        left = list(old)
        for extent in list(given):
            if extent in left and assume(b, extent - 1):
                left.remove(extent)
                given.remove(extent)
        rest, divisor = size_of(b, tuple(left)), size_of(b, tuple(given))
        message = "cannot reshape an array to an unknown extent beside a zero"
        ensure_order(b, [Poly(1), divisor], ValueError, message)
        sizes[sizes.index(Poly(-1))] = indexing.count_steps(b, rest, divisor)
    if product(old) != product(sizes):
        message = "cannot reshape an array of size {} into a shape of size {}"
        totals = size_of(b, old), size_of(b, tuple(sizes))
        check(
            b,
            both(b, equal(b, *totals), _is_modest(b, sizes)),
            ValueError,
            message,
            *totals,
        )
    return tuple(sizes)


def _is_modest(b: Builder, sizes: Sequence[Poly]) -> Truth:
    """Whether the product of `sizes` does not wrap."""
    total = b.constant("1.0", "f64")
    for extent in sizes:
        total = b.apply(
            "arith.mulf", total, b.convert("arith.sitofp", extent.emit(b), "f64")
        )
    return b.compare("olt", total, b.constant("1.0e18", "f64"))


def _stand_in(b: Builder, view: Array) -> Array:
    """A copy, where NumPy makes a view if the strides allow. A write could tell."""
    result = copy(b, view)
    b.frozen |= result.buffer.roots
    b.stand_ins[result.buffer.roots] = view.buffer.roots
    return result


def reshape(b: Builder, a: Any, shape: Any) -> Array:
    stored = _stored(b, replace(a, layout=None) if isinstance(a, Lazy) else a)
    wanted = _complete(b, stored.shape, _sizes(b, shape))
    moving = [axis for axis in stored.axes if axis.extent != 1]
    extents = [extent for extent in wanted if extent != 1]
    if [axis.extent for axis in moving] == extents:
        axes = iter(moving)
        return replace(
            stored, axes=tuple(Axis(n, None) if n == 1 else next(axes) for n in wanted)
        )
    if len(moving) == 1 and not stored.is_contiguous:
        step = next(
            s for s, n in zip(stored.strides, stored.shape, strict=True) if n != 1
        )
    else:
        step = Poly(1)
        if not stored.is_contiguous:
            # A transposed array certainly has no flat view.
            is_copied = (
                len(extents) == 1 and stored.permuted(stored.order).is_contiguous
            )
            stored = copy(b, stored) if is_copied else _stand_in(b, stored)
    result = dense(b, replace(stored.buffer, offset=stored.offset), wanted)
    if step == 1:
        return result
    strides = tuple(stride * step for stride in result.buffer.strides)
    return replace(result, buffer=replace(result.buffer, strides=strides, extents=None))


def ravel(b: Builder, a: Any) -> Array:
    return reshape(b, a, -1)


def flatten(b: Builder, a: Any) -> Array:
    return reshape(b, array(b, a), -1)


def concatenate(b: Builder, arrays: Any, axis: Any = 0) -> Array:
    items = fixed_items(arrays)
    if not items or axis is None:
        raise b.refusal("this concatenation", "give a tuple of arrays, and an axis")
    tensors = [as_tensor(b, item) for item in items]
    shape, kind = list(tensors[0].shape), tensors[0].kind
    (along,) = normalize_axes(b, axis, len(shape))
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
    return result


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


def repeat(b: Builder, a: Any, repeats: Any, axis: Any = None) -> Array:
    if not is_number(repeats):
        raise b.refusal("np.repeat with an array of counts", "write a loop")
    tensor = flatten(b, a) if axis is None else as_tensor(b, a)
    (along,) = normalize_axes(b, axis, len(tensor.shape))
    (count,), shape = _shape(b, repeats), tensor.shape
    spread = (*shape[: along + 1], count, *shape[along + 1 :])
    result = copy(
        b, array(b, broadcast_to(b, with_new_axes(b, tensor, [along + 1]), spread))
    )
    joined = size_of(b, (shape[along], count))
    return dense(b, result.buffer, (*shape[:along], joined, *shape[along + 1 :]))


def _triangle(b: Builder, m: Any, k: Any, is_upper: bool) -> Tensor:
    tensor, shift = as_tensor(b, m), to_poly(b, k)
    if len(tensor.shape) < 2:
        raise b.refusal("the triangle of a vector", "broadcast it to a matrix first")

    def at(index: Index) -> Number:
        pair = (index[-2] + shift, index[-1])[:: 1 if is_upper else -1]
        zero = cast(b, 0, tensor.kind)
        return scalars.select(b, at_most(b, *pair), element(b, tensor, index), zero)

    return Lazy(tensor.kind, tensor.shape, at, cost=3)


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
            "np.arange of floats", "use np.linspace, or scale a range of integers"
        )
    numbers = make_range(b, start, stop, step)
    kind = _kind(b, dtype, INT64)

    def at(index: Index) -> Number:
        return cast(b, from_poly(numbers.first + index[0] * numbers.step, INT64), kind)

    return Lazy(kind, (iterate(b, numbers).count(b),), at)
