# RUN: %pytest %s

import pickle
import resource

import nu
import numpy as np
import pytest
from compare import agree, numbers


def test_indices():
    @nu.jit
    def get(a, i, j):
        return a[i, j], a[-1, j], a[i][::-1][j]

    for i, j in [(0, 0), (4, 5), (-1, -6), (5, 0), (0, -7), (2**62, 0), (-(2**63), 0)]:
        agree(get, numbers(5, 6), i, j)


def test_index_error_comes_at_its_iteration():
    @nu.jit
    def fill(a, n):
        for i in range(n):
            a[i] = i

    assert agree(fill, np.zeros(500), 500) is None
    error = agree(fill, np.zeros(500), 501)
    assert str(error) == "index 500 is out of bounds for axis 0 with size 500"
    assert "a[i] = i" in error.__notes__[0]


def test_wrapping_subscripts():
    @nu.jit
    def smooth(a, b):
        n = len(a)
        for i in range(n):
            b[i] = a[i - 1] + a[(i + 1) % n] + a[(i - 2) % n] + a[-i - 1]

    for n in (0, 1, 2, 700):
        agree(smooth, numbers(n), np.zeros(n))


def test_flat_subscripts():
    @nu.jit
    def turn(a, b, m, n):
        for i in range(m):
            for j in range(n):
                b[j * m + i] = a[i * n + j]

    assert "optimised" in turn.report(numbers(9), numbers(9), 3, 3)
    for m, n in [(30, 40), (31, 40), (-1, 5), (2, 2**35)]:
        agree(turn, numbers(1200), np.zeros(1200), m, n)


def test_slices():
    @nu.jit
    def cut(a, i, j, k):
        return a[i:j], a[i:], a[:-j], a[j:i:-1], a[i:j:3], a[::k], a[j::-k], a[-2:]

    for n in (0, 1, 7):
        for i in (-9, -2, 0, 2, 9):
            for j in (-9, -1, 0, 3, 9):
                agree(cut, numbers(n), i, j, 2)
    for step in (0, -2):
        agree(cut, numbers(7), 1, 3, step)


def test_broadcasting():
    @nu.jit
    def combine(a, b, i, j):
        a[:] += b[i:j]
        return a * b[i:j] + b[:, None, None]

    for i, j in [(0, 6), (2, 3), (1, 4), (3, 3)]:
        agree(combine, numbers(5, 6), numbers(8), i, j)


@pytest.mark.parametrize(
    "views",
    [
        lambda a, b: (a, b),
        lambda a, b: (a.T, b.T),
        lambda a, b: (a[1:, 2:], b[:-1, :-2]),
        lambda a, b: (a[::-2, ::3], b[::2, ::-3]),
        lambda a, b: (a, a),
        lambda a, b: (a[:, :-1], a[:, 1:]),
        lambda a, b: (a.T, a),
    ],
)
def test_layouts_and_overlap(views):
    def blend(a, b):
        b[1:, :] = a[:-1, :] * 2 + b[1:, :]
        for i in range(a.shape[0]):
            for j in range(a.shape[1]):
                b[i, j] += a[i, j]

    agree(blend, numbers(40, 40), numbers(40, 40, seed=1), views=views)


def test_right_side_is_computed_first():
    def shuffle(a, v, k):
        v[1:] = v[:-1] + 1
        v[:-1] += v[1:]
        v[:] = v[::-1]
        a += a.T
        a[:, 1] -= a[:, k] * a[k]
        a -= a[k]
        a[:] = np.minimum(a, np.add.outer(a[:, k], a[k]))
        a[k] = a[k, :1] * v[:30]

    for k in (1, 2):
        agree(shuffle, numbers(30, 30), numbers(600), k)


def test_expressions_see_values_before_a_write():
    def bump(a):
        a += 1
        return a

    def order(a):
        doubled = a * 2
        a[0] = 7
        tripled = a * 3
        return doubled, (a * 5) + bump(a), tripled

    agree(order, numbers(10))


