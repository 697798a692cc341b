"""Operators and ufuncs on single numbers. Each goes by its name in NumPy."""

import math
import operator
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from . import integers, reals
from .checks import (
    Truth,
    as_bit,
    assume,
    at_most,
    both,
    check,
    either,
    opposite,
    refuse_unless,
)
from .ir import AlwaysRaisesError, Builder, Ssa
from .numbers import (
    BOOL,
    FLOAT,
    FLOAT64,
    INT,
    INT64,
    Kind,
    Number,
    Scalar,
    cast,
    convert,
    from_poly,
    from_truth,
    kind_of,
    make,
    parts,
    promote,
    real_constant,
    to_poly,
    truth,
)
from .polynomial import Poly, bounded, extremum

OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "power": operator.pow,
    "left_shift": operator.lshift,
    "right_shift": operator.rshift,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "negative": operator.neg,
    "positive": operator.pos,
    "invert": operator.invert,
    "absolute": abs,
}
COMPARISONS = {
    "equal": "eq",
    "not_equal": "ne",
    "less": "lt",
    "less_equal": "le",
    "greater": "gt",
    "greater_equal": "ge",
}
_DOUBLE_BITS = 53
_LOGICAL = {"logical_and": "andi", "logical_or": "ori", "logical_xor": "xori"}
_EXTREMA = ("maximum", "minimum", "fmax", "fmin")
_CLASSES = ("isnan", "isinf", "isfinite")
_BITWISE = ("bitwise_and", "bitwise_or", "bitwise_xor")
_OTHERS = ("square", "sign", "conjugate", "logical_not", "degrees", "radians")
UFUNCS = {*OPERATORS, *_LOGICAL, *_EXTREMA, *_CLASSES, *_OTHERS, *reals.FUNCTIONS}


def _refuse_kind(name: str, kind: Kind) -> NoReturn:
    raise AlwaysRaisesError(TypeError, f"'{name}' is not defined for {kind}")


def _may_round(b: Builder, x: Number) -> bool:
    """Whether `x` may be a Python integer that no double equals."""
    if isinstance(x, Scalar):
        return x.kind == INT and to_poly(b, x).bits > _DOUBLE_BITS
    return type(x) is int and abs(x) > 2**_DOUBLE_BITS


def _real_parts(b: Builder, x: Number, y: Number, kind: Kind) -> list[Ssa]:
    """Two reals that compare as `x` and `y` do. Python does not round an integer."""
    if not kind.is_python or not (_may_round(b, x) or _may_round(b, y)):
        return [parts(b, cast(b, z, kind))[0] for z in (x, y)]
    if not _may_round(b, x):
        return _real_parts(b, y, x, kind)[::-1]
    if isinstance(x, int) and abs(x) > sys.float_info.max:
        raise b.refusal("an integer of this size", "write math.inf")
    rounded, other = (parts(b, cast(b, z, kind))[0] for z in (x, y))
    if not isinstance(y, Scalar) and abs(y) < 2**_DOUBLE_BITS:
        return [rounded, other]
    if isinstance(x, int):
        lost = real_constant(b, x - int(float(x)), "f64")
    else:
        # Each of these two parts is a double.
        masked = (
            b.apply("arith.andi", *parts(b, x), b.constant(m)) for m in (~4095, 4095)
        )
        high, low = (b.convert("arith.sitofp", part, "f64") for part in masked)
        lost = b.apply("arith.addf", b.apply("arith.subf", high, rounded), low)
    is_tie = b.compare("oeq", rounded, other)
    return [b.select(is_tie, lost, rounded), b.select(is_tie, b.zero("f64"), other)]


def _check_quotient(b: Builder, x: Number, y: Number) -> None:
    """Python rounds a quotient of integers once, and not its operands first."""
    if isinstance(y, int) and abs(y).bit_count() == 1:
        return
    holds: Truth = True
    for z in (x, y):
        if _may_round(b, z):
            poly, limit = to_poly(b, z), Poly(2**_DOUBLE_BITS)
            if not assume(b, limit - poly, limit + poly):
                fits = both(b, at_most(b, -limit, poly), at_most(b, poly, limit))
                holds = both(b, holds, fits)
    what = "'/' of Python integers beyond 2**53"
    refuse_unless(b, holds, what, "write float(x) / y, or use //", may_wait=True)


