"""Arithmetic on integers. NumPy's wrap; Python's raise beyond 64 bits."""

from .checks import as_bit, assume, at_most, both, check, either, ensure_order, likely
from .ir import Block, Builder, Ssa
from .numbers import INT, Kind, Number, Scalar, from_poly, make, parts, to_poly
from .polynomial import Poly, bounded, quotient

_OVERFLOW = "this Python integer needs more than 64 bits; np.int64 would wrap"
_SIMPLE = {
    "add": "arith.addi",
    "subtract": "arith.subi",
    "multiply": "arith.muli",
    "bitwise_and": "arith.andi",
    "bitwise_or": "arith.ori",
    "bitwise_xor": "arith.xori",
}
# Adding a size or an index to a running total is not checked, so that such
# totals stay reductions.
_INDEX_BITS = 44


def _is_within(b: Builder, x: Poly, bits: int) -> Ssa | bool:
    limit = Poly(2**bits)
    return x.bits <= bits or both(b, at_most(b, -limit, x), at_most(b, x, limit))


def _check_overflow(b: Builder, name: str, x: Poly, y: Poly) -> Poly:
    bits = 31 if name == "multiply" else 61
    left, right = x.emit(b), y.emit(b)
    result = b.apply(_SIMPLE[name], left, right)
    if name == "multiply":
        # The product of the doubles shows a wrap, which is off by 2**64.
        reals = [b.convert("arith.sitofp", v, "f64") for v in (left, right, result)]
        error = b.apply("arith.subf", b.apply("arith.mulf", *reals[:2]), reals[2])
        is_exact = b.compare(
            "olt", b.apply("math.absf", error), b.constant("1.0e18", "f64")
        )
    else:
        moved = b.compare("slt" if name == "add" else "sgt", result, left)
        is_exact = b.compare("eq", moved, b.compare("slt", right, b.constant(0)))
    are_small = both(b, _is_within(b, x, bits), _is_within(b, y, bits))
    if not is_exact.is_fixed:
        is_exact = as_bit(b, either(b, likely(b, are_small), is_exact))
    check(b, is_exact, OverflowError, _OVERFLOW, may_wait=True)
    return Poly(result)


def _wide_arithmetic(b: Builder, name: str, x: Poly, y: Poly, kind: Kind) -> Poly:
    result = x + y if name == "add" else x - y if name == "subtract" else x * y
    is_short = len(result.terms) <= 16
    if result.bits < 63 and is_short:
        return result
    if name == "multiply" and is_short:
        limit = Poly(2**30)
        large = [z for z in (x, y) if z.bits > 30]
        if assume(b, *[side for z in large for side in (limit - z, limit + z)]):
            # The product keeps its form, but not the bound that its terms give.
            value = bounded(result.emit(b), 60)
            return value if result.is_fixed else _with_span(value, result)
    is_total = name != "multiply" and min(x.bits, y.bits) <= _INDEX_BITS
    if kind.is_python and result.bits >= 63 and (result.is_fixed or not is_total):
        return _check_overflow(b, name, x, y)
    return bounded(b.apply(_SIMPLE[name], x.emit(b), y.emit(b)), result.bits)


def _with_span(value: Poly, low: Poly, high: Poly | None = None) -> Poly:
    (atom,) = value.atoms()
    if atom not in low.atoms():
        atom.span = low, low if high is None else high
    return value


def _divide_by_positive(b: Builder, name: str, x: Poly, y: Poly) -> Poly | None:
    divisor = y.constant
    if divisor is not None:
        whole = quotient(b, x, divisor)
        if name == "floor_divide":
            return whole
        if x.is_affine and x.bits < 62:
            return x - whole * divisor
        if divisor & (divisor - 1) == 0:
            rest = b.apply("arith.andi", x.emit(b), b.constant(divisor - 1))
        else:
            rest = (x - whole * divisor).emit(b)
        return _with_span(bounded(rest, y.bits), Poly(0), y - 1)
    if x.is_fixed and y.is_fixed:
        safe = b.apply("arith.maxsi", y.emit(b), b.constant(1))
        whole = bounded(b.apply("arith.floordivsi", x.emit(b), safe), x.bits)
        if name == "floor_divide":
            return whole
        return bounded((x - whole * y).emit(b), y.bits)
    # A periodic subscript starts at most one period below zero.
    shifted = x if name == "floor_divide" or x.sign > 0 else x + y
    if not assume(b, shifted):
        return None
    operation = "arith.divsi" if name == "floor_divide" else "arith.remsi"
    value = b.op(f"{operation} {shifted.emit(b)}, {y.emit(b)} : i64", "i64")
    if name == "floor_divide":
        return bounded(value, x.bits)
    return _with_span(bounded(value, y.bits), Poly(0), y - 1)


