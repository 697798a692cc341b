"""Compiles loops and array expressions over NumPy arrays."""

from typing import TYPE_CHECKING

from ._errors import CacheWarning, CompileError, NuError, RefusedError, UnsupportedError
from ._extend import Loop, Nest, define, directive
from ._loops import do

try:
    from ._dispatch import VERSION as __version__  # noqa: N811
    from ._function import Function, jit
    from ._resident import Array
except ModuleNotFoundError as error:
    # The directives of `--nu-load` run in any python3, and need no NumPy.
    if error.name != "numpy":
        raise
    if not TYPE_CHECKING:

        def __getattr__(name: str) -> object:
            if name in __all__:
                raise ModuleNotFoundError(f"nu.{name} needs NumPy", name="numpy")
            raise AttributeError(f"module 'nu' has no attribute '{name}'")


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
