"""Arithmetic on real and complex numbers, in the order that NumPy uses."""

import math
from collections.abc import Sequence

from .ir import Builder, Ssa
from .numbers import real_constant

Parts = Sequence[Ssa]

_SAME_NAMES = """
    sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh floor ceil
    trunc erf erfc copysign
"""
# NumPy's name, and the operation or the function of the C library.
FUNCTIONS = {
    **{name: f"math.{name}" for name in _SAME_NAMES.split()},
    **{
        f"arc{name}": f"math.a{name}"
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")
    },
    "rint": "math.roundeven",
    "fabs": "math.absf",
    "fmod": "arith.remf",
    "hypot": "hypot",
    "gamma": "tgamma",
}
_SIMPLE = {
    "add": "arith.addf",
    "subtract": "arith.subf",
    "multiply": "arith.mulf",
    "divide": "arith.divf",
    "power": "math.powf",
}


def function(b: Builder, name: str, *operands: Ssa) -> Ssa:
    callee, type_ = FUNCTIONS[name], operands[0].type
    if "." in callee:
        return b.apply(callee, *operands)
    callee += "f" * (type_ == "f32")
    values, types = ", ".join(map(str, operands)), ", ".join([type_] * len(operands))
    return b.op(f'nu.libm "{callee}"({values}) : ({types}) -> {type_}', type_)


def is_finite(b: Builder, x: Ssa) -> Ssa:
    infinity = real_constant(b, math.inf, x.type)
    return b.compare("olt", b.apply("math.absf", x), infinity)


def half_power(b: Builder, x: Ssa, exponent: float) -> Ssa:
    """`x` to the power of 1.5, -0.5 or -1.5. Vectors have roots, but no `pow`."""
    size, infinity = b.apply("math.absf", x), real_constant(b, math.inf, x.type)
    # Zero and infinity count as positive whatever their sign.
    is_negative = b.apply(
        "arith.andi",
        b.compare("olt", x, b.zero(x.type)),
        b.compare("olt", size, infinity),
    )
    root = b.apply("math.sqrt", b.select(is_negative, x, size))
    if exponent > 0:
        return b.apply("arith.mulf", size, root)
    inverse = b.apply("arith.divf", real_constant(b, 1.0, x.type), root)
    return inverse if exponent == -0.5 else b.apply("arith.divf", inverse, size)


def _divide_with_rest(b: Builder, x: Ssa, y: Ssa) -> tuple[Ssa, Ssa]:
    zero, half, one = (real_constant(b, v, x.type) for v in (0.0, 0.5, 1.0))
    rest = b.apply("arith.remf", x, y)
    whole = b.apply("arith.divf", b.apply("arith.subf", x, rest), y)
    has_rest = b.compare("une", rest, zero)
    differ = b.apply("arith.xori", *(b.compare("olt", v, zero) for v in (y, rest)))
    moves = b.apply("arith.andi", has_rest, differ)
    rest = b.select(moves, b.apply("arith.addf", rest, y), rest)
    rest = b.select(has_rest, rest, b.apply("math.copysign", zero, y))
    whole = b.select(moves, b.apply("arith.subf", whole, one), whole)
    floor = b.apply("math.floor", whole)
    is_short = b.compare("ogt", b.apply("arith.subf", whole, floor), half)
    floor = b.select(is_short, b.apply("arith.addf", floor, one), floor)
    plain = b.apply("arith.divf", x, y)
    signed_zero = b.apply("math.copysign", zero, plain)
    floor = b.select(b.compare("une", whole, zero), floor, signed_zero)
    return b.select(b.compare("oeq", y, zero), plain, floor), rest


def arithmetic(b: Builder, name: str, x: Ssa, y: Ssa) -> Ssa:
    if name in _SIMPLE:
        return b.apply(_SIMPLE[name], x, y)
    return _divide_with_rest(b, x, y)[name == "remainder"]


def _multiply(b: Builder, x: Parts, y: Parts) -> Parts:
    def term(i: int, j: int) -> Ssa:
        return b.apply("arith.mulf", x[i], y[j])

    return (
        b.apply("arith.subf", term(0, 0), term(1, 1)),
        b.apply("arith.addf", term(0, 1), term(1, 0)),
    )


