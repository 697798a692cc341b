"""Translates a function for one signature, with the entry point that the
dispatcher calls. `native/Call.h` describes the other side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from types import FunctionType
from typing import Any

import numpy as np

from .._dispatch import describe_layout
from .._errors import Place, UnsupportedError
from .arrays import SIZE_BITS, Array, Buffer, address, dense, view_of
from .captures import watch
from .checks import refuse_unless, require
from .control import Flow
from .ir import Builder, Facts, Ssa, join, quote, types_of
from .lists import List, StoredList
from .merging import find_arrays
from .nests import settle
from .numbers import Scalar, find_kind, is_number, kind_of, make, parts
from .polynomial import Poly, bounded
from .statements import find_definition, inline
from .views import expose_results, has_distinct_elements

_MAX_PASSES = 64
# The functions that `native/Call.h` lists first, in its order.
_SERVICES = {
    "allocate": (["f64"], "!llvm.ptr"),
    "raise": (["i64", "i64", "i64"], ""),
    "poll": ([], ""),
    "mark": ([], "i64"),
    "keep": (["i64"], ""),
    "collect": (["i64"], ""),
}
_DEFER = f"""
llvm.func internal @nu.defer(%call: i64, %error: i64) -> i64 {{
  %base = llvm.inttoptr %call : i64 to !llvm.ptr
  %first = llvm.getelementptr %base[{len(_SERVICES)}] : (!llvm.ptr) -> !llvm.ptr, i64
  %none = llvm.mlir.constant(0 : i64) : i64
  %old = llvm.cmpxchg %first, %none, %error monotonic monotonic : !llvm.ptr, i64
  llvm.return %none : i64
}}"""


@dataclass(frozen=True)
class Translation:
    text: str
    # How to turn the words of the result into objects, and how many there are.
    result: tuple[Any, ...]
    result_words: int
    # The arrays among the arguments that may be written, by their number.
    written: tuple[int, ...]
    errors: Sequence[tuple[type[BaseException], str, Place]]
    watches: tuple[tuple[object, str, object], ...]
    # The arrays that follow the arguments.
    captured: tuple[Any, ...]


def _define_service(position: int, name: str) -> str:
    types, result = _SERVICES[name]
    names = ["%call", *(f"%x{at}" for at in range(len(types)))]
    types = ["!llvm.ptr", *types]
    declared = join([f"{x}: {type_}" for x, type_ in zip(names, types, strict=True)])
    head = f"llvm.func internal @nu.{name}({declared})"
    call = f"llvm.call %f({join(names)}) : !llvm.ptr, ({join(types)}) -> ({result})"
    end = "llvm.return"
    if result:
        head, call, end = f"{head} -> {result}", f"%r = {call}", f"{end} %r : {result}"
    elif name == "raise":
        head += ' attributes {no_inline, passthrough = ["cold", "noreturn"]}'
        end = "llvm.unreachable"
    return f"""
{head} {{
  %slot = llvm.getelementptr %call[{position}] : (!llvm.ptr) -> !llvm.ptr, i64
  %f = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  {call}
  {end}
}}"""


class _Parameters:
    """Gives each argument its values, in the order of the dispatcher's words."""

    def __init__(self, b: Builder) -> None:
        self.b = b
        self.words = 0
        self.arrays: list[Array] = []
        self.captured: dict[int, tuple[Any, Any, Array]] = {}
        # Each with its name, and its offset in bytes.
        self.values: list[tuple[Ssa, str, int]] = []

    def _take(self, type_: str, name: str, offset: int = 0) -> Ssa:
        value = self.b.argument(type_)
        self.values.append((value, name, 8 * self.words + offset))
        return value

    def _take_word(self, type_: str, name: str) -> Ssa:
        value = self._take(type_, name)
        self.words += 1
        return value

    def _take_size(self, name: str) -> Ssa:
        """A size that must equal an earlier one is replaced by it."""
        b, value = self.b, self._take_word("i64", name)
        earlier = b.facts.equal_sizes.get(len(b.sizes))
        if earlier is not None:
            require(b, b.compare("eq", value, b.sizes[earlier]))
        b.sizes.append(value if earlier is None else b.sizes[earlier])
        return b.sizes[-1]

    def _add_array(self, name: str, array: Any) -> Array:
        b, (layout, fixed) = self.b, describe_layout(array)
        kind = find_kind(array.dtype)
        _check_array(name, array, kind is not None, layout)
        assert kind
        pointer = self._take_word("!llvm.ptr", name)
        sizes = [self._take_size(f"{name}.shape[{d}]") for d in range(array.ndim)]
        shape = tuple(
            Poly(known) if known else bounded(size, SIZE_BITS)
            for size, known in zip(sizes, fixed, strict=True)
        )
        steps = [
            Poly(self._take_word("i64", f"{name}.strides[{d}]"))
            for d in range(array.ndim)
        ]
        buffer = Buffer(
            name, kind, pointer, Poly(), (), None, frozenset([len(self.arrays)])
        )
        if layout == "C":
            result = dense(b, buffer, shape)
        elif layout == "F":
            result = dense(b, buffer, shape[::-1]).permuted(range(array.ndim)[::-1])
        else:
            strides = (*steps[:-1], Poly(1) if layout == "R" else steps[-1])
            result = view_of(replace(buffer, strides=strides), shape)
        self.arrays.append(result)
        return result

    def capture(self, name: str, array: Any) -> Array:
        if id(array) not in self.captured:
            # A view of its own keeps the layout that is compiled in.
            view = array.view()
            watch(self.b, array, "", view)
            with self.b.inside(self.b.top):
                self.captured[id(array)] = array, view, self._add_array(name, view)
        return self.captured[id(array)][2]

    def _add_number(self, name: str, number: Any) -> Scalar:
        b, kind = self.b, kind_of(number)
        if kind.is_wide:
            value = self._take_size(name)
            self.words += 1
            limit = Poly(2 ** (SIZE_BITS - 1))
            if value.bits > SIZE_BITS and b.speculates:
                require(b, b.compare("sle", value, limit.emit(b)))
                require(b, b.compare("sge", value, (-limit).emit(b)))
                value.bits = SIZE_BITS
            return make(kind, value)
        types = ["i8"] if kind.code == "b" else kind.types
        values = [
            self._take(t, name, at * kind.real.size) for at, t in enumerate(types)
        ]
        self.words += 2
        if kind.code == "b":
            values = [b.compare("ne", values[0], b.zero("i8"))]
        return make(kind, *values)

    def add(self, name: str, argument: Any) -> Any:
        if isinstance(argument, np.ndarray):
            return self._add_array(name, argument)
        if type(argument) is tuple:
            return tuple(self.add(f"{name}{at}", x) for at, x in enumerate(argument))
        is_foreign = isinstance(argument, np.generic) and not find_kind(argument.dtype)
        if is_number(argument) and not is_foreign:
            return self._add_number(name, argument)
        is_constant = argument is None or isinstance(argument, str | np.dtype)
        if (is_constant or callable(argument)) and not is_foreign:
            return argument
        raise TypeError(
            f"argument '{name}' is a {type(argument).__name__}; pass a number, "
            "a NumPy array or a tuple of them"
        )


