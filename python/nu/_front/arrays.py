"""Arrays in memory: their layout, their elements and their allocation."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from .._errors import Place
from .ir import Block, Builder, Ssa, join, quote, types_of
from .numbers import Kind, Number, make, parts
from .polynomial import Poly, bounded, extremum, lower_bound, product

Shape = tuple[Poly, ...]
# No array has more elements than 2**SIZE_BITS along one axis.
SIZE_BITS = 41


class Mark(Enum):
    """What NumPy's array is like, where the memory does not show it."""

    READ_ONLY = auto()
    # NumPy may keep its axes in another order.
    UNORDERED = auto()


class StandIn(NamedTuple):
    """Marks a copy where NumPy may give a view, or a view where it may copy."""

    site: Hashable
    source: frozenset[Hashable]
    # Whether the run can find out which NumPy gives.
    is_decidable: bool


Marks = frozenset[Mark | StandIn]


@dataclass(frozen=True)
class Buffer:
    """Memory with a subscript for each stride. Its views share the subscripts."""

    name: str
    kind: Kind
    pointer: Ssa
    # In elements.
    offset: Poly
    strides: Shape
    # Its extents, if it has no gaps and its last subscript moves fastest.
    extents: Shape | None
    # The arguments, by number, and the allocations that it may lie in.
    roots: frozenset[Hashable]
    # Of a complex element, the only part that is seen.
    part: int | None = None
    marks: Marks = frozenset()


class Axis(NamedTuple):
    extent: Poly
    # The subscript of the buffer that moves with it, if one does, and how fast.
    source: int | None
    step: Poly = Poly(1)


@dataclass(frozen=True)
class Array:
    buffer: Buffer
    origin: Shape
    axes: tuple[Axis, ...]

    @property
    def kind(self) -> Kind:
        kind = self.buffer.kind
        return kind if self.buffer.part is None else kind.real

    @property
    def shape(self) -> Shape:
        return tuple(axis.extent for axis in self.axes)

    @property
    def order(self) -> list[int]:
        """Its axes, from the slowest in memory to the fastest."""
        sources = [-1 if axis.source is None else axis.source for axis in self.axes]
        return sorted(range(len(sources)), key=sources.__getitem__)

    @property
    def strides(self) -> Shape:
        strides = self.buffer.strides
        return tuple(
            Poly() if source is None else strides[source] * step
            for _, source, step in self.axes
        )

    @property
    def offset(self) -> Poly:
        pairs = zip(self.origin, self.buffer.strides, strict=True)
        return sum((at * stride for at, stride in pairs), self.buffer.offset)

    @property
    def is_contiguous(self) -> bool:
        """Whether it is known to be in C's order, without gaps."""
        moving = [axis for axis in self.axes if axis.extent != 1]
        extents = self.buffer.extents
        if len(moving) <= 1 or extents is None:
            strides = zip(
                self.strides, dense_strides(self.shape), self.shape, strict=True
            )
            return all(x == y or extent == 1 for x, y, extent in strides)
        first = moving[0].source or 0
        whole = [Axis(n, d) for d, n in enumerate(extents) if d > first and n != 1]
        return moving[0][1:] == (first, Poly(1)) and moving[1:] == whole

    def subscripts(self, index: Sequence[Poly]) -> Shape:
        subscripts = list(self.origin)
        for (_, source, step), at in zip(self.axes, index, strict=True):
            if source is not None:
                subscripts[source] += at * step
        return tuple(subscripts)

    def permuted(self, order: Iterable[int]) -> Array:
        return replace(self, axes=tuple(self.axes[axis] for axis in order))

    def marked(self, marks: Iterable[Mark | StandIn]) -> Array:
        buffer = replace(self.buffer, marks=self.buffer.marks.union(marks))
        return replace(self, buffer=buffer)


