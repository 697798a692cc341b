"""Nu's exceptions, and how they show the user's line."""

import linecache
from typing import NamedTuple


class Place(NamedTuple):
    file: str
    line: int
    column: int

    def show(self) -> str:
        """The place as a traceback would print it."""
        text = linecache.getline(self.file, self.line).strip()
        head = f'  File "{self.file}", line {self.line}'
        return f"{head}\n    {text}" if text else head


class NuError(Exception):
    """Nu cannot compile or run a function."""


class UnsupportedError(NuError):
    """The function uses Python that Nu does not compile."""


class CompileError(NuError):
    """A directive, a schedule or an option was refused."""


class RefusedError(NuError):
    """A step of a user's directive is illegal, or the directive declines its nest."""


class CacheWarning(RuntimeWarning):
    """An entry of the cache is damaged, or cannot be written."""


for _public in (NuError, UnsupportedError, CompileError, RefusedError, CacheWarning):
    _public.__module__ = "nu"
