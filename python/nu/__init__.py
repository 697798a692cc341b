"""Compiles loops and array expressions over NumPy arrays."""

from ._dispatch import VERSION as __version__  # noqa: N811
from ._errors import CacheWarning, CompileError, NuError, RefusedError, UnsupportedError
from ._extend import Loop, Nest, define, directive
from ._function import Function, jit
from ._loops import do
from ._resident import Array

__all__ = [
    "Array",
    "CacheWarning",
    "CompileError",
    "Function",
    "Loop",
    "Nest",
    "NuError",
    "RefusedError",
    "UnsupportedError",
    "__version__",
    "define",
    "directive",
    "do",
    "jit",
]
