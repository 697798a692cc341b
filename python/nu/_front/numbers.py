"""The kinds of number, NumPy 2's promotion among them, and conversions.

A number that is known at compile time is the Python or NumPy object itself.
"""

from __future__ import annotations

import struct
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from .checks import Truth, both, check, either, ensure_order
from .ir import AlwaysRaisesError, Builder, Ssa
from .polynomial import Poly, bounded


class Kind(NamedTuple):
    # As in a dtype: one of "buifc", and the size in bytes.
    code: str
    size: int
    # Python's own numbers give way to NumPy's of the same category.
    is_python: bool = False

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(f"{self.code}{self.size}")

    @property
    def strong(self) -> Kind:
        return Kind(self.code, self.size)

    @property
    def real(self) -> Kind:
        return Kind("f", self.size // 2, self.is_python) if self.code == "c" else self

    @property
    def is_integer(self) -> bool:
        return self.code in "iu"

    @property
    def is_wide(self) -> bool:
        """Whether its values are polynomials."""
        return self.code == "i" and self.size == 8

    @property
    def types(self) -> list[str]:
        """The types of its parts in the IR."""
        if self.code == "c":
            return self.real.types * 2
        if self.code == "b":
            return ["i1"]
        return [f"{'f' if self.code == 'f' else 'i'}{8 * self.size}"]

    @property
    def limits(self) -> tuple[int, int]:
        bits = 8 * self.size - (self.code == "i")
        return -(2**bits) if self.code == "i" else 0, 2**bits - 1

    def __str__(self) -> str:
        return self.dtype.name.rstrip("012468") if self.is_python else self.dtype.name


BOOL, INT = Kind("b", 1, True), Kind("i", 8, True)
FLOAT, COMPLEX = Kind("f", 8, True), Kind("c", 16, True)
INT64, FLOAT64 = INT.strong, FLOAT.strong
_PYTHON_KINDS = {bool: BOOL, int: INT, float: FLOAT, complex: COMPLEX}
_CATEGORIES = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}


@dataclass(frozen=True)
class Scalar:
    """A number that only the run knows."""

    kind: Kind
    data: Poly | tuple[Ssa, ...]


Constant = bool | int | float | complex | np.bool_ | np.number[Any]
Number = Scalar | Constant


def is_number(value: object) -> TypeGuard[Number]:
    return isinstance(value, Scalar | int | float | complex | np.bool_ | np.number)


def find_kind(dtype: np.dtype[Any]) -> Kind | None:
    if dtype.char not in "?bBhHiIlLqQfdFD" or not dtype.isnative:
        return None
    return Kind(dtype.kind, dtype.itemsize)


def kind_of_dtype(b: Builder, dtype: Any) -> Kind:
    try:
        kind = find_kind(np.dtype(dtype))
    except TypeError:
        kind = None
    if kind is None:
        advice = "use bool, an integer, float32, float64 or a complex type"
        is_value = type(dtype).__module__.startswith(str(__package__))
        raise b.refusal("this dtype" if is_value else f"the dtype {dtype}", advice)
    return kind


def kind_of(number: Number) -> Kind:
    if isinstance(number, Scalar):
        return number.kind
    if isinstance(number, np.generic):
        return Kind(number.dtype.kind, number.dtype.itemsize)
    return next(kind for t, kind in _PYTHON_KINDS.items() if isinstance(number, t))


def promote(x: Kind, y: Kind) -> Kind:
    if x == y:
        return x
    if x.is_python and y.is_python:
        return max(x, y, key=lambda kind: _CATEGORIES[kind.code])
    if x.is_python or y.is_python:
        weak, strong = (x, y) if x.is_python else (y, x)
        if _CATEGORIES[weak.code] <= _CATEGORIES[strong.code]:
            return strong
        return Kind("c", 2 * strong.size) if strong.code == "f" else weak.strong
    dtype = np.promote_types(x.dtype, y.dtype)
    return Kind(dtype.kind, dtype.itemsize)


def make(kind: Kind, *values: Ssa) -> Scalar:
    return Scalar(kind, Poly(values[0]) if kind.is_wide else values)


def from_poly(poly: Poly, kind: Kind = INT) -> Number:
    if (value := poly.constant) is None:
        return Scalar(kind, poly)
    return value if kind.is_python else np.int64(value)


def from_truth(value: Truth, kind: Kind = BOOL) -> Number:
    if isinstance(value, bool):
        return value if kind.is_python else np.bool_(value)
    return make(kind, value)


def real_constant(b: Builder, value: float, type_: str) -> Ssa:
    bits = struct.pack(">f" if type_ == "f32" else ">d", value)
    return b.constant(f"0x{bits.hex()}", type_)


def _exact(b: Builder, value: int, kind: Kind) -> int:
    low, high = kind.limits
    if not low <= value <= high and kind.is_python:
        raise b.refusal(f"the integer {value}", "stay within 64 bits, or use np.uint64")
    return value


def parts(b: Builder, number: Number) -> tuple[Ssa, ...]:
    if isinstance(number, Scalar):
        data = number.data
        return (data.emit(b),) if isinstance(data, Poly) else data
    kind = kind_of(number)
    if kind.code in "fc":
        value = complex(number)
        pairs = zip((value.real, value.imag), kind.types, strict=False)
        return tuple(real_constant(b, *pair) for pair in pairs)
    return (b.constant(_exact(b, int(number.real), kind), kind.types[0]),)


