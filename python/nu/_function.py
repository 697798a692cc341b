"""`nu.jit`. The dispatcher in `native/` calls back here when it needs code."""

from __future__ import annotations

import functools
import inspect
import os
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, overload

from . import _dispatch, _extend, _host, _resident
from ._errors import NuError, Place, UnsupportedError

if TYPE_CHECKING:
    from ._cache import Program
    from ._capi import Job
    from ._front.entry import Translation

_P = ParamSpec("_P")
_R = TypeVar("_R")
_PathLike = str | os.PathLike[str]

_dispatch.set_resident_type(_resident.Array)


def _make_binder(function: FunctionType) -> Callable[..., tuple[Any, ...]]:
    """A function of the same signature that returns its parameters."""
    code = function.__code__
    parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    bare = [x.replace(default=x.empty, annotation=x.empty) for x in parameters]
    names = "".join(f"{name}, " for name in code.co_varnames[: len(bare)])
    binder: FunctionType = eval(
        f"lambda {str(inspect.Signature(bare))[1:-1]}: ({names})"
    )
    binder.__qualname__ = function.__qualname__
    binder.__defaults__ = function.__defaults__
    binder.__kwdefaults__ = function.__kwdefaults__
    return binder


def _make_error(
    errors: Sequence[tuple[type[BaseException], str, Place]], number: int, *values: int
) -> BaseException:
    kind, message, place = errors[number - 1]
    error = kind(message.format(*values)) if message else kind()
    if kind is not UnsupportedError:
        error.add_note(place.show())
    return error


