"""Array expressions, broadcasting, and the nests that compute them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

from .arrays import (
    SIZE_BITS,
    Array,
    Axis,
    Filtered,
    Lazy,
    Mark,
    Marks,
    Shape,
    Tensor,
    allocate,
    allocate_like,
    check_writable,
    element,
    find_order,
    inherit,
    marks_in_c_order,
    may_overlap,
    store,
)
from .checks import Truth, assume_equal, check, either, equal, likely
from .ir import Block, Builder, Ssa
from .numbers import (
    INT,
    Kind,
    Number,
    Scalar,
    cast,
    convert,
    is_number,
    kind_of,
    make,
    promote,
    to_poly,
    truth,
)
from .polynomial import Poly, bounded, choose, product

Index = Sequence[Poly]
State = list[Ssa]
_MISMATCH = "operands could not be broadcast together: extents {} and {} differ"
# An expression that costs more is stored before it is broadcast.
_CHEAP = 2


def new_index(b: Builder, block: Block, first: Poly, end: Poly, sign: int) -> Ssa:
    """The index of a loop whose step has `sign`, or 0 if that is unknown."""
    index = b.value("i64", block)
    index.bits = min(max(first.bits, end.bits), 63)
    index.is_affine = first.is_affine and end.is_affine and index.bits < 62
    if sign:
        index.span = (first, end - 1) if sign > 0 else (end + 1, first)
    return index


def sweep(
    b: Builder,
    shape: Shape,
    order: Sequence[int],
    body: Callable[[Index, State], State | None],
    state: Sequence[Ssa] = (),
    outer: Index | None = None,
    name: str = "",
) -> State:
    """Runs `body` along the axes in `order`, and passes `state` through it."""
    index = list(outer or [Poly()] * len(shape))
    if not order:
        return body(index, list(state)) or []
    axis, *inner = order
    if state and not name:
        name = b.new_name("total")
    if shape[axis] == 1:
        return sweep(b, shape, inner, body, state, index, name)
    with b.inside(Block(b.block, "sweep")) as block:
        counter = new_index(b, block, Poly(), shape[axis], 1)
        index[axis] = bounded(counter, SIZE_BITS)
        arguments = [b.value(value.type) for value in state]
        for argument in arguments:
            argument.name = name
        following = sweep(b, shape, inner, body, arguments, index, name)
    bounds = [b.constant(0), shape[axis].emit(b), b.constant(1)]
    carried = list(zip(arguments, state, following, strict=True))
    return b.add_for(block, counter, bounds, f"axis{axis}", carried)


def when(
    b: Builder, condition: Truth, action: Callable[[], State | None], state: State
) -> State:
    """The result of `action` if `condition` holds, and otherwise `state`."""
    if isinstance(condition, bool):
        return (action() or []) if condition else state
    with b.inside(Block(b.block, "if")) as arm:
        result = action() or []
    return b.add_if(condition, [arm, Block(b.block, "if")], [result, state])


def fill(b: Builder, target: Array, source: Callable[[Index], Number]) -> None:
    def body(index: Index, _: State) -> None:
        store(b, target, index, cast(b, source(index), target.kind))

    sweep(b, target.shape, target.order, body)


def copy(b: Builder, tensor: Tensor, name: str = "temporary") -> Array:
    """In C's order, unless an expression has taken another from its operands."""
    if isinstance(tensor, Lazy):
        result = allocate_like(b, tensor, name)
    else:
        result = allocate(b, tensor.shape, tensor.kind, name)
    place, b.place = b.place, getattr(tensor, "place", None) or b.place
    fill(b, result, lambda index: element(b, tensor, index))
    b.place = place
    return inherit(result, tensor.marks) if isinstance(tensor, Lazy) else result


def count_true(b: Builder, mask: Tensor) -> Poly:
    def body(index: Index, state: State) -> State:
        one = to_poly(b, cast(b, element(b, mask, index), INT))
        return [(Poly(state[0]) + one).emit(b)]

    (total,) = sweep(b, mask.shape, mask.order, body, [b.constant(0)])
    return bounded(total, SIZE_BITS)


