# RUN: %pytest %s

"""The less usual arguments of NumPy's functions."""

import math

import nu
import numpy as np
import pytest
from compare import agree, numbers


def test_clip_drops_bounds_beyond_the_dtype():
    @nu.jit
    def clip(a, low, high):
        return np.clip(a, low, high), a.clip(-1, 300), a.clip(None, high), a.clip()

    for bounds in [(-1, 300), (3, 200), (300, 400), (0, -1), (300, 400.0)]:
        agree(clip, numbers(40, dtype=np.uint8), *bounds)
    agree(clip, np.array([np.nan, -5, 0.5, 5]), 0, 1)


@pytest.mark.parametrize(
    "function",
    [
        lambda a: (np.trace(a), a.diagonal()),
        lambda a: (np.var([1, 2]), np.diff((1, 4)), np.linalg.norm([3, 4])),
        lambda a: np.searchsorted(np.array([0.1], np.float32), 0.1, "right"),
        lambda a: (np.sum(a[0, 0, 0], 0), a[0, 0, 0].T, np.round(len(a)), np.copy(1)),
        lambda a: (np.conj(a > 0), (a > 0).conj(), np.vdot(a > 0, a > 0)),
        lambda a: np.var(a.astype(np.float32), ddof=np.int32(1)),
        lambda a: np.add(a, a, out=(a,)),
        lambda a: np.array([2**53 + 1, 1.5], np.int64),
        lambda a: np.arange(np.uint64(3)),
        lambda a: (a > 0) ** 2,
        # These raise.
        lambda a: round(a[0, 0, 0] > 0),
        lambda a: np.array([100 * len(a), 300], np.uint8),
        lambda a: np.int8(len(a) * 100.0),
        lambda a: np.histogram(a * 0 + 1e17, 3),
        lambda a: np.linalg.norm(a, axis=(0, 1, 2)),
        lambda a: a.sum(1.0),
        lambda a: math.gcd(a[0, 0, 0], 2),
        lambda a: len(a).shape,
        lambda a: -(1, 2),
    ],
)
def test_as_numpy_does(function):
    agree(nu.jit(auto=False)(function), numbers(2, 3, 4), rtol=1e-14)


def test_assigned_items_must_fit():
    def put(a, n):
        a[:] = (n, 1)

    assert isinstance(agree(put, np.zeros(2, np.uint8), 300), OverflowError)