class Analysis(str):
    """Text that a notebook shows as it is, or as a picture if it is one."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_svg_(self) -> str | None:
        return str(self) if self.startswith(("<svg", "<?xml")) else None


class Function(_dispatch.Dispatcher, Generic[_P, _R]):
    """A function that is compiled for each kind of arguments that it is given."""

    def __init__(
        self,
        function: Callable[_P, _R],
        options: dict[str, str],
        *,
        load: Sequence[str] = (),
        cache: bool,
        report: bool,
    ) -> None:
        plain = getattr(function, "py_func", function)
        if not isinstance(plain, FunctionType):
            raise TypeError(f"nu.jit takes a Python function, not {function!r}")
        code = plain.__code__
        if code.co_flags & inspect.CO_VARKEYWORDS:
            place = Place(code.co_filename, code.co_firstlineno, 1).show()
            advice = "Instead, name each parameter."
            raise UnsupportedError(
                f"Nu cannot compile a function with '**'\n{place}\n{advice}"
            )
        functools.update_wrapper(self, plain)
        self.py_func: Callable[_P, _R] = plain
        self._plain = plain
        self._options, self._uses_cache, self._reports = options, cache, report
        self._loaded = load
        self._bind = _make_binder(plain)
        is_simple = (
            not code.co_kwonlyargcount and not code.co_flags & inspect.CO_VARARGS
        )
        self._arity = code.co_argcount if is_simple else -1
        self._variants = {}
        _host.remembered_sources[code] = _host.read_source(plain)

    if TYPE_CHECKING:

        def __call__(self, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        found: object = sys.modules.get(self._plain.__module__)
        for name in self._plain.__qualname__.split("."):
            found = getattr(found, name, None)
        if found is self:
            return self._plain.__qualname__
        remake = functools.partial(
            Function, load=self._loaded, cache=self._uses_cache, report=self._reports
        )
        return remake, (self._plain, self._options)

    def __repr__(self) -> str:
        return f"<nu.jit of {self._plain!r}>"

    def ir(self, *args: _P.args, **kwargs: _P.kwargs) -> str:
        """The MLIR for these arguments, before it is scheduled."""
        return self._inspect(args, kwargs).text

    def report(self, *args: _P.args, **kwargs: _P.kwargs) -> str:
        """What became of each nest, for these arguments. Does not run them."""
        return Analysis(self._compile(self._inspect(args, kwargs)).report)

    def analyze(
        self, analysis: str, /, *args: Any, format: str = "text", values: str = ""
    ) -> str:
        """What `nu-cc --nu-print=ANALYSIS` shows, for these arguments."""
        from ._capi import analyze

        job = self._make_job(self._inspect(args, {}))
        text, remarks = analyze(job, analysis, format, values)
        for remark in remarks:
            warnings.warn(remark, stacklevel=2)
        return Analysis(text)

    def _inspect(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Translation:
        translate = functools.partial(self._translate, flags=0)
        found: Translation = _resident.call(
            translate, self._bind(*args, **kwargs), False
        )
        return found

    def _call_on_resident(self, arguments: tuple[Any, ...]) -> Any:
        is_on_host = self._options.get("target", "cpu") == "cpu"
        return _resident.call(self._call_bound, arguments, is_on_host)

    def _translate(self, arguments: tuple[Any, ...], flags: int) -> Translation:
        from ._front.entry import translate

        return translate(
            self._plain,
            arguments,
            speculates=not flags & _dispatch.UNUSUAL,
            may_overlap=bool(flags & _dispatch.MAY_OVERLAP),
        )

    def _make_job(self, translation: Translation) -> Job:
        from ._capi import Job

        text, options = translation.text, self._options
        paths = [*self._loaded, *filter(None, [options.get("schedule")])]
        texts = [Path(path).read_text(errors="replace") for path in paths]
        named = re.findall(r"^nu\.directive (\w+)", text, re.MULTILINE)
        return Job(text, options, self._loaded, _extend.find_needed(named + texts))

    def _compile(self, translation: Translation) -> Program:
        from ._cache import get_program

        return get_program(self._make_job(translation), self._uses_cache)

    def _specialize(self, arguments: tuple[Any, ...], flags: int) -> tuple[Any, ...]:
        """The fields of a variant, in the order of `native/Dispatcher.cpp`."""
        from ._capi import check_target

        try:
            translation = self._translate(arguments, flags)
            program = self._compile(translation)
        except NuError as error:
            # The translator's own frames would only hide the user's line.
            raise error.with_traceback(None) from None
        check_target(self._options.get("target", "cpu"))
        if self._reports and program.report:
            print(program.report, file=sys.stderr)
        return (
            program.entry,
            translation.written,
            translation.result,
            translation.result_words,
            translation.watches,
            functools.partial(_make_error, translation.errors),
            translation.captured,
        )


@overload
def jit(function: Callable[_P, _R], /) -> Function[_P, _R]: ...
@overload
def jit(
    *,
    target: str = "cpu",
    arch: str | None = None,
    auto: bool = True,
    schedule: _PathLike | None = None,
    write_schedule: _PathLike | None = None,
    load: _PathLike | Sequence[_PathLike] = (),
    report: bool = False,
    cache: bool = True,
) -> Callable[[Callable[_P, _R]], Function[_P, _R]]: ...
def jit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    target: str = "cpu",
    arch: str | None = None,
    auto: bool = True,
    schedule: _PathLike | None = None,
    write_schedule: _PathLike | None = None,
    load: _PathLike | Sequence[_PathLike] = (),
    report: bool = False,
    cache: bool = True,
) -> Any:
    """Compiles a function over NumPy arrays when it is first called.

    The options are those of `nu-cc`. `report` prints what became of each nest,
    and `cache` keeps the compiled code on disk.
    """
    for name, switch in (("auto", auto), ("report", report), ("cache", cache)):
        if switch not in (True, False):
            raise TypeError(f"nu.jit's '{name}' is True or False, not {switch!r}")
    given = {
        "target": target,
        "arch": arch,
        "auto": "on" if auto else "off",
        "schedule": schedule,
        "write-schedule": write_schedule,
    }
    options = {name: os.fspath(x) for name, x in given.items() if x is not None}
    paths = [load] if isinstance(load, str | os.PathLike) else load
    loaded = [os.fspath(path) for path in paths]

    def decorate(plain: Callable[..., Any]) -> Function[..., Any]:
        return Function(plain, options, load=loaded, cache=cache, report=report)

    return decorate if function is None else decorate(function)
