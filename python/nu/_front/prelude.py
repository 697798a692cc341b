# mypy: ignore-errors
"""Library functions that are plain loops. Nu compiles them as it does the user's."""

import math
from typing import Any

import numpy as np

# Tuples, lists and Python's numbers reach these as NumPy's arrays and numbers.
ARRAY_PARAMETERS = ("a", "b", "m", "v", "z", "weights")
_BATCH = 2048


def refuse_unless(condition: Any, what: str, advice: str) -> None:
    """Stands for `checks.refuse_unless`."""


def builtin_sum(iterable: Any, start: Any = 0) -> Any:
    for item in iterable:
        start = start + item
    return start


def math_prod(iterable: Any, *, start: Any = 1) -> Any:
    for item in iterable:
        start = start * item
    return start


def builtin_any(iterable: Any) -> Any:
    for item in iterable:  # noqa: SIM110
        if item:
            return True
    return False


def builtin_all(iterable: Any) -> Any:
    for item in iterable:  # noqa: SIM110
        if not item:
            return False
    return True


def fold(function: Any, iterable: Any, total: Any) -> Any:
    for item in iterable:
        total = function(total, item)
    return total


def fold_from_first(function: Any, iterable: Any, error: Any) -> Any:
    is_empty = True
    total = False
    for item in iterable:
        total = item if is_empty else function(total, item)
        is_empty = False
    if is_empty:
        raise error("the iterable is empty")
    return total


def builtin_divmod(x: Any, y: Any) -> Any:
    return x // y, x % y


def math_gcd(x: Any, y: Any) -> Any:
    if isinstance(x, (float, np.floating)) or isinstance(y, (float, np.floating)):
        raise TypeError("math.gcd takes integers")
    x, y = abs(int(x)), abs(int(y))
    while y:
        x, y = y, x % y
    return x


def outer(a: Any, b: Any) -> Any:
    return np.multiply.outer(np.ravel(a), np.ravel(b))


def vdot(a: Any, b: Any) -> Any:
    return np.ravel(a).conj() @ np.ravel(b)


def angle(z: Any) -> Any:
    return np.arctan2(z.imag, z.real)


