# RUN: %pytest %s

import functools
import math
import operator

import nu
import numpy as np
from compare import agree, numbers


def test_ranges():
    @nu.jit
    def visit(first, end, step):
        total = 0
        for i in range(first, end, step):
            total = total * 3 % 1001 + i
        for j in reversed(range(first, end)):
            total -= j % 5
        return total, i

    for bounds in [(0, 9, 1), (9, -4, -3), (2, 20, 7), (5, 5, 1), (0, 3, 0)]:
        agree(visit, *bounds)


def test_leaving_loops():
    @nu.jit
    def search(a, limit):
        skipped = 0
        for i in range(a.shape[0]):
            if a[i, 0] < -1:
                skipped += 1
                continue
            for j, x in enumerate(a[i]):
                if x > limit:
                    if j % 2:
                        return i, j, skipped
                    break
                skipped += 2
            else:
                skipped += 100
        return -1, -1, skipped

    for limit in (-3.0, 1.0, 1.8, 3.0):
        agree(search, numbers(12, 7), limit)


def test_while():
    @nu.jit
    def escape(c, counts):
        for i in range(len(c)):
            z, n = 0j, 0
            while n < 50 and z.real * z.real + z.imag * z.imag < 4:
                z = (
                    complex(z.real * z.real - z.imag * z.imag, 2 * z.real * z.imag)
                    + c[i]
                )
                n += 1
            counts[i] = n

    agree(escape, numbers(1000, dtype=np.complex128), np.zeros(1000, np.int32))

    def collatz(n):
        steps = 0
        while True:
            if n == 1:
                return steps
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1

    assert agree(collatz, 27) == 111


def test_short_circuits():
    @nu.jit
    def guarded(a, i):
        return (0 <= i < len(a) and bool(a[i] > 0)), i or 5, not i, i in (1, 2)

    for i in (-1, 0, 2, 9):
        agree(guarded, numbers(4), i)


def test_totals_take_the_type_of_their_terms():
    def total(a):
        s = 0
        for row in a:
            for x in row:
                s += x
        return s

    for dtype in (np.float32, np.int8, np.complex128):
        agree(total, numbers(9, 11, dtype=dtype))


def test_unbound_variables():
    @nu.jit
    def last_positive(a):
        for x in a:
            if x > 0:
                found = x
        return found

    agree(last_positive, numbers(9))
    assert isinstance(agree(last_positive, -np.ones(9)), UnboundLocalError)


@nu.jit
def scaled(x, factor=2, *, shift=0.5):
    if x < 0:
        return -x
    return x * factor + shift


def test_calls():
    def caller(a, function):
        def local(x):
            return x + a[0]

        return scaled(a[0]), scaled(a[1], shift=1), function(*(a[2], 3)), local(1)

    agree(caller, numbers(3), views=lambda a: (a, scaled))
    assert scaled(1.0, shift=3.0) == scaled(factor=2, x=1.0, shift=3.0) == 5
    assert nu.jit(lambda *xs, k=1: sum(xs) * k)(1, 2, 3, k=2) == 12


def test_constants_among_arguments():
    @nu.jit
    def options(a, mode, weights=None, dtype=np.float32):
        if weights is not None:
            a = a * weights[0]
        return (a.sum() if mode == "sum" else a.max()), np.zeros(2, dtype)

    agree(options, numbers(4), "max")
    agree(options, numbers(4), "sum", (2, 3.0), np.int8, rtol=1e-15)


def test_tuples_and_lists():
    @nu.jit
    def gather(a, k):
        sums = [0] * 3
        weights = [1, 2, 4]
        for i in range(len(a)):
            sums[i % 3] += a[i] * weights[i % 3]
        x, (y, z) = a.shape[0], a[:2]
        for shift, sign in ((0, 1), (1, -1)):
            y += a[shift] * sign
        return sums, (x, y, z, *weights), weights[k], [i * i for i in range(k + 30)]

    for k in (1, -3, 3):
        agree(gather, numbers(10), k)


def test_map_filter_and_reduce():
    @nu.jit
    def pipeline(a, b):
        return (
            sum(map(lambda x: x * x, filter(lambda x: x > 0, a))),  # noqa: C417
            sum(x * y for x, y in zip(a, b, strict=False) if x < y),
            max(abs(x) for x in a),
            functools.reduce(operator.mul, b, 1.0),
            any(x > 1.9 for x in a),
            np.array([x + 1 for x in a if x > 0]),
            math.gcd(len(a), len(b)),
        )

    agree(pipeline, numbers(40), numbers(30))
    agree(pipeline, numbers(0), numbers(30))
    fused = nu.jit(lambda a: sum(x * x for x in filter(lambda x: x > 0, a)))
    text = fused.ir(numbers(9))
    assert (text.count("scf.for"), text.count("call @nu.allocate")) == (1, 0)


def test_raise_and_assert():
    @nu.jit
    def checked(a, n):
        a[0] = 1
        if n < 0:
            raise KeyError("a {negative} count")
        return n

    assert agree(checked, np.zeros(2), 1) == 1
    assert agree(checked, np.zeros(2), -1).args == ("a {negative} count",)


def test_a_bare_return_in_a_loop():
    @nu.jit
    def clear_until(a, limit):
        for i in range(len(a)):
            if a[i] > limit:
                return
            a[i] = 0

    for limit in (1.0, 5.0):
        agree(clear_until, numbers(20), limit)
