"""NumPy's ufuncs and reductions, with the arguments that Nu supports."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import attributes, operators, reductions, scalars, shaping, views
from .arrays import Array, Filtered, element, size_of
from .checks import ensure_equal
from .indexing import set_value
from .ir import AlwaysRaisesError, Builder
from .iteration import fixed_items
from .nests import as_tensor, count_true, elementwise, settle, with_new_axes
from .numbers import (
    BOOL,
    FLOAT64,
    INT,
    Kind,
    Number,
    Scalar,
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

_RENAMED = {"true_divide": "divide", "deg2rad": "radians", "rad2deg": "degrees"}
UFUNCS = {*scalars.UFUNCS, *_RENAMED, "matmul"}


def _name(b: Builder, ufunc: Any) -> str:
    if not isinstance(ufunc, np.ufunc) or ufunc.__name__ not in UFUNCS:
        raise b.refusal("this method", "write it as a loop")
    return _RENAMED.get(ufunc.__name__, ufunc.__name__)


def as_operand(b: Builder, value: Any) -> Any:
    """As `np.asarray`, but a number stays out of memory."""
    if is_number(value):
        return convert(b, value, kind_of(value).strong)
    return (
        value if value is None or isinstance(value, Filtered) else as_tensor(b, value)
    )


def call_ufunc(
    b: Builder, ufunc: np.ufunc, arguments: Sequence[Any], keywords: dict[str, Any]
) -> Any:
    name = _name(b, ufunc)
    outputs = [
        x for x in [*arguments[ufunc.nin :], keywords.get("out")] if x is not None
    ]
    if set(keywords) - {"out"} or len(arguments) < ufunc.nin or len(outputs) > 1:
        raise b.refusal(
            f"these arguments of '{name}'", "give only its operands and 'out'"
        )
    result = operators.apply_ufunc(b, name, *arguments[: ufunc.nin])
    if not outputs:
        return result
    is_wrapped = type(outputs[0]) is tuple and len(outputs[0]) == 1
    target = settle(b, outputs[0][0] if is_wrapped else outputs[0])
    if target is None:
        return result
    if not isinstance(target, Array):
        raise AlwaysRaisesError(TypeError, "'out' must be an array")
    operators.store_result(b, name, target, result)
    return target


def ufunc_outer(b: Builder, ufunc: Any, x: Any, y: Any) -> Any:
    if ufunc.nin != 2 or ufunc.signature:
        raise b.refusal(f"np.{ufunc.__name__}.outer", "use a ufunc of two numbers")
    left, right = as_tensor(b, x), as_tensor(b, y)
    rank = len(left.shape)
    column = with_new_axes(b, left, range(rank, rank + len(right.shape)))
    return operators.apply_ufunc(b, _name(b, ufunc), column, right)


def _reduce(b: Builder, name: str, a: Any, axis: Any, dtype: Any, keepdims: Any) -> Any:
    if isinstance(keepdims, Scalar):
        raise b.refusal(
            "a 'keepdims' that only the run knows", "write it as a constant"
        )
    kind = None if dtype is None else kind_of_dtype(b, dtype)
    return reductions.reduce(b, name, a, axis, bool(keepdims), kind)


def ufunc_reduce(
    b: Builder, ufunc: Any, array: Any, axis: Any = 0, *, keepdims: Any = False
) -> Any:
    name = _name(b, ufunc)
    if name not in (
        "add",
        "multiply",
        "maximum",
        "minimum",
        "logical_and",
        "logical_or",
    ):
        raise b.refusal(f"np.{name}.reduce", "write it as a loop")
    return _reduce(b, name, array, axis, None, keepdims)


def sum_(
    b: Builder, a: Any, axis: Any = None, dtype: Any = None, *, keepdims: Any = False
) -> Any:
    return _reduce(b, "add", a, axis, dtype, keepdims)


def prod_(
    b: Builder, a: Any, axis: Any = None, dtype: Any = None, *, keepdims: Any = False
) -> Any:
    return _reduce(b, "multiply", a, axis, dtype, keepdims)


def max_(b: Builder, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return _reduce(b, "maximum", a, axis, None, keepdims)


def min_(b: Builder, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return _reduce(b, "minimum", a, axis, None, keepdims)


def any_(b: Builder, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return _reduce(b, "logical_or", a, axis, None, keepdims)


def all_(b: Builder, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return _reduce(b, "logical_and", a, axis, None, keepdims)


def mean_(b: Builder, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    if isinstance(a, Filtered) and axis is None:
        kind, count = a.values.kind, count_true(b, a.mask)
    else:
        a = as_tensor(b, a)
        axes = reductions.normalize_axes(b, axis, len(a.shape))
        kind, count = a.kind, size_of(b, tuple(a.shape[along] for along in axes))
    kind = kind if kind.code in "fc" else FLOAT64
    total = _reduce(b, "add", a, axis, kind.dtype, keepdims)
    return operators.apply_ufunc(b, "divide", total, from_poly(count))


def dot_(b: Builder, x: Any, y: Any) -> Any:
    left, right = as_tensor(b, x), as_tensor(b, y)
    if not left.shape or not right.shape:
        return operators.apply_ufunc(b, "multiply", left, right)
    if len(right.shape) > 2:
        raise b.refusal("np.dot with more than two dimensions on the right", "use @")
    return reductions.matmul(b, left, right)


def where_(b: Builder, condition: Any, x: Any, y: Any) -> Any:
    def compute(choice: Number, first: Number, second: Number) -> Number:
        kind = promote(kind_of(first), kind_of(second)).strong
        arms = cast(b, first, kind), cast(b, second, kind)
        return scalars.select(b, truth(b, choice), *arms)

    return elementwise(b, "where", compute, condition, x, y)


def real_(b: Builder, val: Any) -> Any:
    return attributes.component(b, val, "real")


def imag_(b: Builder, val: Any) -> Any:
    return attributes.component(b, val, "imag")


def round_(b: Builder, a: Any) -> Any:
    def compute(x: Number) -> Number:
        return x if kind_of(x).is_integer else scalars.ufunc(b, "rint", x)

    return elementwise(b, "round", compute, as_operand(b, a))


def _clip_at(b: Builder, name: str, x: Number, bound: Number, own: Kind) -> Number:
    """NumPy drops a Python integer that is beyond the array's kind, `own`."""
    if not own.is_integer or kind_of(bound) != INT:
        return scalars.binary(b, name, x, bound)
    is_upper = name == "minimum"
    limit = own.limits[is_upper]
    if isinstance(bound, Scalar) and abs(limit) >= 2**63 - 1:
        return scalars.binary(b, name, x, bound)
    beyond = "greater_equal" if is_upper else "less_equal"
    is_dropped = truth(b, scalars.operate(b, beyond, bound, limit))
    if is_dropped is True:
        return x
    bound = scalars.select(b, is_dropped, 0, bound)
    return scalars.select(b, is_dropped, x, scalars.binary(b, name, x, bound))