def _check_array(name: str, array: Any, has_kind: bool, layout: str) -> None:
    if not has_kind:
        raise TypeError(
            f"argument '{name}' has the dtype {array.dtype}; pass bool, integers, "
            "float32, float64 or complex numbers in native byte order"
        )
    if layout == "?":
        raise ValueError(f"argument '{name}' is not aligned; pass a copy")
    special = ("__array_ufunc__", "__mul__", "__add__", "__setitem__")
    if any(getattr(type(array), x) is not getattr(np.ndarray, x) for x in special):
        raise TypeError(
            f"argument '{name}' is a {type(array).__name__}, which has arithmetic of "
            "its own; pass np.asarray of it"
        )


class _Results:
    """Stores a result in words, and describes it to the dispatcher."""

    def __init__(self, b: Builder, pointer: Ssa, arguments: Sequence[Array]) -> None:
        self.b, self.pointer, self.arguments = b, pointer, arguments
        self.words = 0

    def _put(self, value: Ssa, offset: int = 0) -> None:
        b = self.b
        if value.type == "i1":
            value = b.convert("arith.extui", value, "i8")
        at = f"{self.pointer}[{8 * self.words + offset}]"
        slot = b.op(
            f"llvm.getelementptr {at} : (!llvm.ptr) -> !llvm.ptr, i8", "!llvm.ptr"
        )
        b.emit(f"llvm.store {value}, {slot} : {value.type}, !llvm.ptr")

    def _describe(self, array: Array) -> Iterator[Ssa]:
        yield address(self.b, array)
        yield from (extent.emit(self.b) for extent in array.shape)
        yield from ((x * array.buffer.kind.size).emit(self.b) for x in array.strides)

    def add(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, StoredList):
            return ("L" if value.kind.is_python else "M", self.add(value.array))
        if isinstance(value, List) or type(value) is tuple:
            items = value.items if isinstance(value, List) else value
            return ("l" if isinstance(value, List) else "t", *map(self.add, items))
        if isinstance(value, Array):
            if value in self.arguments:
                return ("A", self.arguments.index(value))
            for word in self._describe(value):
                self._put(word)
                self.words += 1
            return ("a", value.kind.dtype, len(value.axes))
        if isinstance(value, Scalar):
            for at, part in enumerate(parts(self.b, value)):
                self._put(part, at * value.kind.real.size)
            self.words += 2
            return (value.kind.code if value.kind.is_python else "s", value.kind.dtype)
        if type(value).__module__.startswith(str(__package__)):
            raise self.b.refusal("this result", "return numbers, arrays or tuples")
        return ("k", value)


