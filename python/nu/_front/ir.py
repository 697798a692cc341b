"""Writes MLIR as text.

A pure operation goes to the outermost block that has its operands, and is
written once there. A block's own operation joins its parent only when the block
is complete, so whatever the parent gains meanwhile comes before it.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from .._errors import Place, UnsupportedError

if TYPE_CHECKING:
    from .polynomial import Poly


class Block:
    """A "sweep" is the body of a loop that an array expression stands for."""

    def __init__(
        self,
        parent: Block | None,
        kind: Literal["function", "for", "sweep", "while", "if"],
    ) -> None:
        self.parent = parent
        self.kind = kind
        self.depth: int = parent.depth + 1 if parent else 0
        self.lines: list[str] = []
        self.known: dict[Hashable, Any] = {}
        self.allocations = 0
        self.defers_errors = False
        self.is_directed = False
        # The memory whose subscripts from data the user has vouched for.
        self.in_bounds: frozenset[Hashable] = (
            parent.in_bounds if parent else frozenset()
        )

    def outwards(self) -> Iterator[Block]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def __str__(self) -> str:
        return "\n".join(self.lines)


class Ssa:
    """A value of the IR, with what is known of it if it is an integer."""

    def __init__(self, number: int, type_: str, block: Block) -> None:
        self.number = number
        self.type = type_
        self.block = block
        self.name = ""
        # Whether it follows from the function's arguments alone.
        self.is_fixed = False
        # Whether it is piecewise affine in fixed values and loop indices.
        self.is_affine = False
        # Its magnitude is at most 2**bits, and it lies within the span.
        self.bits = 63
        self.span: tuple[Poly, Poly] | None = None

    def __str__(self) -> str:
        return f"%{self.number}"


@dataclass
class Facts:
    """What one pass over a function finds out too late, for the next to use."""

    # The form of each variable that a loop carries.
    forms: dict[Hashable, Any] = field(default_factory=dict)
    # The memory that a pointer chosen at run time may reach, and the part of it
    # that outlives an iteration.
    merged: set[Hashable] = field(default_factory=set)
    carried: set[Hashable] = field(default_factory=set)
    written: set[Hashable] = field(default_factory=set)
    # The broadcasts whose operand is overwritten while they repeat it.
    overwritten: set[Hashable] = field(default_factory=set)
    # The lists that are written to, with the kind of their items.
    lists: dict[Hashable, Any] = field(default_factory=dict)
    # Sizes among the arguments that must equal earlier ones.
    equal_sizes: dict[int, int] = field(default_factory=dict)
    # The stand-ins that could be told from what NumPy gives, and so will not do.
    exposed: set[Hashable] = field(default_factory=set)
    have_changed: bool = False

    def add(self, known: set[Hashable], more: frozenset[Hashable]) -> None:
        self.have_changed |= not more <= known
        known |= more


class AlwaysRaisesError(Exception):
    """Control cannot pass this point: the compiled code raises an exception."""

    def __init__(self, kind: type[BaseException], message: str) -> None:
        self.kind = kind
        self.message = message.replace("{", "{{").replace("}", "}}")


def quote(text: str) -> str:
    """`text` as a string of MLIR's."""
    plain = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}"
        for byte in os.fsencode(text)
    )
    return f'"{"".join(plain)}"'


def join(values: Sequence[object]) -> str:
    return ", ".join(map(str, values))


def types_of(values: Sequence[Ssa]) -> str:
    return join([value.type for value in values])