def test_masks_and_index_arrays():
    @nu.jit
    def pick(a, v, index):
        a[a > 1] = 0
        a[a < 0] = a[a < 0] ** 2
        v[v > 0] = np.arange(np.sum(v > 0))
        v[index] += 1
        return a[a > 0.5], a[a > 0].sum(), a[index], a[index, index], a[1:, [0, -1]]

    for index in ([0, 3, 3, -1], [0, 6, 1, 1]):
        agree(pick, numbers(6, 6), numbers(6), np.array(index), rtol=1e-14)


@pytest.mark.parametrize("dtype", [np.float32, np.int16, bool])
def test_reductions(dtype):
    @nu.jit(auto=dtype is np.float32)
    def totals(a):
        return (
            a.sum(),
            a.max(axis=(0, 2), keepdims=True),
            np.sum(a, 1),
            a.mean(-1),
            a.any(0),
            a.argmin(),
            np.std(a),
        )

    agree(totals, numbers(5, 30, 17, dtype=dtype), rtol=1e-5)
    agree(totals, numbers(0, 30, 17, dtype=dtype))


def test_extrema_keep_nan():
    a = numbers(5000)
    a[1234] = np.nan
    agree(lambda a: (a.max(), a.min(), a.argmax()), a)


def test_a_long_sum_of_singles_is_accurate():
    agree(lambda a: a.sum(), np.full(5_000_000, 0.1, np.float32), rtol=1e-6)


def test_products():
    @nu.jit
    def products(a, b, v):
        return a @ b, a[0] @ v, v @ b, np.dot(v, v), b.T @ v

    agree(products, numbers(3, 20, 30), numbers(30, 25), numbers(30), rtol=1e-13)
    agree(products, numbers(3, 20, 31), numbers(30, 25), numbers(30))


def test_making_arrays():
    @nu.jit(auto=False)
    def make(a, n):
        return (
            np.zeros((n, 2), np.int32),
            np.full(n, 2.5),
            np.eye(n, k=1),
            np.arange(1, n, 2),
            np.linspace(0, 1, n),
            np.array([[1, n], [2.5, 3]]),
            a.reshape(-1, n),
            np.vstack((a, a[0])),
            np.repeat(a, 2, axis=0),
            np.triu(a, 1),
            np.mgrid[0:n, 1:3],
            np.where(a > 0, a, 0).astype(np.float32),
            np.cumsum(a),
        )

    for n in (5, 7, 0, -1):
        agree(make, numbers(6, 5), n)


def test_library_in_python():
    @nu.jit(auto=False)
    def algebra(a, v):
        square = a @ a.T
        return (
            np.linalg.cholesky(square),
            np.linalg.solve(a, v),
            np.cov(a),
            np.histogram(a, 5),
        )

    agree(algebra, numbers(6, 6), numbers(6), rtol=1e-10)
    agree(algebra, np.zeros((6, 6)), numbers(6))


def test_extrema_along_axes():
    a = numbers(7, 8, 9).round()
    a[3, 4, 5:7] = np.nan
    agree(lambda a: (a.argmax(0), np.argmin(a, axis=1), a.argmax(-1)), a)
    assert isinstance(agree(lambda a: a.argmax(2), a[0]), IndexError)


def test_masks_along_one_axis():
    @nu.jit
    def select(a, rows):
        a[rows] += a[rows].sum(0)
        a[1:, a[0] > 0] = 7
        return a[~rows], a[..., a[0] < 0], a[rows, 2]

    a, rows = numbers(9, 6).round(), numbers(9, dtype=bool)
    agree(select, a, rows)
    agree(select, a, np.zeros_like(rows))
    assert isinstance(agree(select, a, rows[1:]), IndexError)


def test_systems_that_need_pivots():
    solve = nu.jit(lambda a, b: np.linalg.solve(a, b))
    a, b = numbers(40, 40, dtype=complex), numbers(40, 7)
    np.fill_diagonal(a, 0)
    agree(solve, a, b, rtol=1e-10)
    a[:, 9] = 0
    assert isinstance(agree(solve, a, b), np.linalg.LinAlgError)
    assert isinstance(agree(solve, a, b[1:]), ValueError)


