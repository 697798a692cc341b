"""`nu.Array`, which stays on the devices between calls."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray


class _Loan:
    """Lends an array's memory to NumPy. It lives as long as any view does."""

    def __init__(self, owner: Array, address: int) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "shape": owner.shape,
            "typestr": owner.dtype.str,
            "data": (address, False),
        }


class Array:
    """A copy of `values` that compiled functions leave on their device.

    `np.asarray` and DLPack give a view of it on the host. While such a view
    exists, each call brings the array back, so that the view is never stale.
    """

    def __init__(self, values: ArrayLike, dtype: DTypeLike | None = None) -> None:
        from ._capi import load_runtime

        source = np.asarray(values, dtype)
        if source.dtype.kind not in "biufc":
            raise TypeError(f"nu.Array holds numbers, not {source.dtype}")
        # The runtime would end the process where this raises MemoryError.
        self._bytes = np.empty_like(source).nbytes
        self._shape, self._dtype = source.shape, source.dtype
        self._runtime = load_runtime()
        self._buffer = self._runtime.nu_buffer_create(max(self._bytes, 1))
        release = weakref.finalize(self, self._runtime.nu_buffer_destroy, self._buffer)
        release.atexit = False
        self._loans: weakref.WeakSet[_Loan] = weakref.WeakSet()
        self.__array__()[...] = source

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def ndim(self) -> int:
        return len(self._shape)

    def _bring_back(self) -> None:
        self._runtime.nu_buffer_write(self._buffer, 0, self._bytes)

    def _lend(self) -> NDArray[Any]:
        loan = _Loan(self, self._runtime.nu_buffer_data(self._buffer))
        self._loans.add(loan)
        return np.asarray(loan)

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]:
        self._bring_back()
        view = self._lend()
        if copy is False and dtype is not None and np.dtype(dtype) != self.dtype:
            raise ValueError("another dtype needs a copy")
        return view.astype(self.dtype if dtype is None else dtype, copy=bool(copy))

    def __dlpack__(self, **options: Any) -> Any:
        return self.__array__().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0  # The CPU.

    def __len__(self) -> int:
        return len(self._lend())

    def __getitem__(self, index: Any) -> Any:
        return self.__array__()[index]

    def __setitem__(self, index: Any, values: ArrayLike) -> None:
        self.__array__()[index] = values

    def __reduce__(self) -> tuple[Any, ...]:
        return Array, (self.__array__(),)

    def __repr__(self) -> str:
        return f"nu.Array({self.__array__()!r})"


def _replace(value: Any, change: Callable[[Any], Any]) -> Any:
    if type(value) in (tuple, list):
        return type(value)([_replace(item, change) for item in value])
    return change(value)


def call(
    run: Callable[[Any], Any], arguments: tuple[Any, ...], is_on_host: bool
) -> Any:
    """Calls `run` with views in place of the resident arrays."""
    views: dict[Array, NDArray[Any]] = {}

    def lend(value: Any) -> Any:
        if not isinstance(value, Array):
            return value
        if is_on_host:
            value._bring_back()
        return views.setdefault(value, value._lend())

    def reclaim(value: Any) -> Any:
        return next((array for array, view in views.items() if view is value), value)

    try:
        return _replace(run(_replace(arguments, lend)), reclaim)
    finally:
        arrays = list(views)
        views.clear()
        for array in arrays:
            if array._loans:
                array._bring_back()
