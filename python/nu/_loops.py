"""`nu.do`, as the interpreter runs it."""

import itertools
from collections.abc import Iterable
from typing import Any, SupportsIndex, overload

_Loop = range | SupportsIndex


@overload
def do(loop: _Loop, /, *, directives: str = "") -> Iterable[int]: ...
@overload
def do(
    outer: _Loop, inner: _Loop, /, *more: _Loop, directives: str = ""
) -> Iterable[tuple[int, ...]]: ...
def do(*loops: _Loop, directives: str = "") -> Iterable[Any]:
    """A nest with one loop for each range or count, from the outermost inwards.

    `directives` are those of `#pragma nu`, such as "parallel tile(32, 64)". They
    do nothing outside a compiled function.
    """
    ranges = [loop if isinstance(loop, range) else range(loop) for loop in loops]
    return ranges[0] if len(ranges) == 1 else itertools.product(*ranges)