def _compare(b: Builder, name: str, x: Number, y: Number) -> Truth:
    order, kinds = COMPARISONS[name], (kind_of(x), kind_of(y))
    kind = promote(*kinds)
    if kind.code == "c":
        if order not in ("eq", "ne"):
            raise b.refusal(
                "an order among complex numbers", "compare abs(z) or z.real"
            )
        imaginary = [parts(b, cast(b, z, kind))[1] for z in (x, y)]
        pairs = _real_parts(b, x, y, kind), imaginary
        same = both(b, *(b.compare("oeq", *pair) for pair in pairs))
        return same if order == "eq" else opposite(b, same)
    if "f" in (kinds[0].code, kinds[1].code):
        predicate = "une" if order == "ne" else f"o{order}"
        return b.compare(predicate, *_real_parts(b, x, y, kind))

    # Integers are compared exactly, whatever their types.
    def fits(z: Number) -> bool:
        if kind_of(z) != INT:
            return kind.code != "f"
        return isinstance(z, int) and kind.limits[0] <= z <= kind.limits[1]

    if fits(x) and fits(y):
        values = [parts(b, cast(b, z, kind))[0] for z in (x, y)]
    elif Kind("u", 8) in kinds:
        kind = INT64
        names = ["arith.extsi" if k.code == "i" else "arith.extui" for k in kinds]
        values = [
            b.convert(extension, parts(b, z)[0], "i128")
            for extension, z in zip(names, (x, y), strict=True)
        ]
    else:
        kind = INT64
        left, right = to_poly(b, x), to_poly(b, y)
        if (gap := (left - right).constant) is not None:
            return bool(OPERATORS[name](gap, 0))
        values = [left.emit(b), right.emit(b)]
    sign = "" if order in ("eq", "ne") else "s" if kind.code == "i" else "u"
    return b.compare(sign + order, *values)


def select(b: Builder, choice: Truth, x: Number, y: Number) -> Number:
    kind = promote(kind_of(x), kind_of(y))
    x, y = convert(b, x, kind), convert(b, y, kind)
    if isinstance(choice, bool):
        return x if choice else y
    pairs = zip(parts(b, x), parts(b, y), strict=True)
    values = [b.select(choice, *pair) for pair in pairs]
    if kind.is_wide:
        bounded(values[0], max(to_poly(b, x).bits, to_poly(b, y).bits))
    return make(kind, *values)


def pick_extreme(b: Builder, name: str, x: Number, y: Number) -> Number:
    """As Python's `min` and `max` do: `x`, unless `y` is beyond it."""
    kind = promote(kind_of(x), kind_of(y))
    if not isinstance(x, Scalar) and not isinstance(y, Scalar):
        return (min if name == "min" else max)(x, y)  # type: ignore[type-var]
    if not kind.is_integer:
        beyond = _compare(b, "less" if name == "min" else "greater", y, x)
        return select(b, beyond, y, x)
    low, high = kind.limits
    for bound, other in ((x, y), (y, x)):
        if type(bound) is int and (bound > high if name == "min" else bound < low):
            return other
    if any(
        kind_of(z) == INT and not (isinstance(z, int) and low <= z <= high)
        for z in (x, y)
    ):
        kind = kind if kind.size == 8 else INT64
    x, y = convert(b, x, kind), convert(b, y, kind)
    if kind.is_wide:
        return from_poly(extremum(b, name, to_poly(b, x), to_poly(b, y)), kind)
    operation = f"arith.{name}{'s' if kind.code == 'i' else 'u'}i"
    return make(kind, b.apply(operation, *parts(b, x), *parts(b, y)))


def _extremum(b: Builder, name: str, x: Number, y: Number, kind: Kind) -> Number:
    direction = "max" if "max" in name else "min"
    if kind.code != "f":
        return pick_extreme(b, direction, x, y)
    (left,), (right,) = parts(b, x), parts(b, y)
    if name[0] == "f":
        return make(kind, b.apply(f"arith.{direction}numf", left, right))
    wins = b.compare("ogt" if direction == "max" else "olt", left, right)
    return select(b, either(b, wins, b.compare("uno", left, left)), x, y)


def _real_kind(b: Builder, kind: Kind) -> Kind:
    if kind.code in "fc":
        return kind
    if kind.size == 1:
        raise b.refusal(
            f"this function of {kind}, a float16", "convert it to float32 first"
        )
    return Kind("f", 4) if kind.size == 2 else FLOAT64


def _check_divisor(b: Builder, y: Number) -> None:
    message = "division by zero"
    poly = to_poly(b, y) if kind_of(y) == INT else None
    # Such a divisor is usually positive, which is easier to hoist.
    if poly and poly.sign > 0 and poly.is_affine and assume(b, poly - 1):
        return
    check(b, truth(b, y), ZeroDivisionError, message, may_wait=True)


