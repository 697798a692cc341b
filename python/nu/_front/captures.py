"""Globals and closure variables. Arrays become parameters, and the rest constants.

Each is watched: the dispatcher compiles again once it names another object, or
an array no longer has the form of the view that was taken of it.
"""

import builtins
from collections.abc import Mapping
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .._dispatch import MISSING
from .ir import AlwaysRaisesError, Builder
from .numbers import is_number, kind_of_dtype

_STABLE_MODULES = ("numpy", "math", "cmath", "functools", "operator", "nu")


def is_stable(namespace: Mapping[str, Any]) -> bool:
    return str(namespace.get("__name__")).partition(".")[0] in _STABLE_MODULES


def watch(b: Builder, holder: object, name: str, value: object) -> None:
    b.watches[id(holder), name] = holder, name, value


def admit(b: Builder, name: str, value: Any) -> Any:
    """Refuses what could change without being replaced."""
    if isinstance(value, np.ndarray):
        return b.capture(name, value)
    if isinstance(value, list | dict | set):
        what = f"the captured {type(value).__name__} '{name}'"
        raise b.refusal(what, "make it a tuple or an array")
    if type(value) is tuple:
        return tuple(admit(b, name, item) for item in value)
    if isinstance(value, np.generic):
        kind_of_dtype(b, value.dtype)
    elif is_number(value) and not isinstance(value, bool):
        plain: Any = next(t for t in (int, float, complex) if isinstance(value, t))
        return plain(value)
    return value


def read_global(b: Builder, function: FunctionType, name: str) -> Any:
    namespace = function.__globals__
    if name in function.__code__.co_freevars and function.__closure__:
        cell = function.__closure__[function.__code__.co_freevars.index(name)]
        try:
            value = cell.cell_contents
        except ValueError:
            value = MISSING
        watch(b, cell, name, value)
    else:
        value = namespace.get(name, MISSING)
        if not is_stable(namespace):
            watch(b, namespace, name, value)
        if value is MISSING:
            value = vars(builtins).get(name, MISSING)
    if value is MISSING:
        raise AlwaysRaisesError(NameError, f"name '{name}' is not defined")
    return admit(b, name, value)


def read_attribute(b: Builder, owner: object, name: str) -> Any:
    """That of a module, a class or a plain object."""
    is_library = isinstance(owner, ModuleType) and is_stable(vars(owner))
    if is_library or isinstance(
        owner, np.ufunc | np.dtype | np.finfo | np.iinfo | tuple
    ):
        value = getattr(owner, name, MISSING)
    else:
        value = getattr(owner, "__dict__", {}).get(name, MISSING)
        if value is MISSING and hasattr(owner, name):
            raise b.refusal(
                f"the method or property '{name}'", "pass its value as an argument"
            )
        watch(b, owner, name, value)
    if value is MISSING:
        raise AlwaysRaisesError(AttributeError, f"no attribute '{name}'")
    return admit(b, name, value)
