"""Runs a function in the interpreter and compiled, and compares all that shows."""

import copy
import warnings

import nu
import numpy as np


def outcome(function, arguments):
    try:
        with warnings.catch_warnings(action="ignore"):
            return function(*arguments)
    except nu.NuError:
        raise
    except Exception as error:
        return error


def assert_same(got, wanted, rtol):
    if isinstance(wanted, Exception):
        # NumPy has private subclasses of the usual exceptions.
        assert isinstance(got, Exception), f"{got!r} in place of {wanted!r}"
        assert isinstance(wanted, type(got)), f"{got!r} in place of {wanted!r}"
        return
    assert type(got) is type(wanted), f"{got!r} in place of {wanted!r}"
    if isinstance(wanted, tuple | list):
        for pair in zip(got, wanted, strict=True):
            assert_same(*pair, rtol)
    elif isinstance(wanted, np.ndarray | np.generic | float | complex):
        got, wanted = np.asarray(got), np.asarray(wanted)
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
        if rtol and wanted.dtype.kind in "fc":
            rtol = max(rtol, 16 * np.finfo(wanted.dtype).eps)
            np.testing.assert_allclose(got, wanted, rtol=rtol, atol=rtol)
        else:
            np.testing.assert_array_equal(got, wanted)
    else:
        assert got == wanted


def agree(function, *arguments, rtol=0, views=lambda *arguments: arguments):
    """`views` derives the real arguments from each run's copy of `arguments`."""
    compiled = function if isinstance(function, nu.Function) else nu.jit(function)
    ours, theirs = copy.deepcopy(arguments), copy.deepcopy(arguments)
    got = outcome(compiled, views(*ours))
    assert_same(got, outcome(compiled.py_func, views(*theirs)), rtol)
    assert_same(ours, theirs, rtol)
    return got


def numbers(*shape, dtype=np.float64, seed=0):
    generator = np.random.default_rng([seed, *shape])
    if np.dtype(dtype).kind in "biu":
        values = generator.integers(-100, 100, shape)
        return values > 0 if dtype is bool else values.astype(dtype)
    values = generator.uniform(-2, 2, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * generator.uniform(-2, 2, shape)
    return values.astype(dtype)
