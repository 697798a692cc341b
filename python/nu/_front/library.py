"""Finds what a call of Python's or NumPy's library stands for."""

from __future__ import annotations

import ast
import cmath
import functools
import inspect
import math
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from .._loops import do
from . import builtins_, iteration, numpy_, prelude, scalars, shaping, views
from .attributes import Method
from .checks import refuse_unless
from .ir import Builder
from .numbers import truth

if TYPE_CHECKING:
    from .statements import Frame

Variables = dict[str, Any]

_SHAPING = """
    empty full zeros ones empty_like full_like zeros_like ones_like eye identity
    array asarray transpose swapaxes flip expand_dims concatenate stack hstack vstack
    triu tril arange
"""
_VIEWS = "ascontiguousarray diagonal ravel repeat reshape"
_NUMPY = """
    sum prod max min any all mean dot where real imag round copy shape size ndim
    dtype finfo iinfo clip
"""
_PRELUDE = """
    outer vdot angle var std trace diag cumsum diff argmax argmin count_nonzero
    linspace histogram cov roll flatnonzero
    searchsorted
"""
_MATH = """
    sqrt cbrt exp exp2 expm1 log2 log10 log1p sin cos tan sinh cosh tanh asin acos
    atan asinh acosh atanh atan2 erf erfc gamma copysign fabs fmod hypot
"""
_PLAIN_MATH = "floor ceil trunc isnan isinf isfinite degrees radians"


def _refuse_unless(b: Builder, condition: Any, what: str, advice: str) -> None:
    refuse_unless(b, truth(b, condition), what, advice)


# Each of these takes the builder first.
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **{getattr(np, name): getattr(shaping, name) for name in _SHAPING.split()},
    **{getattr(np, name): getattr(views, name) for name in _VIEWS.split()},
    **{getattr(np, name): getattr(numpy_, f"{name}_") for name in _NUMPY.split()},
    **{
        getattr(math, name): functools.partial(builtins_.math_function, name=name)
        for name in _MATH.split()
    },
    **{
        getattr(math, name): functools.partial(builtins_.math_plain, name=name)
        for name in _PLAIN_MATH.split()
    },
    **{
        getattr(cmath, name): functools.partial(builtins_.complex_function, name=name)
        for name in ("exp", "log", "sqrt")
    },
    **{
        function: functools.partial(builtins_.apply_operator, name=name)
        for name, function in scalars.OPERATORS.items()
    },
    prelude.refuse_unless: _refuse_unless,
    np.ndarray: shaping.empty,
    np.amax: numpy_.max_,
    np.amin: numpy_.min_,
    np.around: numpy_.round_,
    math.log: builtins_.logarithm,
    math.pow: builtins_.real_power,
    pow: builtins_.power,
    bool: builtins_.to_bool,
    int: builtins_.to_int,
    float: builtins_.to_float,
    complex: builtins_.to_complex,
    round: builtins_.round_,
    len: builtins_.length,
    isinstance: builtins_.is_instance,
    tuple: builtins_.to_tuple,
    list: builtins_.to_list,
    slice: builtins_.make_slice,
    range: iteration.make_range,
    zip: iteration.zipped,
    enumerate: iteration.enumerated,
    reversed: iteration.backwards,
    do: builtins_.make_nest,
    np.ndindex: builtins_.make_index_nest,
}
# Each of these takes the caller's frame first, to call other functions.
_HIGHER_ORDER: dict[Any, Callable[..., Any]] = {
    map: builtins_.map_,
    filter: builtins_.filter_,
    functools.reduce: builtins_.reduce,
    min: functools.partial(builtins_.extreme, function=min),
    max: functools.partial(builtins_.extreme, function=max),
}
_IN_PYTHON: dict[Any, Any] = {
    **{getattr(np, name): getattr(prelude, name) for name in _PRELUDE.split()},
    **{
        getattr(np.linalg, name): getattr(prelude, name)
        for name in ("norm", "cholesky", "solve", "inv")
    },
    sum: prelude.builtin_sum,
    any: prelude.builtin_any,
    all: prelude.builtin_all,
    divmod: prelude.builtin_divmod,
    math.prod: prelude.math_prod,
    math.gcd: prelude.math_gcd,
}
_SAME_AS_FUNCTION = """
    sum prod max min any all mean dot round ravel swapaxes repeat var std
    trace cumsum argmax argmin diagonal
"""
_METHODS: dict[str, Callable[..., Any]] = {
    "astype": shaping.astype,
    "flatten": views.flatten,
    "clip": numpy_.clip_method,
    "copy": numpy_.copy_method,
    "conj": numpy_.conjugate_method,
    "conjugate": numpy_.conjugate_method,
    "reshape": numpy_.reshape_method,
    "transpose": numpy_.transpose_method,
    "fill": numpy_.fill_method,
    "item": numpy_.item_method,
    "outer": numpy_.ufunc_outer,
    "reduce": numpy_.ufunc_reduce,
}
_OWN_MODULES = ("numpy", "scipy", "math", "cmath", "random", "time", "builtins")