def _real_power(b: Builder, x: Number, y: Number, kind: Kind) -> Number:
    (base,), (exponent,) = parts(b, x), parts(b, y)
    if not kind.is_python and not isinstance(y, Scalar) and y in (-1.5, -0.5, 1.5):
        return make(kind, reals.half_power(b, base, float(y.real)))
    is_square = not isinstance(y, Scalar) and y == 2
    value = b.apply(
        *(("arith.mulf", base, base) if is_square else ("math.powf", base, exponent))
    )
    if not kind.is_python:
        return make(kind, value)
    if not is_square:
        zero = b.zero(base.type)
        has_pole = both(
            b, b.compare("oeq", base, zero), b.compare("olt", exponent, zero)
        )
        message = "0.0 cannot be raised to a negative power"
        check(b, opposite(b, has_pole), ZeroDivisionError, message, may_wait=True)
        message = "this power of a negative number is complex; write complex(x) ** y"
        check_domain(b, value, [base, exponent], message)
    check_range(b, value, [base, exponent], OverflowError, "result out of range")
    return make(kind, value)


def check_domain(b: Builder, result: Ssa, operands: list[Ssa], message: str) -> None:
    """Python raises where NumPy makes a NaN."""
    had_nan = b.compare("uno", operands[0], operands[-1])
    is_fine = either(b, b.compare("ord", result, result), had_nan)
    check(b, is_fine, ValueError, message, may_wait=True)


def check_range(
    b: Builder, result: Ssa, operands: list[Ssa], kind: type[Exception], message: str
) -> None:
    """Python raises where NumPy makes an infinity."""
    infinity = real_constant(b, math.inf, result.type)
    is_fine: Truth = b.compare("une", b.apply("math.absf", result), infinity)
    for operand in operands:
        is_fine = either(b, is_fine, b.negate(reals.is_finite(b, operand)))
    check(b, is_fine, kind, message, may_wait=True)


def _complex_arithmetic(
    b: Builder, name: str, x: Number, y: Number, kind: Kind
) -> Number:
    if name == "power" and not isinstance(y, Scalar) and y in range(1, 9):
        result = x
        for _ in range(int(y.real) - 1):
            result = binary(b, "multiply", result, x)
        return result
    values = reals.complex_arithmetic(b, name, parts(b, x), parts(b, y))
    return make(kind, *values) if values else _refuse_kind(name, kind)


def _find_operand_kind(b: Builder, name: str, x: Number, y: Number) -> Kind:
    kind = promote(kind_of(x), kind_of(y))
    if name in reals.FUNCTIONS and not (name == "fmod" and kind.code in "biu"):
        return _real_kind(b, kind)
    if kind.code in "biu" and name == "divide":
        return FLOAT if kind.is_python else FLOAT64
    if kind == INT and name == "power" and isinstance(y, int) and y < 0:
        return FLOAT
    if kind.code != "b" or name in _BITWISE:
        return kind
    if kind.is_python:
        return INT
    if name == "subtract":
        _refuse_kind(name, kind)
    return kind if name in ("add", "multiply", *_EXTREMA) else Kind("i", 1)


def binary(b: Builder, name: str, x: Number, y: Number) -> Number:
    if name in COMPARISONS or name in _LOGICAL:
        is_python = kind_of(x).is_python and kind_of(y).is_python
        if name in COMPARISONS:
            holds = _compare(b, name, x, y)
        else:
            bits = [as_bit(b, truth(b, z)) for z in (x, y)]
            holds = b.apply(f"arith.{_LOGICAL[name]}", *bits)
        return from_truth(holds, BOOL if is_python else BOOL.strong)

    kind = _find_operand_kind(b, name, x, y)
    is_division = name in ("divide", "floor_divide", "remainder")
    if is_division and kind.is_python and kind != INT:
        _check_divisor(b, y)
        if kind_of(x).code in "bi" and kind_of(y).code in "bi":
            _check_quotient(b, x, y)
    x, y = convert(b, x, kind), convert(b, y, kind)
    if kind.code == "b":
        operation = (
            "andi" if name in ("multiply", "minimum", "fmin", "bitwise_and") else "ori"
        )
        operation = "xori" if name == "bitwise_xor" else operation
        return make(kind, b.apply(f"arith.{operation}", *parts(b, x), *parts(b, y)))
    if name in _EXTREMA:
        return _extremum(b, name, x, y, kind)
    if kind.is_integer:
        if name == "fmod":
            raise b.refusal("np.fmod of integers", "use %, or convert them to floats")
        return integers.arithmetic(b, name, x, y, kind)
    if kind.code == "c":
        return _complex_arithmetic(b, name, x, y, kind)
    if name in _BITWISE or name.endswith("shift"):
        _refuse_kind(name, kind)
    if name == "power":
        return _real_power(b, x, y, kind)
    method = reals.function if name in reals.FUNCTIONS else reals.arithmetic
    return make(kind, method(b, name, *parts(b, x), *parts(b, y)))


def _classify(b: Builder, name: str, x: Number) -> Truth:
    if kind_of(x).code not in "fc":
        return name == "isfinite"
    found: Truth = False
    for part in parts(b, x):
        predicate = {"isnan": "uno", "isinf": "oeq", "isfinite": "ueq"}[name]
        infinity = real_constant(b, math.inf, part.type)
        found = either(
            b, found, b.compare(predicate, b.apply("math.absf", part), infinity)
        )
    return opposite(b, found) if name == "isfinite" else found