def for_each_true(
    b: Builder, mask: Tensor, action: Callable[[Index, Poly], None]
) -> Poly:
    """Gives `action` each index, in C's order, and how many came before it."""

    def body(index: Index, state: State) -> State:
        def step() -> State:
            action(index, Poly(state[0]))
            return [(Poly(state[0]) + 1).emit(b)]

        return when(b, truth(b, element(b, mask, index)), step, state)

    (total,) = sweep(b, mask.shape, range(len(mask.shape)), body, [b.constant(0)])
    return bounded(total, SIZE_BITS)


def _compact(b: Builder, source: Filtered, name: str) -> Array:
    mask = settle(b, source.mask)
    result = allocate(b, (count_true(b, mask),), source.values.kind, name)

    def put(index: Index, at: Poly) -> None:
        store(b, result, [at], element(b, source.values, index))

    for_each_true(b, mask, put)
    return result


def settle(b: Builder, value: Any, name: str = "temporary") -> Any:
    """`value` with all its array expressions computed."""
    if isinstance(value, Lazy):
        return copy(b, value, name)
    if isinstance(value, Filtered):
        return _compact(b, value, name)
    if type(value) is tuple:
        return tuple(settle(b, item, name) for item in value)
    return value


def constant_tensor(number: Number, shape: Shape = ()) -> Lazy:
    return Lazy(
        kind_of(number).strong, shape, lambda _: number, ("all", number, shape), 0
    )


def as_tensor(b: Builder, value: Any) -> Tensor:
    if isinstance(value, Array | Lazy):
        return value
    if isinstance(value, Filtered):
        return _compact(b, value, "temporary")
    if is_number(value):
        return constant_tensor(convert(b, value, kind_of(value).strong))
    if hasattr(value, "as_tensor"):
        tensor: Tensor = value.as_tensor(b)
        return tensor
    if type(value) is not tuple:
        raise b.refusal(
            "this object in place of an array",
            "give an array, a number, or a tuple or a list of them",
        )
    rows = [as_tensor(b, item) for item in value]
    kind = rows[0].kind if rows else Kind("f", 8)
    shape = rows[0].shape if rows else ()
    for row in rows:
        kind = promote(kind, row.kind)
        message = "the rows of an array must have one shape"
        check(b, len(row.shape) == len(shape), ValueError, message)
        for x, y in zip(row.shape, shape, strict=True):
            check(b, assume_equal(b, x, y) or equal(b, x, y), ValueError, message)
    result = allocate(b, (Poly(len(rows)), *shape), kind)
    for at, row in enumerate(rows):
        origin = (Poly(at), *result.origin[1:])
        assign(b, Array(result.buffer, origin, result.axes[1:]), row)
    return result


def key_of(value: Tensor | Number) -> Hashable:
    if isinstance(value, Lazy):
        return value if value.key is None else value.key
    return value if isinstance(value, Array | Scalar) else repr(value)


def cost_of(value: object) -> int:
    return value.cost if isinstance(value, Lazy) else 0


def _broadcast_extents(b: Builder, x: Poly, y: Poly) -> Poly:
    if x == 1 or y == 1 or x == y:
        return y if x == 1 else x
    if assume_equal(b, x, y):
        return y if y.constant is not None else x
    same = likely(b, equal(b, x, y))
    stretches = either(b, equal(b, x, Poly(1)), equal(b, y, Poly(1)))
    check(b, either(b, same, stretches), ValueError, _MISMATCH, x, y)
    if x.constant is not None or y.constant is not None:
        return y if x.constant is None else x
    return choose(b, same, x, choose(b, equal(b, x, Poly(1)), y, x))


def broadcast_shapes(b: Builder, shapes: Sequence[Shape]) -> Shape:
    result: list[Poly] = []
    for shape in shapes:
        result[:0] = [Poly(1)] * (len(shape) - len(result))
        for axis, extent in enumerate(shape, len(result) - len(shape)):
            result[axis] = _broadcast_extents(b, result[axis], extent)
    return tuple(result)


