"""Python's built-in functions, and those of `math` and `cmath`."""

from __future__ import annotations

import cmath
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from . import iteration, operators, prelude, reals, scalars
from .arrays import Array, Lazy, element
from .checks import both, check, opposite
from .control import Iteration
from .indexing import Slice
from .ir import AlwaysRaisesError, Builder
from .iteration import Nest, Range
from .lists import List, StoredList, make_list
from .nests import settle
from .numbers import (
    BOOL,
    COMPLEX,
    FLOAT,
    Number,
    Scalar,
    cast,
    from_poly,
    from_truth,
    is_number,
    kind_of,
    make,
    parts,
    to_integer,
    truth,
)
from .polynomial import Poly

if TYPE_CHECKING:
    from .statements import Frame

_DOMAIN = "math domain error"
# The rest never raise, or only outside their domain.
_GROWING = ("exp", "exp2", "expm1", "sinh", "cosh", "gamma")
_TOTAL = (
    "cbrt",
    "tanh",
    "atan",
    "asinh",
    "atan2",
    "erf",
    "erfc",
    "copysign",
    "fabs",
    "hypot",
)


def _number(b: Builder, value: Any, allows_complex: bool = False) -> Number:
    if isinstance(value, Array | Lazy) and not value.shape:
        value = element(b, value, [])
    if isinstance(value, str):
        raise b.refusal("the conversion of this string", "write the number")
    if is_number(value) and kind_of(value).code == "c" and not allows_complex:
        raise b.refusal("a complex number in place of a real one", "write z.real")
    if not is_number(value):
        raise AlwaysRaisesError(TypeError, "the argument must be a real number")
    return value


def _fold(function: Any, *numbers: Any) -> Any:
    try:
        return function(*numbers)
    except (ArithmeticError, TypeError, ValueError) as error:
        raise AlwaysRaisesError(type(error), str(error)) from None


def math_function(b: Builder, *values: Any, name: str) -> Number:
    numbers = [to_float(b, value) for value in values]
    if not any(isinstance(number, Scalar) for number in numbers):
        folded: float = _fold(getattr(math, name), *numbers)
        return folded
    if len(numbers) != 1 + (name in ("atan2", "copysign", "fmod", "hypot")):
        raise b.refusal(f"math.{name} of {len(numbers)} numbers", "nest several calls")
    operands = [parts(b, number)[0] for number in numbers]
    x, zero = operands[0], b.zero("f64")
    result = reals.function(b, "arc" + name[1:] if name[0] == "a" else name, *operands)
    if name in ("sqrt", "log", "log2", "log10"):
        is_inside = b.compare("uge" if name == "sqrt" else "ugt", x, zero)
        check(b, is_inside, ValueError, _DOMAIN, may_wait=True)
    elif name in ("sin", "cos", "tan"):
        scalars.check_range(b, x, [], ValueError, _DOMAIN)
    elif name not in _TOTAL:
        if name == "gamma":
            check(b, b.compare("une", x, zero), ValueError, _DOMAIN, may_wait=True)
        if name not in _GROWING or name == "gamma":
            scalars.check_domain(b, result, operands, _DOMAIN)
        error = (
            (OverflowError, "math range error")
            if name in _GROWING
            else (ValueError, _DOMAIN)
        )
        scalars.check_range(b, result, operands, *error)
    return make(FLOAT, result)


def math_plain(b: Builder, x: Any, *, name: str) -> Number:
    if name not in ("floor", "ceil", "trunc"):
        return scalars.unary(b, name, to_float(b, x))
    return to_integer(b, scalars.unary(b, name, _number(b, x)))


def logarithm(b: Builder, x: Any, base: Any = None) -> Number:
    result = math_function(b, x, name="log")
    if base is None:
        return result
    return scalars.operate(b, "divide", result, math_function(b, base, name="log"))


def real_power(b: Builder, x: Any, y: Any) -> Number:
    numbers = to_float(b, x), to_float(b, y)
    if not any(isinstance(number, Scalar) for number in numbers):
        folded: float = _fold(math.pow, *numbers)
        return folded
    operands = [parts(b, number)[0] for number in numbers]
    result, zero = b.apply("math.powf", *operands), b.zero("f64")
    pole = both(
        b, b.compare("oeq", operands[0], zero), b.compare("olt", operands[1], zero)
    )
    check(b, opposite(b, pole), ValueError, _DOMAIN, may_wait=True)
    scalars.check_domain(b, result, operands, _DOMAIN)
    scalars.check_range(b, result, operands, OverflowError, "math range error")
    return make(FLOAT, result)


def complex_function(b: Builder, z: Any, *, name: str) -> Number:
    number = to_complex(b, z)
    if not isinstance(number, Scalar):
        folded: complex = _fold(getattr(cmath, name), number)
        return folded
    if name == "log":
        check(b, truth(b, number), ValueError, _DOMAIN, may_wait=True)
    result = scalars.unary(b, name, number)
    for part in parts(b, result) if name == "exp" else ():
        scalars.check_range(
            b, part, list(parts(b, number)), OverflowError, "math range error"
        )
    return result


