"""Compiles loops and array expressions over NumPy arrays."""

from ._dispatch import VERSION as __version__  # noqa: N811
from ._errors import CacheWarning, CompileError, NuError, UnsupportedError
from ._function import Function, jit
from ._loops import do
from ._resident import Array

__all__ = [
    "Array",
    "CacheWarning",
    "CompileError",
    "Function",
    "NuError",
    "UnsupportedError",
    "__version__",
    "do",
    "jit",
]