@dataclass(frozen=True, eq=False)
class Lazy:
    """An array expression, which is computed in the nest that uses it."""

    kind: Kind
    shape: Shape
    element: Callable[[Sequence[Poly]], Number]
    # Equal keys have equal elements, as long as nothing is written.
    key: Hashable = None
    # Roughly the operations for one element.
    cost: int = 1
    # Where reports put its nest.
    place: Place | None = None
    # Its axes from the slowest to the fastest, unless that is C's order.
    layout: tuple[int, ...] | None = None
    marks: Marks = frozenset()

    @property
    def order(self) -> list[int]:
        return list(self.layout or range(len(self.shape)))


@dataclass(frozen=True, eq=False)
class Filtered:
    """The elements of `values` where `mask` is true, as `values[mask]` gives."""

    values: Array | Lazy
    mask: Array | Lazy


Tensor = Array | Lazy


def find_order(tensor: Tensor) -> list[int] | None:
    """Its axes longer than 1, from the slowest to the fastest in NumPy, if known."""
    moving = [axis for axis in tensor.order if tensor.shape[axis] != 1]
    if len(moving) < 2:
        return moving
    if isinstance(tensor, Lazy):
        return None if Mark.UNORDERED in tensor.marks else moving
    buffer = tensor.buffer
    is_known = buffer.extents is not None or buffer.strides[1:] == (Poly(1),)
    return moving if is_known and Mark.UNORDERED not in buffer.marks else None


def marks_in_c_order(*operands: Tensor) -> Marks:
    """For a result in C's order, where NumPy's takes after the operands."""
    orders = map(find_order, operands)
    agree = all(order is not None and order == sorted(order) for order in orders)
    return frozenset() if agree else frozenset([Mark.UNORDERED])


def dense_strides(shape: Shape) -> Shape:
    return tuple(product(shape[axis + 1 :]) for axis in range(len(shape)))


def size_of(b: Builder, shape: Shape) -> Poly:
    size = product(shape)
    return size if size.bits <= SIZE_BITS + 8 else bounded(size.emit(b), SIZE_BITS)


def view_of(buffer: Buffer, shape: Shape) -> Array:
    axes = tuple(Axis(extent, axis) for axis, extent in enumerate(shape))
    return Array(buffer, (Poly(),) * len(shape), axes)


def dense(b: Builder, buffer: Buffer, shape: Shape) -> Array:
    """Sees the memory at the buffer's offset in C's order."""

    # The model tells rows apart best where each length is one value.
    def as_one_value(extent: Poly) -> Poly:
        if len(extent.terms) <= 1 and len(list(extent.atoms())) <= 1:
            return extent
        return bounded(b.apply("arith.maxsi", extent.emit(b), b.constant(0)), SIZE_BITS)

    strides = dense_strides((*shape[:1], *map(as_one_value, shape[1:])))
    return view_of(replace(buffer, strides=strides, extents=shape), shape)


def dense_in_order(
    b: Builder, buffer: Buffer, shape: Shape, order: Sequence[int]
) -> Array:
    result = dense(b, buffer, tuple(shape[axis] for axis in order))
    return result.permuted(map(order.index, range(len(order))))


def has_argument(roots: frozenset[Hashable]) -> bool:
    return any(isinstance(root, int) for root in roots)


def may_overlap(b: Builder, x: frozenset[Hashable], y: frozenset[Hashable]) -> bool:
    return bool(x & y) or (b.may_overlap and has_argument(x) and has_argument(y))


def stand_ins_of(arrays: Iterable[Array]) -> set[StandIn]:
    return {x for array in arrays for x in array.buffer.marks if isinstance(x, StandIn)}


def expose(b: Builder, stand_ins: Iterable[StandIn]) -> None:
    """Notes that the program could tell these from what NumPy gives."""
    for stand_in in stand_ins:
        if stand_in.is_decidable:
            b.facts.add(b.facts.exposed, frozenset([stand_in.site]))
        elif stand_in not in b.refusals:
            b.refusals[stand_in] = b.refusal(
                "code that depends on whether a reshaped array is a view, where "
                "NumPy may have put the axes in another order",
                "make the array with np.zeros(shape) or .copy(), or use .flatten()",
            )


