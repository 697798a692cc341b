"""Directives that are written in Python. The compiler checks each of their steps."""

from __future__ import annotations

import inspect
import re
import sys
import textwrap
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from ._errors import NuError, Place, RefusedError

_Function = TypeVar("_Function", bound=Callable[..., None])
Ending = Literal["done", "refused", "stopped"]


class Compiler(Protocol):
    """The nest's other side: in this process, or in the one that started it."""

    def describe(self) -> dict[str, Any]: ...
    def apply(self, steps: str, place: Place) -> tuple[Ending, str]: ...
    def set_reason(self, reason: str, place: Place) -> None: ...


@dataclass(frozen=True)
class Loop:
    """What the analyses know of a loop. It prints as its label."""

    label: str
    trips: int | None
    is_independent: bool
    min_distance: int | None
    max_distance: int | None
    reads: list[str]
    writes: list[str]
    contiguous: list[str]
    loops: list[Loop]

    def __str__(self) -> str:
        return self.label


def _read_loops(facts: dict[str, Any]) -> list[Loop]:
    return [Loop(**x | {"loops": _read_loops(x)}) for x in facts["loops"]]


def _find_caller() -> Place:
    frame = sys._getframe(2)
    return Place(frame.f_code.co_filename, frame.f_lineno, 1)


class Nest:
    """The loops that a directive stands before, as its steps have left them."""

    def __init__(self, compiler: Compiler) -> None:
        self._compiler: Compiler | None = compiler
        self._facts: dict[str, Any] | None = None
        # The exception whose reason the compiler holds, with its places.
        self._last_error: NuError | None = None

    def _get_compiler(self) -> Compiler:
        if self._compiler is None:
            raise NuError("a nest cannot be used after its directive has returned")
        return self._compiler

    def _describe(self) -> dict[str, Any]:
        self._facts = self._facts or self._get_compiler().describe()
        return self._facts

    @property
    def loops(self) -> list[Loop]:
        """The outermost loops: several, once the nest has been cut apart."""
        return _read_loops(self._describe())

    def at(self, depth: int) -> list[Loop]:
        """The loops that `depth` others of the nest enclose."""
        loops = self.loops
        for _ in range(depth):
            loops = [inner for loop in loops for inner in loop.loops]
        return loops

    def __iter__(self) -> Iterator[Loop]:
        """All its loops, each before those inside it."""
        pending = self.loops
        while pending:
            yield pending[0]
            pending = pending[0].loops + pending[1:]

    @property
    def vector_bytes(self) -> int:
        return int(self._describe()["vector_bytes"])

    @property
    def cache_bytes(self) -> tuple[int, int]:
        """The sizes of a core's first and second caches."""
        return self._describe()["l1_bytes"], self._describe()["l2_bytes"]

    @property
    def has_device(self) -> bool:
        return bool(self._describe()["has_device"])

    def apply(self, steps: str) -> None:
        """Takes all of `steps`, or takes none and raises `RefusedError`.

        They are written as in a schedule file: "parallel tile(32, 64)",
        "j: skew(i, 1)", "try(vectorize)".
        """
        ending, reason = self._get_compiler().apply(steps, _find_caller())
        if ending != "done":
            self._last_error = (RefusedError if ending == "refused" else NuError)(
                reason
            )
            raise self._last_error
        self._facts = None


class Definition(NamedTuple):
    # The signature of `function`, or else definitions as in a schedule file.
    text: str
    place: Place
    function: Callable[..., None] | None = None

    def run(
        self, compiler: Compiler, arrays: Sequence[str], numbers: Sequence[int]
    ) -> Ending:
        assert self.function
        nest = Nest(compiler)
        try:
            self.function(nest, *arrays, *numbers)
        except BaseException as error:
            if error is not nest._last_error:
                compiler.set_reason(*explain(error, self.place))
            return "refused" if isinstance(error, RefusedError) else "stopped"
        finally:
            nest._compiler = None
        return "done"


def explain(error: BaseException, home: Place) -> tuple[str, Place]:
    """The error's text, and the last line of `home`'s file that it came through."""
    lines = [
        frame.lineno
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename == home.file and frame.lineno
    ]
    if isinstance(error, SyntaxError) and error.filename == home.file:
        lines.append(error.lineno or 1)
    kind = "" if isinstance(error, RefusedError) else f"{type(error).__name__}: "
    return f"{kind}{error}", home._replace(line=lines[-1]) if lines else home


# By name or text, the latest last.
definitions: dict[str, Definition] = {}


def _add(key: str, definition: Definition) -> None:
    definitions.pop(key, None)
    definitions[key] = definition


def find_needed(texts: Sequence[str]) -> list[Definition]:
    """The definitions, without the functions if no text names one."""
    written = [x for x in definitions.values() if not x.function]
    words = set(re.findall(r"\w+", "\n".join([*texts, *(x.text for x in written)])))
    return written if words.isdisjoint(definitions) else list(definitions.values())


def _write_parameter(parameter: inspect.Parameter) -> str:
    name, default = parameter.name, parameter.default
    is_array = parameter.annotation in (str, "str")
    if parameter.kind is parameter.VAR_POSITIONAL and not is_array:
        return f"{name}..."
    if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
        if default is parameter.empty:
            return f"array {name}" if is_array else name
        if type(default) is int and not is_array:
            return f"{name} = {default}"
    raise TypeError(
        f"a directive cannot have the parameter '{parameter}'; after the nest it takes "
        "arrays as in 'a: str', then integers"
    )


def directive(function: _Function) -> _Function:
    """Makes `function` a directive of its name, for `nu.do` and `--nu-load`.

    It receives a `Nest`, the names of arrays for its parameters that are annotated
    `str`, and integers for the rest. It may be called several times for one nest.
    """
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters:
        raise TypeError("a directive's first parameter receives the nest")
    name, code = function.__name__, inspect.unwrap(function).__code__
    signature = f"{name}({', '.join(map(_write_parameter, parameters[1:]))})"
    place = Place(code.co_filename, code.co_firstlineno, 1)
    _add(name, Definition(signature, place, function))
    return function


def define(text: str) -> None:
    """Adds rules, strategies, directives and templates, as in a schedule file."""
    _add(text, Definition(textwrap.dedent(text), _find_caller()))