def _divide(b: Builder, x: Parts, y: Parts) -> Parts:
    """Smith's method, which divides by the larger part."""
    is_flat = b.compare("oge", *(b.apply("math.absf", part) for part in y))
    large, small = b.select(is_flat, *y), b.select(is_flat, y[1], y[0])
    first, second = b.select(is_flat, *x), b.select(is_flat, x[1], x[0])
    zero = b.zero(large.type)
    ratio = b.apply("arith.divf", small, large)
    ratio = b.select(b.compare("oeq", large, zero), zero, ratio)
    scale = b.apply("arith.addf", large, b.apply("arith.mulf", small, ratio))
    real = b.apply("arith.addf", first, b.apply("arith.mulf", second, ratio))
    turned = b.apply("arith.mulf", first, ratio)
    imaginary = b.select(
        is_flat,
        b.apply("arith.subf", second, turned),
        b.apply("arith.subf", turned, second),
    )
    return [b.apply("arith.divf", part, scale) for part in (real, imaginary)]


def modulus(b: Builder, z: Parts) -> Ssa:
    """As NumPy's vector code finds it, by scaling with the larger part."""
    x, y = (b.apply("math.absf", part) for part in z)
    is_flat = b.compare("oge", x, y)
    large, small = b.select(is_flat, x, y), b.select(is_flat, y, x)
    one, infinity = (real_constant(b, v, x.type) for v in (1.0, math.inf))
    ratio = b.select(b.compare("oeq", x, y), one, b.apply("arith.divf", small, large))
    square = b.apply("arith.addf", b.apply("arith.mulf", ratio, ratio), one)
    result = b.apply("arith.mulf", large, b.apply("math.sqrt", square))
    is_infinite = b.apply("arith.ori", *(b.compare("oeq", v, infinity) for v in (x, y)))
    return b.select(is_infinite, infinity, result)


def _square_root(b: Builder, z: Parts) -> Parts:
    zero, half = (real_constant(b, v, z[0].type) for v in (0.0, 0.5))
    halves = [function(b, "hypot", *z), b.apply("math.absf", z[0])]
    mean = b.apply("arith.addf", *(b.apply("arith.mulf", x, half) for x in halves))
    large = b.apply("math.sqrt", mean)
    small = b.apply("arith.divf", b.apply("arith.mulf", z[1], half), large)
    small = b.select(b.compare("oeq", large, zero), z[1], small)
    is_right = b.compare("oge", z[0], zero)
    return (
        b.select(is_right, large, b.apply("math.absf", small)),
        b.select(is_right, small, b.apply("math.copysign", large, z[1])),
    )


def complex_function(b: Builder, name: str, z: Parts) -> Parts | None:
    if name == "exp":
        size = function(b, "exp", z[0])
        real, imaginary = (
            b.apply("arith.mulf", size, function(b, turn, z[1]))
            for turn in ("cos", "sin")
        )
        return real, b.select(
            b.compare("oeq", z[1], b.zero(size.type)), z[1], imaginary
        )
    if name == "log":
        size = function(b, "hypot", *z)
        return function(b, "log", size), function(b, "arctan2", z[1], z[0])
    return _square_root(b, z) if name == "sqrt" else None


def _power(b: Builder, x: Parts, y: Parts) -> Parts:
    logarithm = complex_function(b, "log", x) or x
    result = complex_function(b, "exp", _multiply(b, y, logarithm)) or x
    zero, one = (real_constant(b, v, x[0].type) for v in (0.0, 1.0))

    def is_zero(z: Parts) -> Ssa:
        return b.apply("arith.andi", *(b.compare("oeq", part, zero) for part in z))

    vanishes = b.apply("arith.andi", is_zero(x), b.compare("ogt", y[0], zero))
    return [
        b.select(is_zero(y), unit, b.select(vanishes, zero, part))
        for unit, part in zip((one, zero), result, strict=True)
    ]


def complex_arithmetic(b: Builder, name: str, x: Parts, y: Parts) -> Parts | None:
    if name in ("add", "subtract"):
        return [b.apply(_SIMPLE[name], *pair) for pair in zip(x, y, strict=True)]
    method = {"multiply": _multiply, "divide": _divide, "power": _power}.get(name)
    return method(b, x, y) if method else None