def _divide(b: Builder, name: str, x: Number, y: Number, kind: Kind) -> Number:
    is_positive = False
    if kind.is_wide:
        top, bottom = to_poly(b, x), to_poly(b, y)
        is_positive = assume(b, bottom - 1)
        if is_positive and (poly := _divide_by_positive(b, name, top, bottom)):
            return from_poly(poly, kind)
    (left,), (right,) = parts(b, x), parts(b, y)
    zero, one = b.zero(left.type), b.constant(1, left.type)
    is_zero = b.compare("eq", right, zero)
    if kind.is_python and not is_positive:
        message = "integer division or modulo by zero"
        check(b, b.negate(is_zero), ZeroDivisionError, message, may_wait=True)
    # The hardware traps on zero, and on the least number over -1.
    traps = is_zero
    if kind.code == "i":
        is_minus_one = b.compare("eq", right, b.constant(-1, left.type))
        traps = b.apply("arith.ori", is_zero, is_minus_one)
    safe = b.select(traps, one, right)
    operation = "arith.floordivsi" if kind.code == "i" else "arith.divui"
    whole = b.op(f"{operation} {left}, {safe} : {left.type}", left.type)
    if name == "floor_divide":
        return make(kind, b.select(traps, b.apply("arith.muli", left, right), whole))
    rest = b.apply("arith.subi", left, b.apply("arith.muli", whole, safe))
    if is_positive:
        poly = _with_span(bounded(rest, bottom.bits), Poly(0), bottom - 1)
        return from_poly(poly, kind)
    return make(kind, rest)


def _shift(b: Builder, name: str, x: Number, y: Number, kind: Kind) -> Number:
    count = to_poly(b, y).constant if kind.is_wide else None
    if count is not None and 0 <= count < 63:
        if name == "left_shift":
            return arithmetic(b, "multiply", x, from_poly(Poly(2**count), kind), kind)
        return from_poly(quotient(b, to_poly(b, x), 2**count), kind)
    if kind.is_python:
        chain = [Poly(0), to_poly(b, y)]
        ensure_order(b, chain, ValueError, "negative shift count", may_wait=True)
    (left,), (right,) = parts(b, x), parts(b, y)
    most = b.constant(8 * kind.size - 1, left.type)
    bits = b.apply("arith.minui", right, most)
    if name == "right_shift" and kind.code == "i":
        return make(kind, b.apply("arith.shrsi", left, bits))
    moved = b.apply("arith.shli" if name == "left_shift" else "arith.shrui", left, bits)
    result = b.select(b.compare("ule", right, most), moved, b.zero(left.type))
    if kind.is_python:
        is_exact = b.compare("eq", b.apply("arith.shrsi", result, bits), left)
        check(b, is_exact, OverflowError, _OVERFLOW, may_wait=True)
    return make(kind, result)


def _power(b: Builder, x: Number, y: Number, kind: Kind) -> Number:
    if kind.code == "i":
        message = "an integer to a negative power is a float; convert the base first"
        ensure_order(b, [Poly(0), to_poly(b, y)], ValueError, message, may_wait=True)
    if not isinstance(y, Scalar):
        count = to_poly(b, y).constant or 0
        if 1 <= count <= 8:
            result = x
            for _ in range(count - 1):
                result = arithmetic(b, "multiply", result, x, kind)
            return result
    type_ = kind.types[0]
    one = b.constant(1, type_)
    initial = [one, *parts(b, x), *parts(b, y)]
    with b.inside(Block(b.block, "while")) as test:
        tested = [b.value(type_) for _ in initial]
        goes_on = b.compare("ne", tested[2], b.zero(type_))
    with b.inside(Block(b.block, "while")) as body:
        total, base, left = arguments = [b.value(type_) for _ in initial]
        factor = b.select(b.convert("arith.trunci", left, "i1"), base, one)
        following = [
            b.apply("arith.muli", total, factor),
            b.apply("arith.muli", base, base),
            b.apply("arith.shrui", left, one),
        ]
    value = b.add_while((test, tested, goes_on), (body, arguments, following), initial)[
        0
    ]
    if kind.is_python:
        reals = [b.convert("arith.sitofp", v, "f64") for v in (*initial[1:], value)]
        error = b.apply("arith.subf", b.apply("math.powf", *reals[:2]), reals[2])
        fits = b.compare(
            "olt", b.apply("math.absf", error), b.constant("1.0e18", "f64")
        )
        check(b, fits, OverflowError, _OVERFLOW, may_wait=True)
    return make(kind, value)


def arithmetic(b: Builder, name: str, x: Number, y: Number, kind: Kind) -> Number:
    """`name` is that of a ufunc, and both operands are of `kind`."""
    if name in ("floor_divide", "remainder"):
        return _divide(b, name, x, y, kind)
    if name in ("left_shift", "right_shift"):
        return _shift(b, name, x, y, kind)
    if name == "power":
        return _power(b, x, y, kind)
    if kind.is_wide and name in ("add", "subtract", "multiply"):
        poly = _wide_arithmetic(b, name, to_poly(b, x), to_poly(b, y), kind)
        return from_poly(poly, kind)
    value = b.apply(_SIMPLE[name], *parts(b, x), *parts(b, y))
    if kind.is_wide:
        left, right = to_poly(b, x), to_poly(b, y)
        value.bits = min(value.bits, max(left.bits, right.bits) + 1)
        for mask in (left, right):
            if name == "bitwise_and" and (mask.constant or 0) > 0:
                _with_span(bounded(value, mask.bits), Poly(0), mask)
    return make(kind, value)


def negative(b: Builder, x: Number, kind: Kind = INT) -> Number:
    zero = 0 if kind.is_python else kind.dtype.type(0)
    return arithmetic(b, "subtract", zero, x, kind)