def _is_in(callee: Any, table: dict[Any, Any]) -> bool:
    return callable(callee) and type(callee).__hash__ is not None and callee in table


def _is_scalar_type(callee: Any) -> bool:
    return isinstance(callee, type) and issubclass(callee, np.generic)


def only_reads(callee: Any, call: ast.Call) -> bool:
    """Whether `call` cannot itself change an array. `callee` is None if unknown."""
    if any(keyword.arg == "out" for keyword in call.keywords):
        return False
    if isinstance(callee, np.ufunc):
        return len(call.args) <= callee.nin
    if callee is None and isinstance(call.func, ast.Attribute):
        return call.func.attr in [
            *_SAME_AS_FUNCTION.split(),
            "astype",
            "clip",
            "conj",
            "conjugate",
            "copy",
            "reshape",
            "outer",
        ]
    is_known = any(_is_in(callee, table) for table in (_FUNCTIONS, _IN_PYTHON))
    return is_known or _is_scalar_type(callee) or callee is min or callee is max


@functools.cache
def _signature(function: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(function)


def _check_arguments(
    b: Builder,
    name: str,
    function: Callable[..., Any],
    arguments: Sequence[Any],
    keywords: Variables,
    skipped: int = 0,
) -> None:
    signature = _signature(function)
    try:
        signature.bind(*[None] * skipped, *arguments, **keywords)
    except TypeError:
        shown = [
            x
            for x in list(signature.parameters)[skipped:]
            if x not in getattr(function, "keywords", ())
        ]
        raise b.refusal(
            f"these arguments of '{name}'", f"give only: {', '.join(shown)}"
        ) from None


def call(
    frame: Frame, callee: Any, arguments: Sequence[Any], keywords: Variables
) -> Any:
    b = frame.b
    name = getattr(callee, "__name__", None) or getattr(callee, "name", "this object")
    if isinstance(callee, Method):
        arguments = [callee.receiver, *arguments]
        if name in _METHODS:
            _check_arguments(b, name, _METHODS[name], arguments, keywords, 1)
            return _METHODS[name](b, *arguments, **keywords)
        if name not in _SAME_AS_FUNCTION.split():
            raise b.refusal(
                f"the method '{name}'", "write it as a loop, or call it outside"
            )
        callee = getattr(np, name)
    if isinstance(callee, np.ufunc) and callee.__name__ in numpy_.UFUNCS:
        return numpy_.call_ufunc(b, callee, arguments, keywords)
    if _is_scalar_type(callee) and len(arguments) == 1 and not keywords:
        return numpy_.construct(b, callee, arguments[0])
    for table, first in ((_FUNCTIONS, b), (_HIGHER_ORDER, frame)):
        if _is_in(callee, table):
            _check_arguments(b, name, table[callee], arguments, keywords, 1)
            return table[callee](first, *arguments, **keywords)
    if _is_in(callee, _IN_PYTHON):
        _check_arguments(b, name, _IN_PYTHON[callee], arguments, keywords)
        bound = _signature(_IN_PYTHON[callee]).bind(*arguments, **keywords)
        for key in bound.arguments:
            if key in prelude.ARRAY_PARAMETERS:
                bound.arguments[key] = numpy_.as_operand(b, bound.arguments[key])
        return frame.call_python(_IN_PYTHON[callee], bound.args, bound.kwargs)
    if str(getattr(callee, "__module__", "")).startswith("numba.") and name == "prange":
        return iteration.make_range(b, *arguments)
    # Nu's own dispatchers and Numba's keep the function that they were given.
    function = getattr(callee, "py_func", callee)
    package = str(getattr(function, "__module__", "")).partition(".")[0]
    if isinstance(function, FunctionType) and package not in _OWN_MODULES:
        return frame.call_python(function, arguments, keywords)
    if callee is print:
        raise b.refusal("'print'", "return the values, and print them in the caller")
    raise b.refusal(
        f"a call of '{name}'",
        "call it outside and pass its result, or write it as a loop",
    )