def test_results_share_memory_as_views_do():
    @nu.jit
    def views(a):
        b = a + 1
        return a, a[1:], b, b[::2]

    a = numbers(6)
    a.flags.writeable = False
    same, tail, b, evens = views(a)
    assert same is a
    assert np.shares_memory(tail, a)
    assert not tail.flags.writeable
    b[2] = 9
    del b
    views(a)
    assert evens[1] == 9


def test_arrays_that_loops_carry():
    def iterate(u, steps):
        previous, other = np.zeros_like(u), u.copy()
        for _ in range(steps):
            new = other * 0.5 + previous
            previous, other = other, new
            u = u[1:] if len(u) > 3 else u
        return previous, other, u

    compiled = nu.jit(iterate)
    for steps in (0, 1, 9):
        agree(compiled, numbers(10), steps)


def test_temporaries_in_loops_are_freed():
    @nu.jit
    def decay(a):
        for _ in range(400):
            a = a * 0.5 + 1
        return a

    decay(np.ones(9))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    assert decay(np.ones(500_000))[-1] == 2
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 100_000
    with pytest.raises(MemoryError):
        nu.jit(lambda n: np.zeros((n, n, n)))(2**30)


def test_subclasses():
    class Field(np.ndarray):
        pass

    double = nu.jit(lambda a: a * 2)
    assert double(np.ones(3).view(Field)).tolist() == [2, 2, 2]
    with pytest.raises(TypeError, match="MaskedArray"):
        double(np.ma.ones(3))


def test_resident_arrays_on_the_cpu():
    @nu.jit
    def double(a):
        a *= 2
        return a, a[1:]

    array = nu.Array([1, 2, 3], np.float32)
    same, tail = double(array)
    assert same is array
    assert np.shares_memory(np.from_dlpack(array), tail)
    assert np.asarray(pickle.loads(pickle.dumps(array))).tolist() == [2, 4, 6]
    del array, same
    assert tail.tolist() == [4, 6]


def test_rolling_and_searching():
    @nu.jit(auto=False)
    def search(a, edges, k):
        total = 0.0
        for index in np.ndindex(a.shape):
            total += a[index]
        return (
            total,
            np.roll(a, k, axis=1) - np.roll(a, -1),
            np.flatnonzero(a > 0),
            np.searchsorted(edges, a),
            np.searchsorted(edges, 0.0, side="right"),
        )

    for k in (0, 2, -9):
        agree(search, numbers(6, 7), np.array([-1, 0, 0, 1, np.nan]), k)


def test_expressions_keep_the_order_of_their_operands():
    def turn(a, b):
        c = a * 2 + 1
        flat = c.ravel()
        c[0] = 0
        return c, flat, (a - b).reshape(-1), c.sum(0), c @ b[0], np.repeat(c, 2, 1)

    a, b = np.asfortranarray(numbers(30, 20)), numbers(30, 20, seed=1)
    assert agree(turn, a, b, rtol=1e-14)[0].flags.f_contiguous


def test_masks_of_another_size():
    @nu.jit
    def clear(a, b):
        a[b > 0] = 0
        return a[b < 0]

    for size in (5, 4, 0):
        agree(clear, numbers(5), numbers(size))


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int32])
def test_histogram_at_its_edges(dtype):
    def count(a, bins):
        return np.histogram(a, bins)[0], np.histogram(a, bins, weights=a * 1.0)[0] > 0

    edges = np.linspace(dtype(3), dtype(1000), 98).astype(dtype)
    near = [edges, np.nextafter(edges, 0)[1:], np.nextafter(edges, 2000)[:-1]]
    values = np.concatenate(near * 15).astype(dtype)
    for bins in (1, 97):
        agree(count, values, bins)
    agree(count, values[:0], 97)