def broadcast_to(b: Builder, tensor: Tensor, shape: Shape) -> Tensor:
    if tensor.shape == shape:
        return tensor
    extra = len(shape) - len(tensor.shape)
    targets = (Poly(1),) * -extra + shape[max(extra, 0) :]
    # For each axis, whether the tensor moves along it.
    moves: list[Truth] = []
    for own, wanted in zip(tensor.shape, targets, strict=True):
        moves.append(
            own != 1 and (assume_equal(b, own, wanted) or equal(b, own, wanted))
        )
        if own != 1:
            fits = either(b, likely(b, moves[-1]), equal(b, own, Poly(1)))
            check(b, fits, ValueError, _MISMATCH, own, wanted)
    repeats = any(n != 1 for n in shape[: max(extra, 0)]) or any(
        own == 1 and wanted != 1
        for own, wanted in zip(tensor.shape, targets, strict=True)
    )
    site = b.site() if repeats else None
    is_stored = cost_of(tensor) > _CHEAP or site in b.facts.overwritten
    source = copy(b, tensor) if repeats and is_stored else tensor

    def read(index: Index) -> Number:
        own = [Poly()] * -extra + list(index[max(extra, 0) :])
        pairs = zip(moves, own, strict=True)
        at = [choose(b, likely(b, m), i, Poly()) for m, i in pairs]
        count = len(b.loads)
        number = element(b, source, at)
        b.loads[count:] = [(*load[:2], load[2] or site) for load in b.loads[count:]]
        return number

    return Lazy(source.kind, shape, read, (key_of(source), shape), cost_of(source))


def _probe(
    b: Builder, function: Callable[..., Number], operands: Sequence[Any]
) -> Kind:
    """The kind of what `function` gives, found in a block that is thrown away."""
    with b.inside(Block(b.block, "while")):
        samples = [
            x if is_number(x) else make(x.kind, *map(b.value, x.kind.types))
            for x in operands
        ]
        return kind_of(function(*samples)).strong


def _find_layout(operands: Sequence[Any], shape: Shape) -> tuple[int, ...] | None:
    """That of the operands which are not broadcast, if they agree."""
    orders = {tuple(x.order) for x in operands if not is_number(x) and x.shape == shape}
    moving = sum(extent != 1 for extent in shape)
    return orders.pop() if len(orders) == 1 and moving == len(shape) else None


def _check_layout(operands: Sequence[Any], layout: tuple[int, ...] | None) -> Marks:
    """NumPy is sure to choose `layout` if it suits all the operands."""
    tensors = [x for x in operands if not is_number(x)]
    if layout is None:
        return marks_in_c_order(*tensors)
    for tensor in tensors:
        order, extra = find_order(tensor), len(layout) - len(tensor.shape)
        if order is None or order != [x - extra for x in layout if x - extra in order]:
            return frozenset([Mark.UNORDERED])
    return frozenset()


def elementwise(
    b: Builder,
    key: Hashable,
    function: Callable[..., Number],
    *operands: Any,
    cost: int = 1,
) -> Any:
    """Applies `function` to numbers, or to each element of broadcast arrays."""
    arrays = [x for x in operands if not is_number(x)]
    if arrays and all(
        isinstance(x, Filtered) and key_of(x.mask) == key_of(arrays[0].mask)
        for x in arrays
    ):
        inner = [x if is_number(x) else x.values for x in operands]
        return Filtered(
            elementwise(b, key, function, *inner, cost=cost), arrays[0].mask
        )
    values: list[Any] = [x if is_number(x) else as_tensor(b, x) for x in operands]
    shape = broadcast_shapes(b, [x.shape for x in values if not is_number(x)])
    layout = _find_layout(values, shape)
    marks = _check_layout(values, layout)
    values = [x if is_number(x) else broadcast_to(b, x, shape) for x in values]

    def compute(index: Index) -> Number:
        return function(*(x if is_number(x) else element(b, x, index) for x in values))

    if not shape:
        return compute(())
    keys = (key, *map(key_of, values))
    return Lazy(
        _probe(b, function, values),
        shape,
        compute,
        keys,
        cost + sum(map(cost_of, values)),
        b.place,
        layout,
        marks,
    )


