# RUN: %pytest %s

import cmath
import math

import nu
import numpy as np
import pytest
from compare import agree, numbers

EDGES = [0.0, -0.0, 1.5, -1.5, 2.0, -7.0, 1e300, 1e-300, math.inf, -math.inf, math.nan]


def arithmetic(a, b):
    return a + b, a * b, a / b, a // b, a % b, a < b, a == b, np.maximum(a, b), abs(a)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (np.int8, np.uint8),
        (np.int32, np.int32),
        (np.uint64, np.int64),
        (np.uint16, np.float32),
        (np.int32, np.float32),
        (bool, np.int16),
    ],
)
def test_promotion(left, right):
    a, b = numbers(40, dtype=left), numbers(40, dtype=right, seed=1)
    b[:2] = 0, 1
    agree(nu.jit(auto=False)(arithmetic), a, b)


@pytest.mark.parametrize("scalar", [3, 300, -1, 2.5, True, np.float64(2), np.int16(3)])
def test_python_numbers_give_way(scalar):
    @nu.jit(auto=False)
    def mixed(small, single, x):
        return small < x, single * x, small + x, small[0] - x

    agree(mixed, numbers(9, dtype=np.uint8), numbers(9, dtype=np.float32), scalar)


def test_edges_of_floats():
    column = np.array(EDGES)[:, None]
    agree(arithmetic, column, column.T)
    agree(lambda a: (np.sign(a), np.isnan(a), np.isinf(a), np.isfinite(a)), column)


def test_edges_of_integers():
    def bits(a, b):
        return a // b, a % b, a << b, a >> b, a & b, a ^ b, ~a, -a, a ** (b & 7)

    edges = np.array([0, 1, -1, 7, -7, 63, 64, 2**63 - 1, -(2**63)])
    agree(bits, edges[:, None], edges)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: (x // y, x % y, x / y),
        lambda x, y: (x + y, x - y, x * y, x // 4, x % 3, x >> 1, min(x, y), -x),
        lambda x, y: x << y,
    ],
)
def test_python_integers(function):
    compiled = nu.jit(function)
    for x in (0, 7, -7, 2**41):
        for y in (0, 1, -1, 3, -3):
            agree(compiled, x, y)


def test_python_integers_never_wrap():
    @nu.jit
    def factorial(n):
        result = 1
        for k in range(2, n + 1):
            result *= k
        return result

    assert factorial(20) == math.factorial(20)
    with pytest.raises(OverflowError, match="64 bits"):
        factorial(21)
    with pytest.raises(OverflowError):
        factorial(2**70)
    for function in (lambda x: x + 1, lambda x: x**2, lambda x: -2 - x):
        with pytest.raises(OverflowError):
            nu.jit(function)(2**63 - 1)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: math.sqrt(x),
        lambda x: math.log(x),
        lambda x: math.exp(x),
        lambda x: math.sin(x),
        lambda x: math.atanh(x),
        lambda x: (1 / x, 5.0 % x, 5.0 // x),
        lambda x: x**2,
        lambda x: math.pow(x, -0.5),
    ],
)
def test_python_floats_raise(function):
    compiled = nu.jit(function)
    for x in EDGES:
        agree(compiled, x)


def test_rounding():
    compiled = nu.jit(
        lambda x: (int(x), round(x), math.floor(x), math.ceil(x), bool(x))
    )
    for x in (0.5, 1.5, -2.5, -0.1, math.inf, math.nan):
        agree(compiled, x)


def test_an_error_in_a_nest_is_raised_after_it():
    @nu.jit
    def roots(a, out):
        for i in range(len(a)):
            out[i] = math.sqrt(a[i])
        out[0] = -1

    a, out = np.ones(100_000), np.zeros(100_000)
    assert "vectorised" in roots.report(a, out)
    roots(a, out)
    a[70_001] = -1
    with pytest.raises(ValueError, match="math domain error"):
        roots(a, out)
    assert out[0] == 1


def test_functions():
    def functions(a):
        return np.sin(a), np.exp(a), np.log(a), np.sqrt(a), np.arctan2(a, 2), a**1.5

    agree(functions, numbers(50), rtol=1e-14)
    agree(functions, numbers(50, dtype=np.float32), rtol=1e-6)


def test_complex():
    def operations(z, w, x):
        z[0] = cmath.exp(w) + complex(x, 1)
        z.imag[1] = x
        return (
            z * w,
            z / w,
            z**2,
            z**x,
            abs(z),
            np.sqrt(z),
            z.conj().real,
            z @ z,
            w == 1,
        )

    agree(operations, numbers(20, dtype=np.complex128), 1 - 2j, 0.5, rtol=1e-14)
    agree(operations, numbers(20, dtype=np.complex64), 1 - 2j, 0.5, rtol=1e-5)


def test_stores_convert():
    @nu.jit
    def put(a, x):
        a[0] = x

    for x in (100, 200, -3.9, math.nan, 1j, np.int64(300)):
        agree(put, np.zeros(2, np.int8), x)

    def add(a):
        a += 0.5

    assert isinstance(agree(add, np.arange(3)), TypeError)


def test_moduli():
    z = np.array([complex(x, y) for x in EDGES for y in EDGES])
    agree(lambda z: abs(z), z, rtol=1e-15)


def test_errors_that_wait_are_never_lost():
    def offset(a, counts):
        return a + int(counts[0])

    def divide_and_step(steps):
        total = 0
        for x in steps:
            step = int(x)
            total += 12 // step
            for _ in range(0, 12, step):
                total += 1
        return total

    assert isinstance(
        agree(offset, np.ones(9, np.uint8), np.array([300])), OverflowError
    )
    assert isinstance(agree(divide_and_step, np.array([3, 0])), ZeroDivisionError)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_half_powers(dtype):
    limits = np.finfo(dtype)
    sizes = [0, limits.smallest_subnormal, limits.tiny, 0.3, 7, limits.max, np.inf]
    a = np.array([*sizes, *(-x for x in sizes), -0.0, np.nan], dtype)
    found = nu.jit(lambda x: (x**1.5, x**-0.5, x**-1.5))(a)
    with np.errstate(all="ignore"):
        for power, exponent in zip(found, (1.5, -0.5, -1.5), strict=True):
            np.testing.assert_allclose(power, a**exponent, rtol=2 * limits.eps)
            assert not np.signbit(power[~np.isnan(power)]).any()


def test_integers_are_compared_with_floats_exactly():
    @nu.jit
    def order(n, x):
        return n == x, n < x, x <= n, n != complex(x), x < 2**53 + 1, n > 2.0**53

    for n in (0, -1, 2**53, 2**53 + 1, -(2**53) - 1, 2**63 - 1, -(2**63)):
        for x in (float(n), -1 + 1e-16, 2.0**53, 2.0**63, math.inf, math.nan):
            agree(order, n, x)


def test_a_quotient_of_integers_is_rounded_once_or_refused():
    divide = nu.jit(lambda x, y: x / y)
    agree(divide, 2**53, 3)
    agree(lambda x: x / 2**62, 2**62 + 12345)
    with pytest.raises(nu.UnsupportedError, match=r"float\(x\) / y"):
        divide(2**53 + 1, 3)