def to_poly(b: Builder, number: object) -> Poly:
    """A size or a subscript."""
    if not is_number(number) and not isinstance(number, str | tuple | None):
        raise b.refusal(
            "an array or the like in place of integers",
            "write int(x), or a tuple such as (x[0], x[1])",
        )
    if not is_number(number) or kind_of(number).code not in "biu":
        name = kind_of(number) if is_number(number) else type(number).__name__.lower()
        message = f"'{name}' object cannot be interpreted as an integer"
        raise AlwaysRaisesError(TypeError, message)
    if not isinstance(number, Scalar):
        return Poly(_exact(b, int(number.real), INT))
    if isinstance(number.data, Poly):
        return number.data
    (value,) = number.data
    if number.kind.size == 8:
        fits = b.compare("sge", value, b.constant(0))
        check(b, fits, OverflowError, "an integer does not fit in 64 signed bits")
        return Poly(value)
    wide = b.convert(
        f"arith.ext{'s' if number.kind.code == 'i' else 'u'}i", value, "i64"
    )
    if number.kind.code != "i" and number.kind.size == 1:
        wide.span = Poly(0), Poly(1 if number.kind.code == "b" else 255)
    return bounded(wide, 8 * number.kind.size)


def truth(b: Builder, number: Number) -> Truth:
    if not isinstance(number, Scalar):
        return bool(number)
    if number.kind.code == "b":
        return parts(b, number)[0]
    result: Truth = False
    for part in parts(b, number):
        predicate = "ne" if number.kind.is_integer else "une"
        result = either(b, result, b.compare(predicate, part, b.zero(part.type)))
    return result


def _cast_part(b: Builder, value: Ssa, source: Kind, target: Kind) -> Ssa:
    type_ = target.types[0]
    sign = "s" if source.code == "i" else "u"
    grows = int(type_[1:]) > int(value.type[1:])
    if value.type == type_:
        return value
    if source.code == "f" and target.code == "f":
        return b.convert("arith.extf" if grows else "arith.truncf", value, type_)
    if target.code == "f":
        return b.convert(f"arith.{sign}itofp", value, type_)
    if source.code == "f":
        # A value out of range gives an unspecified number, but never poison.
        name = "arith.fptoui" if target == Kind("u", 8) else "arith.fptosi"
        wide = b.apply("llvm.freeze", b.convert(name, value, "i64"))
        return _cast_part(b, wide, INT64, target)
    return b.convert(f"arith.ext{sign}i" if grows else "arith.trunci", value, type_)


def cast(b: Builder, number: Number, kind: Kind) -> Number:
    """As `astype` does: integers wrap, and imaginary parts are dropped."""
    source = kind_of(number)
    if source == kind:
        return number
    if not isinstance(number, Scalar):
        plain = number if kind.code in "bc" else number.real
        if source.is_python and source.is_integer and kind.code in "fc":
            plain = float(plain.real)
        with np.errstate(all="ignore"):
            result: Any = np.asarray(plain).astype(kind.dtype)
        constant: Constant = result.item() if kind.is_python else result[()]
        return constant
    if kind.code == "b":
        return from_truth(truth(b, number), kind)
    if kind.is_wide and source.code in "biu" and source != Kind("u", 8):
        return Scalar(kind, to_poly(b, number))
    values = [
        _cast_part(b, part, source.real, kind.real)
        for part in parts(b, number)[: len(kind.types)]
    ]
    if len(values) < len(kind.types):
        values.append(b.zero(kind.types[1]))
    return make(kind, *values)


def convert(b: Builder, number: Number, kind: Kind) -> Number:
    """As an operator converts its operands: a Python integer must fit."""
    if kind_of(number) == INT and kind.is_integer and not kind.is_wide:
        low, high = kind.limits
        message = f"Python integer out of bounds for {kind}"
        if isinstance(number, int):
            check(b, low <= number <= high, OverflowError, message)
        else:
            chain = [Poly(low), to_poly(b, number), Poly(high)]
            chain = chain[: 2 if kind.size == 8 else 3]
            ensure_order(b, chain, OverflowError, message, may_wait=True)
    elif kind.is_wide and isinstance(number, int):
        _exact(b, number, INT)
    return cast(b, number, kind)


def to_integer(b: Builder, number: Number) -> Number:
    """As `int` does."""
    if not isinstance(number, Scalar):
        try:
            return int(number.real)
        except (ValueError, OverflowError) as error:
            raise AlwaysRaisesError(type(error), str(error)) from None
    if number.kind.code != "f":
        return from_poly(to_poly(b, number))
    (value,) = parts(b, number)
    message = "cannot convert float NaN to integer"
    check(b, b.compare("ord", value, value), ValueError, message, may_wait=True)
    fits = both(
        b,
        b.compare("uge", value, real_constant(b, -(2.0**63), value.type)),
        b.compare("ult", value, real_constant(b, 2.0**63, value.type)),
    )
    message = "this float is too large for a 64-bit integer"
    check(b, fits, OverflowError, message, may_wait=True)
    return cast(b, number, INT)


def for_element(b: Builder, number: Number, kind: Kind) -> Number:
    """As storing one number in an array converts it."""
    source = kind_of(number)
    if source.code == "c" and kind.code not in "bc":
        if not source.is_python:
            raise b.refusal("a complex number in an array of reals", "write z.real")
        message = f"cannot store a complex number in an array of {kind}"
        raise AlwaysRaisesError(TypeError, message)
    is_narrowed = kind.code == "i" and not np.can_cast(source.dtype, kind.dtype)
    if is_narrowed or (kind.code == "u" and source == FLOAT):
        number = to_integer(b, number)
    return convert(b, number, kind)