class Builder:
    """The state of one pass over a function."""

    def __init__(
        self, facts: Facts, place: Place, *, speculates: bool, may_overlap: bool
    ) -> None:
        self.facts = facts
        self.place = place
        # Whether to compile for the usual case, which a guard tests on entry.
        self.speculates = speculates
        self.may_overlap = may_overlap
        self.top = self.block = Block(None, "function")
        self.prologue: list[str] = []
        self.callers: list[Place] = []
        self.errors: list[tuple[type[BaseException], str, Place]] = []
        self.watches: dict[Hashable, tuple[object, str, object]] = {}
        self.written: set[Hashable] = set()
        # The memory whose loads have been reused, as nothing was known to write it.
        self.read_once: set[Hashable] = set()
        # The stand-ins that may be read after a write to their source.
        self.held: set[Any] = set()
        # Those that the run cannot decide, by whether their source is used again,
        # and the refusal for each that is exposed, which stands only if it is.
        self.doubts: dict[Any, bool] = {}
        self.refusals: dict[Any, UnsupportedError] = {}
        # The arguments that array statements write, with the first such place, by
        # their number and whether elements of different rows must be apart.
        self.assigned: dict[tuple[int, bool], Place] = {}
        # The buffer and subscripts of each load, and the broadcast that repeats it.
        self.loads: list[tuple[Any, Any, Hashable]] = []
        self.sizes: list[Ssa] = []
        # Makes a parameter of an array that a global or a closure holds.
        self.capture: Callable[[str, Any], Any] = lambda _, array: array
        self._count = 0
        self._visits: Counter[Hashable] = Counter()
        self._names: Counter[str] = Counter()
        self._locations: dict[Place, str] = {}
        self.call = self.argument("!llvm.ptr")

    def value(self, type_: str, block: Block | None = None) -> Ssa:
        self._count += 1
        return Ssa(self._count, type_, block or self.block)

    def new_name(self, stem: str) -> str:
        """A step of a schedule applies to all the variables of one name."""
        self._names[stem] += 1
        return stem if self._names[stem] == 1 else f"{stem}{self._names[stem]}"

    def argument(self, type_: str) -> Ssa:
        value = self.value(type_, self.top)
        value.is_fixed = value.is_affine = True
        return value

    def site(self) -> Hashable:
        """Names this point of the translation alike in every pass."""
        key = (*self.callers, self.place)
        self._visits[key] += 1
        return key, self._visits[key]

    def location(self, name: str = "") -> str:
        place = self.place
        if place not in self._locations:
            self._locations[place] = f"{quote(place.file)}:{place.line}:{place.column}"
        text = self._locations[place]
        return f"loc({quote(name)}({text}))" if name else f"loc({text})"

    def refusal(self, what: str, advice: str) -> UnsupportedError:
        places = dict.fromkeys([*self.callers, self.place])
        shown = "\n".join(place.show() for place in places)
        return UnsupportedError(
            f"Nu cannot compile {what}\n{shown}\nInstead, {advice}."
        )

    def emit(self, text: str) -> None:
        self.block.lines.append(f"{text} {self.location()}")

    def op(self, text: str, type_: str) -> Ssa:
        """Adds an operation that must stay where it is."""
        result = self.value(type_)
        self.emit(f"{result} = {text}")
        return result

    def pure(self, text: str, type_: str, *operands: Ssa) -> Ssa:
        block = self.top
        for operand in operands:
            if operand.block.depth > block.depth:
                block = operand.block
        result: Ssa | None = block.known.get(text)
        if result is None:
            result = block.known[text] = self.value(type_, block)
            result.is_fixed = result.is_affine = all(x.is_fixed for x in operands)
            lines = self.prologue if result.is_fixed else block.lines
            lines.append(f"{result} = {text} {self.location()}")
        return result

    def constant(self, text: object, type_: str = "i64") -> Ssa:
        return self.pure(f"arith.constant {text} : {type_}", type_)

    def apply(self, name: str, *operands: Ssa, flags: str = "") -> Ssa:
        """A pure operation whose operands and result have one type."""
        type_ = operands[0].type
        return self.pure(f"{name} {join(operands)} {flags}: {type_}", type_, *operands)

    def convert(self, name: str, value: Ssa, type_: str) -> Ssa:
        return self.pure(f"{name} {value} : {value.type} to {type_}", type_, value)

    def compare(self, predicate: str, x: Ssa, y: Ssa) -> Ssa:
        name = "arith.cmpf" if x.type[0] == "f" else "arith.cmpi"
        return self.pure(f"{name} {predicate}, {x}, {y} : {x.type}", "i1", x, y)

    def select(self, choice: Ssa, x: Ssa, y: Ssa) -> Ssa:
        text = f"arith.select {choice}, {x}, {y} : {x.type}"
        return self.pure(text, x.type, choice, x, y)

    def negate(self, condition: Ssa) -> Ssa:
        return self.apply("arith.xori", condition, self.constant(1, "i1"))

    def zero(self, type_: str) -> Ssa:
        return self.constant("0.0" if type_[0] == "f" else 0, type_)

    @contextmanager
    def inside(self, block: Block) -> Iterator[Block]:
        outer, self.block = self.block, block
        try:
            yield block
        finally:
            self.block = outer

    def define(self, text: str, types: Sequence[str], name: str = "") -> list[Ssa]:
        """Adds an operation with regions, and gives its results."""
        results = [self.value(type_) for type_ in types]
        head = f"{join(results)} = " if results else ""
        self.block.lines.append(f"{head}{text} {self.location(name)}")
        return results

    def add_if(
        self,
        condition: Ssa,
        arms: Sequence[Block],
        yields: Sequence[Sequence[Ssa]] = ((), ()),
    ) -> list[Ssa]:
        types = types_of(yields[0])
        bodies = [
            f"{{\n{arm}\nscf.yield {join(values)} {': ' * bool(types)}{types}\n}}"
            for arm, values in zip(arms, yields, strict=False)
        ]
        if not types and len(arms) > 1 and not arms[1].lines:
            bodies.pop()
        text = f"scf.if {condition} -> ({types}) {' else '.join(bodies)}"
        return self.define(text, [value.type for value in yields[0]])

    def add_for(
        self,
        body: Block,
        index: Ssa,
        bounds: Sequence[Ssa],
        label: str,
        carried: Sequence[tuple[Ssa, Ssa, Ssa]] = (),
    ) -> list[Ssa]:
        """Each of `carried` is an argument, its first value and its next one."""
        arguments, initial, following = ([x[at] for x in carried] for at in range(3))
        operands, types = [*bounds, *initial], types_of(arguments)
        # Only the generic syntax lets the arguments have names.
        declared = [
            f"{x}: {x.type} {self.location(x.name)}" for x in [index, *arguments]
        ]
        text = (
            f'"scf.for"({join(operands)}) ({{\n^body({join(declared)}):\n{body}\n'
            f"scf.yield {join(following)} {': ' * bool(types)}{types}\n"
            f"}}) : ({types_of(operands)}) -> ({types})"
        )
        return self.define(text, [value.type for value in arguments], label)

    def add_while(
        self,
        test: tuple[Block, Sequence[Ssa], Ssa],
        body: tuple[Block, Sequence[Ssa], Sequence[Ssa]],
        initial: Sequence[Ssa],
    ) -> list[Ssa]:
        """Each block comes with its arguments, and its condition or results."""
        before, tested, condition = test
        after, arguments, following = body
        types = types_of(initial)
        typed = f": {types}" if types else ""
        pairs = join([f"{x} = {y}" for x, y in zip(tested, initial, strict=True)])
        declared = join([f"{value}: {value.type}" for value in arguments])
        return self.define(
            f"scf.while ({pairs}) : ({types}) -> ({types}) {{\n{before}\n"
            f"scf.condition({condition}) {join(tested)} {typed}\n}} do {{\n"
            f"^body({declared}):\n{after}\nscf.yield {join(following)} {typed}\n}}",
            [value.type for value in initial],
        )