def _is_safe_to_read(target: Array, written: Shape, read: Shape, depth: int) -> bool:
    """Whether no cell is read after an earlier iteration has written it."""
    gaps = [x - y for x, y in zip(read, written, strict=True)]
    stays = [max(x.depth, y.depth) <= depth for x, y in zip(read, written, strict=True)]
    if any(still and gap.constant for gap, still in zip(gaps, stays, strict=True)):
        return True
    moving = [gap for gap, still in zip(gaps, stays, strict=True) if not still]
    if len(moving) == len(target.axes) == 1 and target.axes[0].step == 1:
        return moving[0].constant is not None and moving[0].constant >= 0
    return all(gap == 0 for gap in moving)


def _copy_where(
    b: Builder, target: Array, source: Tensor, mask: Tensor | None
) -> Shape:
    """Gives the subscripts that it writes."""
    written: list[Shape] = []

    def body(index: Index, _: State) -> None:
        def put() -> None:
            store(b, target, index, cast(b, element(b, source, index), target.kind))

        written.append(target.subscripts(index))
        when(b, truth(b, element(b, mask, index)) if mask else True, put, [])

    sweep(b, target.shape, target.order, body)
    return written[0]


def _note_assignment(b: Builder, target: Array, written: Shape, loads: int) -> None:
    """The statement counts on an argument's elements not being one another."""
    spans_rows = sum(extent != 1 for extent in target.shape) > 1 or any(
        buffer == target.buffer and read != written
        for buffer, read, _ in b.loads[loads:]
    )
    for root in target.buffer.roots:
        if isinstance(root, int):
            b.assigned.setdefault((root, spans_rows), b.place)


def assign(
    b: Builder, target: Array, source: Tensor, mask: Tensor | None = None
) -> None:
    """As NumPy does it: as if all of `source` were computed first."""
    check_writable(b, target)
    wide = broadcast_to(b, source, target.shape)
    if wide == target:
        return
    loads, errors = len(b.loads), len(b.errors)
    written = _copy_where(b, target, wide, mask)
    _note_assignment(b, target, written, loads)
    conflicts = frozenset(
        broadcast
        for buffer, read, broadcast in b.loads[loads:]
        if may_overlap(b, buffer.roots, target.buffer.roots)
        and not (
            replace(buffer, part=None) == replace(target.buffer, part=None)
            and _is_safe_to_read(target, written, read, b.block.depth)
        )
    )
    may_raise = len(b.errors) > errors
    if not (conflicts or may_raise) or product(target.shape) == 1:
        return
    if not may_raise and None not in conflicts:
        # The next pass saves the small operands instead of the whole result.
        b.facts.add(b.facts.overwritten, conflicts)
    # That nest was the block's last operation, and must go through a temporary.
    b.block.lines.pop()
    if mask:
        mask, saved = copy(b, mask), allocate(b, wide.shape, wide.kind)
        _copy_where(b, saved, wide, mask)
    else:
        saved = copy(b, source)
    _copy_where(b, target, broadcast_to(b, saved, target.shape), mask)


def with_new_axes(b: Builder, tensor: Tensor, positions: Sequence[int]) -> Tensor:
    """Inserts axes of extent 1, which then stand at `positions`."""
    rank = len(tensor.shape) + len(positions)
    kept = [axis for axis in range(rank) if axis not in positions]
    if isinstance(tensor, Array):
        axes = dict(zip(kept, tensor.axes, strict=True))
        return replace(
            tensor, axes=tuple(axes.get(d, Axis(Poly(1), None)) for d in range(rank))
        )
    extents = dict(zip(kept, tensor.shape, strict=True))
    return Lazy(
        tensor.kind,
        tuple(extents.get(axis, Poly(1)) for axis in range(rank)),
        lambda index: element(b, tensor, [index[axis] for axis in kept]),
        cost=tensor.cost,
        marks=tensor.marks | marks_in_c_order(tensor),
    )