def _write_module(
    b: Builder, name: str, names: Sequence[str], results: Ssa, parameters: _Parameters
) -> str:
    values = [b.call, results, *(value for value, _, _ in parameters.values)]
    typed = [f"{value}: {value.type}" for value in values]
    declared = typed[:2]
    loads = []
    for value, label, offset in parameters.values:
        declared.append(f"{value}: {value.type} {b.location(label)}")
        loads.append(
            f"%at{offset} = llvm.getelementptr %words[{offset}]"
            " : (!llvm.ptr) -> !llvm.ptr, i8\n"
            f"{value} = llvm.load %at{offset} : !llvm.ptr -> {value.type}"
        )
    symbol, types = f"@{quote('py.' + name)}", types_of(values)
    body = "\n".join([*b.prologue, str(b.top)])
    services = [_define_service(*pair) for pair in enumerate(_SERVICES)]
    return "\n".join(
        [
            "module {",
            f"func.func private {symbol}({join(declared)}) -> i1",
            "attributes {nu.otherwise = @nu.decline,",
            f"nu.parameters = [{join([quote(x) for x in names])}]}} {{\n{body}",
            f"%done = arith.constant true\nreturn %done : i1\n}} {b.location(name)}",
            f"func.func private @nu.decline({join(typed)}) -> i1 {{",
            "%done = arith.constant false\nreturn %done : i1\n}",
            f"func.func @nu_entry({join(declared[:2])}, %words: !llvm.ptr) -> i64 {{",
            *loads,
            f"%done = func.call {symbol}({join(values)}) : ({types}) -> i1",
            "%status = arith.extui %done : i1 to i64\nreturn %status : i64\n}",
            *services,
            _DEFER,
            f"}} {b.location()}",
        ]
    )


def _refuse_windows(b: Builder, arguments: Sequence[Array]) -> None:
    """Tests the arguments that array statements write, before anything runs."""
    body, b.top.lines = b.top.lines, []
    for (number, spans_rows), place in sorted(b.assigned.items()):
        array, b.place = arguments[number], place
        if array.buffer.extents is None:
            refuse_unless(
                b,
                has_distinct_elements(b, array, spans_rows),
                f"this write to '{array.buffer.name}', whose elements overlap",
                "write to the array under it, or loop over the elements",
            )
    b.top.lines += body


def _translate_once(
    b: Builder, function: FunctionType, arguments: Sequence[Any]
) -> Translation:
    start, pointer = b.place, b.argument("!llvm.ptr")
    parameters = _Parameters(b)
    b.capture = parameters.capture
    code = function.__code__
    names = code.co_varnames[: len(arguments)]
    values = [parameters.add(*pair) for pair in zip(names, arguments, strict=True)]
    count, named = code.co_argcount, code.co_argcount + code.co_kwonlyargcount
    positional = [*values[:count], *(values[named] if values[named:] else ())]
    keywords = dict(zip(names[count:named], values[count:named], strict=True))
    # The guard of a function is made wherever it has a requirement.
    require(b, b.constant(1, "i1"))

    results = _Results(b, pointer, list(parameters.arrays))
    described: list[tuple[Any, ...]] = []

    def run() -> None:
        result = settle(b, inline(b, function, positional, keywords))
        expose_results(b, list(find_arrays(result)))
        described.append(results.add(result))

    Flow(b, {}).attempt(run)
    for stand_in, refusal in b.refusals.items():
        if b.doubts[stand_in]:
            raise refusal
    _refuse_windows(b, parameters.arrays)
    b.place = start
    return Translation(
        _write_module(b, function.__name__, names, pointer, parameters),
        described[0] if described else ("k", None),
        results.words,
        tuple(sorted(root for root in b.written if isinstance(root, int))),
        b.errors,
        tuple(b.watches.values()),
        tuple(view for _, view, _ in parameters.captured.values()),
    )


def translate(
    function: FunctionType,
    arguments: Sequence[Any],
    *,
    speculates: bool,
    may_overlap: bool,
) -> Translation:
    code, facts = function.__code__, Facts()
    place = Place(code.co_filename, code.co_firstlineno, 1)
    for _ in range(_MAX_PASSES):
        facts.have_changed = False
        b = Builder(facts, place, speculates=speculates, may_overlap=may_overlap)
        b.place = place._replace(line=find_definition(b, function).lineno)
        try:
            translation = _translate_once(b, function, arguments)
        except RecursionError:
            raise b.refusal(
                "code that is nested this deeply", "split it into statements"
            ) from None
        except UnsupportedError:
            if not facts.have_changed:
                raise
        if not facts.have_changed:
            return translation
    raise b.refusal("types that keep changing", "give each variable one type")