def note_use(b: Builder, buffer: Buffer) -> None:
    for stand_in in b.doubts:
        if buffer.roots & stand_in.source and stand_in not in buffer.marks:
            b.doubts[stand_in] = True


def check_writable(b: Builder, array: Array) -> None:
    if Mark.READ_ONLY in array.buffer.marks:
        raise b.refusal(
            "a write to a diagonal or to the 'imag' of reals, which are read-only",
            "write to a .copy(), or to the matrix itself",
        )


def get_views(b: Builder, buffer: Buffer) -> list[Ssa]:
    """One for each part of an element."""
    kind = buffer.kind
    element = "i8" if kind.code == "b" else kind.types[0]
    type_ = f"!nu.view<{element}, {len(buffer.strides)}>"
    is_alone = buffer.roots.isdisjoint(b.facts.merged) and not (
        b.may_overlap and has_argument(buffer.roots)
    )
    operands = [buffer.pointer]

    def in_bytes(count: Poly, extra: int = 0) -> object:
        count = count * kind.size + extra
        if count.constant is not None:
            return count.constant
        operands.append(b.convert("arith.index_cast", count.emit(b), "index"))
        return operands[-1]

    strides = join([in_bytes(stride) for stride in buffer.strides])
    return [
        b.pure(
            f"nu.view {quote(buffer.name)} {buffer.pointer} {'noalias' * is_alone} "
            f"offset [{in_bytes(buffer.offset, part * kind.real.size)}] "
            f"strides [{strides}] : {type_}",
            type_,
            *operands,
        )
        for part in (range(len(kind.types)) if buffer.part is None else [buffer.part])
    ]


def _get_cells(b: Builder, buffer: Buffer, subscripts: Shape) -> tuple[list[Ssa], str]:
    note_use(b, buffer)
    views = next(
        (block.known[buffer] for block in b.block.outwards() if buffer in block.known),
        None,
    )
    if views is None:
        views = get_views(b, buffer)
        max(views, key=lambda view: view.block.depth).block.known[buffer] = views
    values = [subscript.emit(b) for subscript in subscripts]
    return views, f"[{join(values)} : {types_of(values)}]" if values else "[]"


def _is_read_only(b: Builder, buffer: Buffer) -> bool:
    is_argument = all(isinstance(root, int) for root in buffer.roots)
    return (
        is_argument and not b.may_overlap and buffer.roots.isdisjoint(b.facts.written)
    )


def _load_once(b: Builder, text: str, type_: str) -> Ssa:
    """A bound that a loop has loaded is then the same value in its subscripts."""
    for block in b.block.outwards():
        if text in block.known:
            found: Ssa = block.known[text]
            return found
    found = b.block.known[text] = b.op(text, type_)
    return found


def load(b: Builder, array: Array, index: Sequence[Poly]) -> Number:
    subscripts = array.subscripts(index)
    b.loads.append((array.buffer, subscripts, None))
    views, cell = _get_cells(b, array.buffer, subscripts)
    type_ = "i8" if array.kind.code == "b" else array.kind.types[0]
    texts = [f"nu.load {view}{cell} : {view.type} -> {type_}" for view in views]
    if array.kind.is_integer and _is_read_only(b, array.buffer):
        values = [_load_once(b, texts[0], type_)]
        b.read_once |= array.buffer.roots
    else:
        values = [b.op(text, type_) for text in texts]
    if array.kind.code == "b":
        values = [b.compare("ne", values[0], b.zero("i8"))]
    return make(array.kind, *values)