def clip_(b: Builder, a: Any, a_min: Any, a_max: Any) -> Any:
    given = {"maximum": a_min, "minimum": a_max}
    bounds = {name: x for name, x in given.items() if x is not None}

    def compute(x: Number, *ends: Number) -> Number:
        own = kind_of(x)
        x = cast(b, x, functools.reduce(promote, map(kind_of, ends), own))
        for name, bound in zip(bounds, ends, strict=True):
            x = _clip_at(b, name, x, bound, own)
        return x

    operands = as_operand(b, a), *bounds.values()
    return elementwise(b, ("clip", *bounds), compute, *operands, cost=3)


def clip_method(b: Builder, a: Any, min: Any = None, max: Any = None) -> Any:
    return clip_(b, a, min, max)


def copy_(b: Builder, a: Any) -> Any:
    return shaping.array(b, a)


def shape_(b: Builder, a: Any) -> Any:
    return attributes.get_attribute(b, as_tensor(b, a), "shape")


def size_(b: Builder, a: Any) -> Any:
    return attributes.get_attribute(b, as_tensor(b, a), "size")


def ndim_(b: Builder, a: Any) -> Any:
    return len(as_tensor(b, a).shape)


def dtype_(b: Builder, dtype: Any) -> Any:
    return kind_of_dtype(b, dtype).dtype


def _limits(b: Builder, describe: Any, dtype: Any, codes: str) -> Any:
    kind: Kind = kind_of_dtype(b, dtype)
    if kind.code not in codes:
        raise AlwaysRaisesError(ValueError, f"{describe.__name__} does not take {kind}")
    return describe(kind.dtype)


def finfo_(b: Builder, dtype: Any) -> Any:
    return _limits(b, np.finfo, dtype, "fc")


def iinfo_(b: Builder, dtype: Any) -> Any:
    return _limits(b, np.iinfo, dtype, "iu")


def construct(b: Builder, scalar_type: Any, value: Any) -> Any:
    """`np.float32(value)` and its like."""
    if is_number(value):
        change = for_element if kind_of(value).is_python else cast
        return change(b, value, kind_of_dtype(b, scalar_type))
    tensor = shaping.asarray(b, value, scalar_type)
    return tensor if tensor.shape else element(b, tensor, [])


def _as_one(values: tuple[Any, ...]) -> Any:
    return (
        values[0] if len(values) == 1 and fixed_items(values[0]) is not None else values
    )


def reshape_method(b: Builder, a: Any, *shape: Any) -> Any:
    if not shape:
        raise AlwaysRaisesError(TypeError, "reshape() takes a shape")
    return views.reshape(b, a, _as_one(shape))


def transpose_method(b: Builder, a: Any, *axes: Any) -> Any:
    if is_number(a) and not axes:
        return a
    return shaping.transpose(b, a, None if axes in ((), (None,)) else _as_one(axes))


def copy_method(b: Builder, a: Any) -> Any:
    return a if is_number(a) else shaping.in_c_order(b, a)


def conjugate_method(b: Builder, a: Any) -> Any:
    """Unlike the ufunc, it gives a real array itself."""
    if is_number(a):
        return a if kind_of(a) == BOOL.strong else scalars.unary(b, "conjugate", a)
    is_complex = getattr(a, "values", a).kind.code == "c"
    return operators.apply_ufunc(b, "conjugate", a) if is_complex else a


def fill_method(b: Builder, a: Any, value: Any) -> None:
    if is_number(a) or not is_number(value):
        raise b.refusal("this 'fill'", "fill an array with a number")
    set_value(b, a, ..., value)


def item_method(b: Builder, a: Any) -> Number:
    tensor = as_tensor(b, a)
    message = "can only convert an array of size 1 to a Python scalar, not one of {}"
    ensure_equal(b, size_of(b, tensor.shape), Poly(1), message)
    number = element(b, tensor, [Poly()] * len(tensor.shape))
    if tensor.kind.is_integer:
        return from_poly(to_poly(b, number))
    return cast(b, number, kind_of(tensor.kind.dtype.type(0).item()))
