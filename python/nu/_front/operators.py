"""Python's operators, on whatever values they are given."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import reductions, scalars
from .arrays import Array, Filtered, Lazy, element, size_of
from .attributes import Method
from .checks import Truth, both, either, ensure_equal, equal, opposite
from .control import Iteration
from .ir import AlwaysRaisesError, Builder
from .iteration import Range, collect, counting, fixed_items, iterate
from .lists import List, StoredList, make_list
from .nests import as_tensor, assign, elementwise, settle
from .numbers import Number, Scalar, from_truth, is_number, kind_of, to_poly, truth
from .polynomial import Poly

_CHEAP = ("add", "subtract", "multiply", "negative", "absolute", *scalars.COMPARISONS)


def is_array(value: object) -> bool:
    return isinstance(value, Array | Lazy | Filtered)


def is_pending(value: object) -> bool:
    """Whether `value` is still to be computed from other arrays."""
    if type(value) is tuple:
        return any(map(is_pending, value))
    if isinstance(value, Method):
        return is_pending(value.receiver)
    return isinstance(value, Lazy | Filtered)


def apply_ufunc(b: Builder, name: str, *operands: Any) -> Any:
    if name == "matmul":
        return reductions.matmul(b, *operands)
    exponent = operands[-1]
    is_root = name == "power" and type(exponent) is float and exponent == 0.5
    # NumPy takes this short cut too.
    if (
        is_root
        and isinstance(base := operands[0], Array | Lazy)
        and base.kind.code in "fc"
    ):
        name, operands = "sqrt", operands[:1]

    def compute(*numbers: Number) -> Number:
        return scalars.ufunc(b, name, *numbers)

    return elementwise(b, name, compute, *operands, cost=1 if name in _CHEAP else 3)


def _operate_on_sequences(b: Builder, name: str, x: Any, y: Any) -> Any:
    if name == "multiply" and is_number(x):
        x, y = y, x
    left, right = fixed_items(x), fixed_items(y)
    build: Callable[[Any], Any] = tuple
    if isinstance(x, List):
        build = lambda items: make_list(b, items)  # noqa: E731
    if left is not None and name == "multiply" and is_number(y):
        count = to_poly(b, y)
        if count.constant is not None and count.constant * len(left) <= 256:
            # Each repeat is the same array.
            return build(settle(b, left) * count.constant)
        if isinstance(x, List) and len(left) == 1:
            return collect(b, counting(count, lambda _: left[0]))
    elif left is not None and right is not None and type(x) is type(y):
        if name == "add":
            return build(left + right)
        if name in ("equal", "not_equal"):
            same: Truth = len(left) == len(right)
            for pair in zip(left, right, strict=False):
                same = both(b, same, truth_of(b, operate(b, "equal", *pair)))
            return from_truth(same if name == "equal" else opposite(b, same))
    raise b.refusal(f"'{name}' of these tuples or lists", "convert them with np.array")


def _is_plain(value: object) -> bool:
    return value is None or isinstance(value, str | type | np.dtype)


def operate(b: Builder, name: str, *operands: Any) -> Any:
    if all(map(is_number, operands)) and name != "matmul":
        return scalars.operate(b, name, *operands)
    if any(map(_is_plain, operands)):
        if name in ("equal", "not_equal") and not any(map(is_array, operands)):
            is_equal = all(map(_is_plain, operands)) and operands[0] == operands[1]
            return bool(is_equal) == (name == "equal")
        raise b.refusal(
            f"'{name}' of a string, a type or None", "use numbers and arrays"
        )
    if not any(map(is_array, operands)):
        if len(operands) == 1:
            raise AlwaysRaisesError(TypeError, f"bad operand type for '{name}'")
        return _operate_on_sequences(b, name, *operands)
    # NumPy's operator squares, which gives a smaller type than its ufunc does.
    if name == "power" and type(operands[1]) is int and operands[1] == 2:
        base = operands[0]
        if getattr(base, "values", base).kind.code == "b":
            return apply_ufunc(b, "square", base)
    return apply_ufunc(b, name, *operands)


def check_output(name: str, result: Any, target: Any) -> None:
    """`out=` and `+=` refuse to change the category of a number."""
    given, wanted = (getattr(x, "values", x).kind for x in (result, target))
    if not np.can_cast(given.dtype, wanted.dtype, "same_kind"):
        message = f"cannot cast the output of '{name}' from {given} to {wanted}"
        raise AlwaysRaisesError(TypeError, message)


def store_result(b: Builder, name: str, target: Array, result: Any) -> None:
    tensor = as_tensor(b, result)
    check_output(name, tensor, target)
    if len(tensor.shape) > len(target.shape):
        raise AlwaysRaisesError(ValueError, "the output has too few dimensions")
    assign(b, target, tensor)


def length_of(b: Builder, value: Any) -> Poly:
    if (items := fixed_items(value)) is not None:
        return Poly(len(items))
    if isinstance(value, str):
        return Poly(len(value))
    if isinstance(value, Range):
        return iterate(b, value).count(b)
    if isinstance(value, StoredList):
        return value.array.shape[0]
    if is_array(value) and (shape := as_tensor(b, value).shape):
        return shape[0]
    raise AlwaysRaisesError(TypeError, "this object has no len()")


def truth_of(b: Builder, value: Any) -> Truth:
    if is_number(value):
        return truth(b, value)
    if is_array(value):
        tensor = as_tensor(b, value)
        message = "the truth value of an array of {} elements is ambiguous"
        ensure_equal(b, size_of(b, tensor.shape), Poly(1), message)
        return truth(b, element(b, tensor, [Poly()] * len(tensor.shape)))
    if isinstance(value, List | StoredList | Range):
        return opposite(b, equal(b, length_of(b, value), Poly()))
    return isinstance(value, Iteration) or bool(value)


def contains(b: Builder, container: Any, value: Any) -> Truth:
    if is_array(container):
        matches = operate(b, "equal", container, value)
        return truth(b, reductions.reduce(b, "logical_or", matches))
    items = fixed_items(container)
    if items is None:
        raise b.refusal(
            "'in' on this object", "compare with the bounds, or use a tuple"
        )
    found: Truth = False
    for item in items:
        found = either(b, found, truth_of(b, operate(b, "equal", value, item)))
    return found


def is_identical(b: Builder, x: Any, y: Any) -> Truth:
    if x is None or y is None or not any(is_array(z) or is_number(z) for z in (x, y)):
        return x is y
    if isinstance(x, bool) and is_number(y) and not isinstance(y, Scalar):
        return x is y
    if isinstance(x, bool) and isinstance(y, Scalar) and y.kind == kind_of(x):
        return truth(b, y) if x else opposite(b, truth(b, y))
    raise b.refusal("'is' between numbers or arrays", "use ==")