def var(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: Any = False) -> Any:
    mean = np.mean(a, axis, keepdims=True)
    gap = a - mean
    if gap.dtype.kind == "c":
        total = np.sum(gap.real**2 + gap.imag**2, axis, keepdims=keepdims)
    else:
        total = np.sum(np.square(a - mean), axis, keepdims=keepdims)
    kind = total.dtype
    return (total / max(a.size // max(mean.size, 1) - ddof, 0)).astype(kind)


def std(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: Any = False) -> Any:
    return np.sqrt(np.var(a, axis, ddof=ddof, keepdims=keepdims))


def norm(x: Any, *, axis: Any = None, keepdims: Any = False) -> Any:
    total = np.sum(np.square(np.abs(np.multiply(x, 1.0))), axis, keepdims=keepdims)
    if isinstance(axis, tuple) and len(axis) not in (1, 2):
        raise ValueError("a norm is taken along one or two axes")
    return np.sqrt(total)


def trace(a: Any) -> Any:
    return np.sum(np.diagonal(a), -1)


def diag(v: Any) -> Any:
    if v.ndim == 1:
        matrix = np.zeros((len(v), len(v)), v.dtype)
        for i in range(len(v)):
            matrix[i, i] = v[i]
        return matrix
    if v.ndim != 2:
        raise ValueError("np.diag takes one or two dimensions")
    return np.diagonal(v)


def cumsum(a: Any) -> Any:
    values = np.ravel(a)
    result = values.astype(np.sum(values[:0]).dtype)
    for i in range(1, len(result)):
        result[i] += result[i - 1]
    return result


def diff(a: Any) -> Any:
    if a.ndim == 0:
        raise ValueError("diff needs at least one dimension")
    return (
        a[..., 1:] != a[..., :-1] if a.dtype == np.bool_ else a[..., 1:] - a[..., :-1]
    )


def _find_first(a: Any, axis: Any, extremum: Any) -> Any:
    """Two reductions, since threads and lanes can share each of them."""
    if axis is None or (a.ndim == 0 and axis in (0, -1)):
        values, along = np.ravel(a), 0
    else:
        values, along = a, axis
    best = extremum(values, along, keepdims=True)
    is_best = (values == best) | (values != values)
    n = values.shape[along]
    places = np.arange(n)[(None,) * (values.ndim - 1)].swapaxes(along, -1)
    return np.min(np.where(is_best, places, n), along)


def argmax(a: Any, axis: Any = None) -> Any:
    return _find_first(a, axis, np.max)


def argmin(a: Any, axis: Any = None) -> Any:
    return _find_first(a, axis, np.min)


def count_nonzero(a: Any) -> Any:
    return np.sum(a != 0)


def flatnonzero(a: Any) -> Any:
    values = np.ravel(a)
    return np.arange(len(values))[values != 0]


def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    if axis is None:
        return np.roll(np.ravel(a), shift, 0).reshape(a.shape)
    refuse_unless(
        not isinstance(shift, (tuple, list, np.ndarray))
        and not isinstance(axis, (tuple, list, np.ndarray)),
        "np.roll by several shifts or along several axes",
        "nest one call for each axis",
    )
    result = np.empty_like(a)
    source, target = np.swapaxes(a, 0, axis), np.swapaxes(result, 0, axis)
    n = len(source)
    moved = int(shift) % max(n, 1)
    target[moved:] = source[: n - moved]
    target[:moved] = source[n - moved :]
    return result


def searchsorted(a: Any, v: Any, side: Any = "left") -> Any:
    if a.ndim != 1:
        raise ValueError("the array to search must have one dimension")
    if side not in ("left", "right"):
        raise ValueError("side must be 'left' or 'right'")
    if np.ndim(v):
        values = np.ravel(v)
        result = np.empty(len(values), np.int64)
        for i in range(len(values)):
            result[i] = np.searchsorted(a, values[i], side)
        return result.reshape(v.shape)
    low, high = 0, len(a)
    while low < high:
        middle = (low + high) // 2
        x, y = (a[middle], v) if side == "left" else (v, a[middle])
        # NaN sorts last.
        if bool(x < y or (y != y and x == x)) == (side == "left"):
            low = middle + 1
        else:
            high = middle
    return np.int64(low)


def linspace(
    start: Any, stop: Any, num: Any = 50, endpoint: Any = True, *, dtype: Any = None
) -> Any:
    refuse_unless(
        np.ndim(start) == 0 and np.ndim(stop) == 0,
        "np.linspace between arrays",
        "write start + np.multiply.outer(np.linspace(0, 1, num), stop - start)",
    )
    first, last = start * 1.0, stop * 1.0
    span = np.subtract(last, first)
    result = np.empty(num, span.dtype)
    step = span / max(num - 1 if endpoint else num, 1)
    for i in range(num):
        result[i] = i * step + first
    if endpoint and num > 1:
        result[-1] = last
    if dtype is None:
        return result
    return (np.floor(result) if np.dtype(dtype).kind in ("i", "u") else result).astype(
        dtype
    )


def histogram(a: Any, bins: Any = 10, *, weights: Any = None) -> Any:
    refuse_unless(
        not isinstance(bins, (str, tuple, list, range, np.ndarray)),
        "np.histogram with edges or a rule for its bins",
        "give the number of bins, or count the results of np.searchsorted",
    )
    values = np.ravel(a)
    if bins < 1:
        raise ValueError("bins must be positive")
    low = (np.min(values) if len(values) else values.dtype.type(0)) * 1.0
    high = (np.max(values) if len(values) else values.dtype.type(1)) * 1.0
    if not (math.isfinite(low) and math.isfinite(high)):
        raise ValueError("the range of the values is not finite")
    if low == high:
        low, high = low - 0.5, high + 0.5
    edges = np.linspace(low, high, bins + 1)
    if np.any(edges[:-1] >= edges[1:]):
        raise ValueError("too many bins for the range of the values")
    if weights is None:
        totals = np.zeros(bins, np.int64)
    else:
        if weights.shape != a.shape:
            raise ValueError("weights should have the same shape as a")
        amounts = np.ravel(weights)
        totals = np.zeros(bins, weights.dtype)
    scale = bins / (high - low)
    step = (high - low) / bins
    # Bins are found in vectors, a cacheful at a time, and then counted.
    places = np.empty(_BATCH, np.int64)
    for start in range(0, len(values), _BATCH):
        count = min(_BATCH, len(values) - start)
        for i in range(count):
            x = values[start + i]
            at = min(((x - low) * scale).astype(np.int64), bins - 1)
            # Rounding may put that one bin out. These are the edges of `linspace`.
            is_below = x < at.astype(edges.dtype) * step + low
            is_above = x >= (at + 1).astype(edges.dtype) * step + low
            places[i] = at - is_below + (is_above & (at < bins - 1) & ~is_below)
        for i in range(count):
            totals[places[i]] += 1 if weights is None else amounts[start + i]
    return totals, edges


def cov(m: Any) -> Any:
    if m.ndim > 2:
        raise ValueError("m has more than 2 dimensions")
    # The rank of the result would depend on an extent.
    has_rank = m.ndim == 1 or (m.ndim == 2 and len(m) != 1)
    refuse_unless(has_rank, "np.cov of a number or of one row", "pass a vector")
    gaps = m - np.mean(m * np.float64(1), axis=-1, keepdims=True)
    count = max(m.shape[-1] - 1, 0)
    if m.ndim == 1:
        return np.array(gaps @ np.conjugate(gaps) / count)
    n = len(gaps)
    result = np.zeros((n, n), gaps.dtype)
    for i in range(n):
        for k in range(gaps.shape[1]):
            for j in range(i + 1):
                result[i, j] += gaps[i, k] * np.conjugate(gaps[j, k])
    for i in range(n):
        for j in range(i):
            result[j, i] = np.conjugate(result[i, j])
    return result / count


def _check_matrix(a: Any) -> None:
    if a.ndim < 2:
        raise np.linalg.LinAlgError("the array must have two dimensions")
    refuse_unless(a.ndim == 2, "np.linalg of a stack of matrices", "loop over them")


def _square_copy(a: Any) -> Any:
    rows, columns = a.shape
    if rows != columns:
        raise np.linalg.LinAlgError("the matrix must be square")
    return a * 1.0


def cholesky(a: Any) -> Any:
    _check_matrix(a)
    lower = np.tril(_square_copy(a))
    n = len(lower)
    for i in range(n):
        for j in range(i):
            for k in range(j):
                lower[i, j] -= lower[i, k] * np.conjugate(lower[j, k])
            lower[i, j] /= lower[j, j]
        for k in range(i):
            lower[i, i] -= lower[i, k] * np.conjugate(lower[i, k])
        lower[i, i] = np.sqrt(lower[i, i].real)
    if np.any(np.diag(lower).real <= 0) or (
        np.any(np.isnan(lower)) and not np.any(np.isnan(a))
    ):
        raise np.linalg.LinAlgError("Matrix is not positive definite")
    return lower


def _factorize(lu: Any) -> Any:
    """Leaves both triangles in `lu`, and gives the old number of each row."""
    n = len(lu)
    rows = np.arange(n)
    for k in range(n):
        pivot, largest = k, 0.0
        for i in range(k, n):
            size = float(abs(lu[i, k].real) + abs(lu[i, k].imag))
            if size > largest or size != size:
                pivot, largest = i, size
        if largest == 0:
            raise np.linalg.LinAlgError("Singular matrix")
        rows[k], rows[pivot] = rows[pivot], rows[k]
        for j in range(n):
            lu[k, j], lu[pivot, j] = lu[pivot, j], lu[k, j]
        for i in range(k + 1, n):
            factor = lu[i, k] = lu[i, k] / lu[k, k]
            for j in range(k + 1, n):
                lu[i, j] -= factor * lu[k, j]
    return rows


def solve(a: Any, b: Any) -> Any:
    _check_matrix(a)
    if b.ndim == 0:
        raise ValueError("the right-hand side must be an array")
    if b.ndim > 1:
        _check_matrix(b)
    kind = (a[:0, :0] * 1.0 + np.ravel(b)[:0] * 1.0).dtype
    lu = _square_copy(a).astype(kind)
    n = len(lu)
    if len(b) != n:
        raise ValueError("the right-hand side must have a row for each equation")
    x = b[_factorize(lu)].astype(kind)
    for k in range(n):
        x[k] = x[k] - lu[k, :k] @ x[:k]
    for k in range(n - 1, -1, -1):
        x[k] = (x[k] - lu[k, k + 1 :] @ x[k + 1 :]) / lu[k, k]
    return x


def inv(a: Any) -> Any:
    _check_matrix(a)
    return np.linalg.solve(a, np.eye(len(a), dtype=a.dtype))
