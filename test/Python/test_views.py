# RUN: %pytest %s

import nu
import numpy as np
import pytest
from compare import agree, numbers
from numpy.lib.stride_tricks import sliding_window_view


def sharing(function, *arguments):
    """Which results share memory with the first argument, and with the first result."""
    results = function(*arguments)
    return [np.shares_memory(x, y) for x in results for y in (arguments[0], results[0])]


@pytest.mark.parametrize(
    "a",
    [
        numbers(6, 6),
        numbers(6, 6, dtype=complex).T,
        numbers(6, 12, dtype=np.int32)[:, ::2],
        numbers(6, 8)[:, :6],
    ],
)
def test_results_are_views_where_numpy_gives_them(a):
    @nu.jit(auto=False)
    def see(a):
        return (
            a.ravel(),
            a.reshape(-1),
            a.reshape(2, 3, 6),
            a[:, 0].ravel(),
            a.real.ravel(),
            a.flatten(),
            np.ascontiguousarray(a),
            np.diag(a),
            a.conj(),
            np.conj(a),
            np.asarray(a),
            a.astype(a.dtype),
        )

    agree(see, views=lambda: (a,))
    assert sharing(see, a) == sharing(see.py_func, a)


def test_views_see_later_writes():
    def scale(a):
        diagonal, same, column = np.diag(a), a.conj(), a[:, 0].ravel()
        a *= 2
        for i in range(len(a)):
            for j in range(len(a)):
                a[i, j] -= diagonal[j]
        return diagonal.sum(), same.sum(), column.sum()

    agree(scale, numbers(300, 300), rtol=1e-12)


def test_only_the_run_knows_whether_there_are_gaps():
    @nu.jit
    def change(a, widths):
        kept = a[0]
        for k in widths:
            a[0, 0] += kept[0]
            a[:, :k].ravel()[1] += 1
            for x in a[:, :k].reshape(-1):
                a[-1, 0] += x
            kept = np.ascontiguousarray(a[:, :k])[0]
        return kept

    agree(change, numbers(5, 6), np.array([6, 2, 6, 6, 3]))


def test_a_view_waits_for_a_call_that_writes():
    def clear(a):
        a[:] = 0
        return 1

    agree(lambda a: a[:, ::-1].reshape(2, 2, 6) + clear(a), numbers(4, 6))


def test_tuples_hold_the_arrays_themselves():
    def repeat(a):
        pair = (a * 2,) * 2
        pair[0][0] = 5
        return pair

    def update(a):
        pair = a, 1
        pair[0] += 1

    agree(repeat, numbers(6))
    assert isinstance(agree(update, numbers(6)), TypeError)


def test_copies_keep_the_order_of_their_source():
    def mark(a):
        copies = np.zeros_like(a), np.copy(a), np.array(a), np.roll(a, 1, 0), a.copy()
        for x in copies:
            x.ravel()[0] = 7
        return copies

    copies = agree(mark, np.asfortranarray(numbers(5, 6)))
    assert [x.flags.f_contiguous for x in copies] == [True] * 4 + [False]


def test_loops_swap_arrays_in_fortran_order():
    def smooth(a, steps):
        b = np.zeros_like(a)
        for _ in range(steps):
            b[1:] = a[:-1] + a[1:]
            a, b = b, a
        return a

    agree(smooth, np.asfortranarray(numbers(7, 9)), 3)


def test_an_unknown_order_is_harmless_once_the_source_is_done_with():
    def pick(a):
        flat = a[:, [1, 0]].ravel()
        flat[0] = 0
        return flat

    agree(pick, numbers(5, 6))


def test_arguments_whose_elements_overlap():
    def windows(a):
        return (sliding_window_view(a, 5, writeable=True),)

    @nu.jit
    def double(a):
        a *= 2

    def add_up(a):
        for i in range(len(a)):
            a[i] += 1
        for i, j in np.ndindex(a.shape):
            a[i, j] = a[i, j] * 0.5 + j

    a = numbers(20)
    with pytest.raises(nu.UnsupportedError, match="elements overlap") as caught:
        double(*windows(a))
    assert "a *= 2" in str(caught.value)
    assert np.array_equal(a, numbers(20))
    agree(double, numbers(20, 11), views=lambda a: (a[::-2, 3:8],))
    agree(add_up, numbers(50_000), views=windows)
    agree(lambda a: a.sum(1), a, views=windows, rtol=1e-14)
