"""NumPy's ufuncs and reductions, with the arguments that Nu supports."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import attributes, operators, reductions, scalars, shaping
from .arrays import Array, Filtered, element, size_of
from .checks import ensure_equal
from .indexing import set_value
from .ir import AlwaysRaisesError, Builder
from .iteration import fixed_items
from .nests import as_tensor, count_true, elementwise, settle, with_new_axes
from .numbers import (
    FLOAT64,
    Kind,
    Number,
    Scalar,
    cast,
    convert,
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
    target = settle(b, outputs[0])
    if not isinstance(target, Array):
        raise AlwaysRaisesError(TypeError, "'out' must be an array")
    operators.store_result(b, name, target, result)
    return target


def ufunc_outer(b: Builder, ufunc: Any, x: Any, y: Any) -> Any:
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

    return elementwise(b, "round", compute, a)


def copy_(b: Builder, a: Any) -> Any:
    return a if is_number(a) else shaping.array(b, a)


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
        return convert(b, value, kind_of_dtype(b, scalar_type))
    return shaping.asarray(b, value, scalar_type)


def _as_one(values: tuple[Any, ...]) -> Any:
    return (
        values[0] if len(values) == 1 and fixed_items(values[0]) is not None else values
    )


def reshape_method(b: Builder, a: Any, *shape: Any) -> Any:
    return shaping.reshape(b, a, _as_one(shape))


def transpose_method(b: Builder, a: Any, *axes: Any) -> Any:
    return shaping.transpose(b, a, _as_one(axes) if axes else None)


def fill_method(b: Builder, a: Any, value: Any) -> None:
    set_value(b, a, ..., value)


def item_method(b: Builder, a: Any) -> Number:
    tensor = as_tensor(b, a)
    message = "can only convert an array of size 1 to a Python scalar, not one of {}"
    ensure_equal(b, size_of(b, tensor.shape), Poly(1), message)
    number = element(b, tensor, [Poly()] * len(tensor.shape))
    if tensor.kind.is_integer:
        return from_poly(to_poly(b, number))
    return cast(b, number, kind_of(tensor.kind.dtype.type(0).item()))