def store(b: Builder, array: Array, index: Sequence[Poly], number: Number) -> None:
    """`number` is of the array's kind."""
    check_writable(b, array)
    expose(b, stand_ins_of([array]))
    expose(b, [x for x in b.held if may_overlap(b, x.source, array.buffer.roots)])
    b.facts.written |= array.buffer.roots
    b.written |= array.buffer.roots
    b.facts.have_changed |= not b.read_once.isdisjoint(array.buffer.roots)
    views, cell = _get_cells(b, array.buffer, array.subscripts(index))
    for view, value in zip(views, parts(b, number), strict=True):
        if array.kind.code == "b":
            value = b.convert("arith.extui", value, "i8")
        b.emit(f"nu.store {value}, {view}{cell} : {value.type} -> {view.type}")


def element(b: Builder, tensor: Tensor, index: Sequence[Poly]) -> Number:
    return (
        load(b, tensor, index) if isinstance(tensor, Array) else tensor.element(index)
    )


def address(b: Builder, array: Array) -> Ssa:
    """That of the first element, as an integer."""
    base = Poly(b.convert("llvm.ptrtoint", array.buffer.pointer, "i64"))
    part = (array.buffer.part or 0) * array.kind.size
    return (base + array.offset * array.buffer.kind.size + part).emit(b)


def _find_home(b: Builder, shape: Shape) -> tuple[Block, Shape]:
    """The outermost block where memory for all iterations can be had, and its size."""
    block, room = b.block, shape
    while block.parent and block.kind != "if":
        depth = block.depth

        def find_inner(poly: Poly, depth: int = depth) -> list[Ssa]:
            return [atom for atom in poly.atoms() if atom.block.depth >= depth]

        least = lower_bound(-room[0], find_inner) if room else Poly()
        if least is None or any(map(find_inner, room[1:])):
            break
        block, room = block.parent, (-least, *room[1:])[: len(room)]
    return block, room


def allocate(b: Builder, shape: Shape, kind: Kind, name: str = "temporary") -> Array:
    site = b.site()
    is_carried = site in b.facts.carried
    block, room = (b.block, shape) if is_carried else _find_home(b, shape)
    with b.inside(block):
        # A double cannot overflow.
        size = b.constant(f"{kind.size}.0", "f64")
        for extent in room:
            count = extremum(b, "max", extent, Poly()).emit(b)
            size = b.apply("arith.mulf", size, b.convert("arith.sitofp", count, "f64"))
        text = f"llvm.call @nu.allocate({b.call}, {size}) : (!llvm.ptr, f64)"
        pointer = b.op(f"{text} -> !llvm.ptr", "!llvm.ptr")
    for outer in block.outwards():
        outer.allocations += 1
    buffer = Buffer(name, kind, pointer, Poly(), (), None, frozenset([site]))
    return dense(b, buffer, shape)


def allocate_like(b: Builder, tensor: Lazy, name: str = "temporary") -> Array:
    order = tensor.order
    result = allocate(b, tuple(tensor.shape[axis] for axis in order), tensor.kind, name)
    return result.permuted(map(order.index, range(len(order))))


def inherit(array: Array, marks: Marks) -> Array:
    """Marks a new array. A vector has only one order."""
    is_vector = sum(extent != 1 for extent in array.shape) < 2
    return array.marked(marks - {Mark.UNORDERED} if is_vector else marks)


def mark_memory(b: Builder, block: Block, position: int | None = None) -> Ssa:
    """Notes the time at a line of `block`, by default its end, for `free_since`."""
    mark = b.value("i64", block)
    line = f"{mark} = llvm.call @nu.mark({b.call}) : (!llvm.ptr) -> i64"
    block.lines.insert(len(block.lines) if position is None else position, line)
    return mark


def free_since(b: Builder, mark: Ssa, kept: Iterable[Array]) -> None:
    for array in kept:
        pointer = b.convert("llvm.ptrtoint", array.buffer.pointer, "i64")
        b.emit(f"llvm.call @nu.keep({b.call}, {pointer}) : (!llvm.ptr, i64) -> ()")
    b.emit(f"llvm.call @nu.collect({b.call}, {mark}) : (!llvm.ptr, i64) -> ()")