def apply_operator(b: Builder, *operands: Any, name: str) -> Any:
    if len(operands) != 2 - (name in ("negative", "positive", "invert", "absolute")):
        raise AlwaysRaisesError(TypeError, f"wrong number of arguments for '{name}'")
    return operators.operate(b, name, *operands)


def power(b: Builder, base: Any, exp: Any) -> Any:
    return operators.operate(b, "power", base, exp)


def to_bool(b: Builder, x: Any = False) -> Number:
    return from_truth(operators.truth_of(b, x))


def to_int(b: Builder, x: Any = 0) -> Number:
    return to_integer(b, _number(b, x))


def to_float(b: Builder, x: Any = 0.0) -> Number:
    if isinstance(x, str):
        folded: float = _fold(float, x)
        return folded
    return cast(b, _number(b, x), FLOAT)


def to_complex(b: Builder, real: Any = 0.0, imag: Any = None) -> Number:
    if imag is None:
        return cast(b, _number(b, real, allows_complex=True), COMPLEX)
    return make(COMPLEX, *parts(b, to_float(b, real)), *parts(b, to_float(b, imag)))


def round_(b: Builder, number: Any) -> Number:
    x = _number(b, number)
    if kind_of(x) == BOOL.strong:
        raise AlwaysRaisesError(TypeError, "NumPy's bool cannot be rounded")
    return to_integer(b, scalars.unary(b, "rint", x) if kind_of(x).code == "f" else x)


def length(b: Builder, value: Any) -> Number:
    return from_poly(operators.length_of(b, value))


def is_instance(b: Builder, value: Any, types: Any) -> bool:
    own: type = type(value)
    if is_number(value):
        kind = kind_of(value)
        own = type(cast(b, 0, kind))
    elif operators.is_array(value):
        own = np.ndarray
    elif isinstance(value, List | StoredList | Range):
        own = range if isinstance(value, Range) else list
    return bool(_fold(issubclass, own, types))


def to_tuple(b: Builder, items: Any = ()) -> tuple[Any, ...]:
    if (fixed := iteration.fixed_items(items)) is not None:
        return fixed
    count, get = iteration.by_position(b, items)
    if count.constant is None or count.constant > 256:
        raise b.refusal(
            "a tuple whose length is large or unknown", "use a list or an array"
        )
    return tuple(settle(b, get(Poly(at))) for at in range(count.constant))


def to_list(b: Builder, items: Any = ()) -> List | StoredList:
    if (fixed := iteration.fixed_items(items)) is not None:
        return make_list(b, fixed)
    return iteration.collect(b, iteration.iterate(b, items))


def make_slice(b: Builder, first: Any, stop: Any = ..., step: Any = None) -> Slice:
    return Slice(None, first, None) if stop is ... else Slice(first, stop, step)


def make_nest(b: Builder, *ranges: Any, directives: Any = "") -> Nest:
    if not ranges or not isinstance(directives, str):
        raise b.refusal("this nu.do", "give it ranges or counts, and a constant string")
    loops = (x if isinstance(x, Range) else iteration.make_range(b, x) for x in ranges)
    return Nest(tuple(loops), directives)


def make_index_nest(b: Builder, *shape: Any) -> Nest:
    extents = iteration.fixed_items(shape[0]) if len(shape) == 1 else None
    ranges = (
        iteration.make_range(b, x) for x in (shape if extents is None else extents)
    )
    return Nest(tuple(ranges), "", gives_tuples=True)


def map_(frame: Frame, function: Any, first: Any, *others: Any) -> Iteration:
    def step(item: Any, _: iteration.Guard, use: iteration.Consumer) -> None:
        use(frame.call(function, item if others else [item], {}))

    items = iteration.zipped(frame.b, first, *others) if others else first
    return iteration.transformed(iteration.iterate(frame.b, items), step, filters=False)


def filter_(frame: Frame, function: Any, iterable: Any) -> Iteration:
    def step(item: Any, guard: iteration.Guard, use: iteration.Consumer) -> None:
        item = settle(frame.b, item)
        verdict = item if function is None else frame.call(function, [item], {})
        guard(operators.truth_of(frame.b, verdict), lambda: use(item))

    return iteration.transformed(
        iteration.iterate(frame.b, iterable), step, filters=True
    )


def reduce(frame: Frame, function: Any, iterable: Any, initial: Any = ...) -> Any:
    if initial is ...:
        return frame.call(prelude.fold_from_first, [function, iterable, TypeError], {})
    return frame.call(prelude.fold, [function, iterable, initial], {})


def extreme(frame: Frame, *values: Any, function: Any) -> Any:
    b = frame.b
    items = iteration.fixed_items(values[0]) if len(values) == 1 else values
    if not items:
        return frame.call(prelude.fold_from_first, [function, *values, ValueError], {})
    if any(map(operators.is_array, items)):
        name = function.__name__
        raise b.refusal(f"'{name}' among arrays", f"use np.{name}imum")
    if not all(map(is_number, items)):
        raise b.refusal(f"'{function.__name__}' among these", "compare numbers")
    best = _number(b, items[0])
    for item in items[1:]:
        best = scalars.pick_extreme(b, function.__name__, best, _number(b, item))
    return best