def _function(b: Builder, name: str, x: Number) -> Number:
    if name in ("floor", "ceil", "trunc") and kind_of(x).code in "biu":
        return x
    kind = _real_kind(b, kind_of(x))
    x = cast(b, x, kind)
    if name in ("degrees", "radians"):
        factor = 180 / math.pi if name == "degrees" else math.pi / 180
        return binary(b, "multiply", x, factor)
    if kind.code == "f":
        return make(kind, reals.function(b, name, *parts(b, x)))
    values = reals.complex_function(b, name, parts(b, x))
    if not values:
        raise b.refusal(
            f"'{name}' of a complex number", "write it with exp, log and sqrt"
        )
    return make(kind, *values)


def _absolute(b: Builder, x: Number, kind: Kind) -> Number:
    if kind.code in "bu":
        return x
    if kind.code == "i":
        return pick_extreme(b, "max", x, integers.negative(b, x, kind))
    if kind.code == "c" and not kind.is_python:
        return make(kind.real, reals.modulus(b, parts(b, x)))
    name = "fabs" if kind.code == "f" else "hypot"
    return make(kind.real, reals.function(b, name, *parts(b, x)))


def _sign(b: Builder, x: Number, kind: Kind) -> Number:
    if kind.code in "bc":
        raise b.refusal(f"np.sign of {kind}", "write x / abs(x)")
    rest = x if kind.code == "u" else select(b, _compare(b, "less", x, 0), -1, x)
    rest = select(b, _compare(b, "equal", x, 0), 0, rest)
    return select(b, _compare(b, "greater", x, 0), 1, rest)


def unary(b: Builder, name: str, x: Number) -> Number:
    if name == "logical_not" or name in _CLASSES:
        holds = _classify(b, name, x) if name in _CLASSES else opposite(b, truth(b, x))
        return from_truth(holds, BOOL if kind_of(x).is_python else BOOL.strong)
    if name in reals.FUNCTIONS or name in ("degrees", "radians"):
        return _function(b, name, x)
    if kind_of(x) == BOOL:
        x = cast(b, x, INT)
    kind = kind_of(x)
    if name == "absolute":
        return _absolute(b, x, kind)
    if name == "sign":
        return _sign(b, x, kind)
    if name == "square":
        return binary(
            b, "multiply", x, cast(b, x, Kind("i", 1)) if kind.code == "b" else x
        )
    if name == "invert":
        if kind.code in "fc":
            _refuse_kind(name, kind)
        return binary(b, "bitwise_xor", x, cast(b, -1, kind))
    if name == "conjugate" and kind.code == "c":
        real, imaginary = parts(b, x)
        return make(kind, real, b.apply("arith.negf", imaginary))
    if kind.code == "b":
        return (
            cast(b, x, Kind("i", 1))
            if name == "conjugate"
            else _refuse_kind(name, kind)
        )
    if name != "negative":
        return x
    if kind.is_integer:
        return integers.negative(b, x, kind)
    return make(kind, *(b.apply("arith.negf", part) for part in parts(b, x)))


def component(b: Builder, x: Number, name: str) -> Number:
    """The "real" or "imag" part."""
    x = cast(b, x, INT) if kind_of(x) == BOOL else x
    kind = kind_of(x)
    if kind.code == "c":
        return make(kind.real, parts(b, x)[name == "imag"])
    return x if name == "real" else cast(b, 0, kind)


def _dispatch(b: Builder, name: str, operands: tuple[Number, ...]) -> Number:
    if len(operands) == 1:
        return unary(b, name, operands[0])
    return binary(b, name, operands[0], operands[1])


def ufunc(b: Builder, name: str, *operands: Number) -> Number:
    """NumPy's meaning, even if all the operands are Python's numbers."""
    if all(kind_of(x).is_python for x in operands):
        operands = tuple(convert(b, x, kind_of(x).strong) for x in operands)
    return _dispatch(b, name, operands)


def operate(b: Builder, name: str, *operands: Number) -> Number:
    """Python's operator. The interpreter folds those on constants."""
    if any(isinstance(x, Scalar | np.generic) for x in operands):
        return _dispatch(b, name, operands)
    base, count = operands[0], operands[-1]
    is_huge = type(count) is int and count > 4096 and base not in (-1, 0, 1)
    if name in ("power", "left_shift") and type(base) is int and is_huge:
        raise b.refusal("an integer of this size", "stay within 64 bits")
    try:
        result: Number = OPERATORS[name](*operands)
    except (ArithmeticError, TypeError, ValueError) as error:
        raise AlwaysRaisesError(type(error), str(error)) from None
    return result
