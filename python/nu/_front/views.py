"""NumPy's functions that give a view if the strides allow, and else a copy.

Often only the run knows which. Then a stand-in of the faster kind is used, until
a write or the result exposes it; the next pass decides as NumPy does.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from . import indexing
from .arrays import (
    Array,
    Axis,
    Buffer,
    Lazy,
    Mark,
    Shape,
    StandIn,
    address,
    allocate,
    dense,
    dense_strides,
    element,
    expose,
    has_argument,
    inherit,
    marks_in_c_order,
    note_use,
    size_of,
    stand_ins_of,
    view_of,
)
from .checks import (
    Truth,
    assume,
    at_most,
    both,
    check,
    either,
    ensure_order,
    equal,
    opposite,
    refuse_unless,
    require,
)
from .ir import AlwaysRaisesError, Builder, Ssa
from .nests import as_tensor, broadcast_to, copy, fill, settle, when, with_new_axes
from .numbers import from_poly, is_number
from .polynomial import Poly, choose, extremum, product
from .reductions import normalize_axis
from .shaping import in_c_order, to_shape, to_sizes, to_whole


def _complete(b: Builder, old: Shape, sizes: list[Poly]) -> Shape:
    """Works out the extent that is given as -1."""
    if sizes.count(Poly(-1)) > 1:
        raise AlwaysRaisesError(ValueError, "can only specify one unknown dimension")
    given = [extent for extent in sizes if extent != -1]
    for extent in given:
        is_given = assume(b, extent) or at_most(b, Poly(), extent)
        what = "a negative extent other than the constant -1"
        refuse_unless(b, is_given, what, "write -1 itself, or the true extent")
    if len(given) < len(sizes):
        left = list(old)
        for extent in list(given):
            if extent in left and assume(b, extent - 1):
                left.remove(extent)
                given.remove(extent)
        rest, divisor = size_of(b, tuple(left)), size_of(b, tuple(given))
        message = "cannot reshape an array to an unknown extent beside a zero"
        ensure_order(b, [Poly(1), divisor], ValueError, message)
        sizes[sizes.index(Poly(-1))] = indexing.count_steps(b, rest, divisor)
    if product(old) != product(sizes):
        message = "cannot reshape an array of size {} into a shape of size {}"
        totals = size_of(b, old), size_of(b, tuple(sizes))
        check(
            b,
            both(b, equal(b, *totals), _is_modest(b, sizes)),
            ValueError,
            message,
            *totals,
        )
    return tuple(sizes)


def _is_modest(b: Builder, sizes: Sequence[Poly]) -> Truth:
    """Whether the product of `sizes` does not wrap."""
    total = b.constant("1.0", "f64")
    for extent in sizes:
        total = b.apply(
            "arith.mulf", total, b.convert("arith.sitofp", extent.emit(b), "f64")
        )
    return b.compare("olt", total, b.constant("1.0e18", "f64"))


def _own_strides(array: Array) -> Shape:
    """In its own elements, which may be the parts of complex numbers."""
    scale = array.buffer.kind.size // array.kind.size
    return tuple(stride * scale for stride in array.strides)


def _has_view(b: Builder, array: Array, shape: Shape | None) -> Truth:
    """Whether each gap lies between axes of `shape`; without one, whether none is."""
    holds: Truth = True
    span, inner = Poly(1), dense_strides(array.shape)
    axes = list(zip(array.shape, _own_strides(array), inner, strict=True))
    for extent, stride, count in reversed(axes):
        is_single = equal(b, extent, Poly(1))
        fits = either(b, is_single, equal(b, stride, span))
        for boundary in dense_strides(shape or ()):
            fits = either(b, fits, equal(b, count, boundary))
        holds = both(b, holds, fits)
        span = choose(b, is_single, span, extent * stride)
    return holds


def _find_stride(b: Builder, array: Array, distance: Poly) -> Poly:
    """How far it is to the element that comes `distance` later in C's order."""
    result = Poly()
    axes = list(zip(_own_strides(array), dense_strides(array.shape), strict=True))
    for stride, count in reversed(axes):
        steps = indexing.count_steps(b, distance, extremum(b, "max", count, Poly(1)))
        result = choose(b, at_most(b, count, distance), steps * stride, result)
    return result


def _view_or_copy(b: Builder, array: Array, shape: Shape, is_dense: bool) -> Array:
    """As NumPy decides. If `is_dense`, a view must have no gaps."""
    is_view = _has_view(b, array, None if is_dense else shape)
    if isinstance(is_view, Ssa) and is_view.is_fixed and b.speculates:
        require(b, b.negate(is_view))
        is_view = False
    spare = allocate(b, array.shape, array.kind)
    when(
        b,
        opposite(b, is_view),
        lambda: fill(b, spare, lambda at: element(b, array, at)),
        [],
    )
    if is_view is False:
        return dense(b, spare.buffer, shape)
    roots = array.buffer.roots | spare.buffer.roots
    b.facts.add(b.facts.merged, roots)
    start = choose(b, is_view, *(Poly(address(b, x)) for x in (array, spare)))
    pointer = b.convert("llvm.inttoptr", start.emit(b), "!llvm.ptr")
    buffer = Buffer(array.buffer.name, array.kind, pointer, Poly(), (), None, roots)
    if is_dense:
        return dense(b, buffer, shape).marked(array.buffer.marks)
    strides = tuple(
        Poly(choose(b, is_view, _find_stride(b, array, x), x).emit(b))
        for x in dense_strides(shape)
    )
    return view_of(replace(buffer, strides=strides), shape).marked(array.buffer.marks)


def _find_view(b: Builder, array: Array, shape: Shape) -> Array | None:
    """One that any strides allow."""
    moving = [axis for axis in array.axes if axis.extent != 1]
    if [axis.extent for axis in moving] == [n for n in shape if n != 1]:
        axes = iter(moving)
        return replace(
            array, axes=tuple(Axis(n, None) if n == 1 else next(axes) for n in shape)
        )
    if len(moving) > 1 and not array.is_contiguous:
        return None
    result = dense(b, replace(array.buffer, offset=array.offset), shape)
    if array.is_contiguous:
        return result
    step = next(s for s, n in zip(array.strides, array.shape, strict=True) if n != 1)
    strides = tuple(stride * step for stride in result.buffer.strides)
    return replace(result, buffer=replace(result.buffer, strides=strides, extents=None))


def _see_as(b: Builder, a: Any, shape: Any, is_dense: bool) -> Array:
    """`shape` is None to keep that of `a`."""
    tensor = as_tensor(b, a)
    array = (
        tensor
        if isinstance(tensor, Array)
        else copy(b, replace(tensor, layout=None, marks=frozenset()))
    )
    wanted = (
        array.shape if shape is None else _complete(b, array.shape, to_sizes(b, shape))
    )
    view = _find_view(b, array, wanted)
    marks = frozenset() if is_dense else marks_in_c_order(tensor)
    if isinstance(tensor, Lazy):
        assert view
        return inherit(view, marks)
    old, new = ([n for n in x if n != 1] for x in (array.shape, wanted))
    is_ordered = Mark.UNORDERED not in array.buffer.marks
    has_gaps = not array.is_contiguous or array.buffer.part is not None
    if is_dense:
        is_certain = is_ordered and not has_gaps
    else:
        is_certain = (is_ordered and array.is_contiguous) or old == new or len(old) < 2
    if view and is_certain:
        return view
    site = b.site()
    if site in b.facts.exposed:
        return _view_or_copy(b, array, wanted, is_dense)
    # Whoever asks for contiguity wants its speed.
    if view is None or (shape is None and has_gaps):
        view = dense(b, copy(b, array).buffer, wanted)
    stand_in = StandIn(site, array.buffer.roots, is_ordered)
    if not is_ordered:
        repeats = any(x.kind in ("for", "while") for x in b.block.outwards())
        b.doubts[stand_in] = repeats or has_argument(stand_in.source)
    return inherit(view, marks | {stand_in, *stand_ins_of([array])})


def reshape(b: Builder, a: Any, shape: Any) -> Array:
    return _see_as(b, a, shape, is_dense=False)


def ravel(b: Builder, a: Any) -> Array:
    return _see_as(b, a, -1, is_dense=True)


def flatten(b: Builder, a: Any) -> Array:
    return ravel(b, in_c_order(b, a))


def ascontiguousarray(b: Builder, a: Any) -> Array | Lazy:
    tensor = as_tensor(b, a)
    if not tensor.shape:
        return ravel(b, tensor)
    if isinstance(tensor, Lazy):
        return in_c_order(b, tensor)
    return _see_as(b, tensor, None, is_dense=True)


def repeat(b: Builder, a: Any, repeats: Any, axis: Any = None) -> Array:
    if not is_number(repeats):
        raise b.refusal("np.repeat with an array of counts", "write a loop")
    tensor = as_tensor(b, a)
    if axis is None or not tensor.shape:
        tensor = flatten(b, tensor)
    along = normalize_axis(b, 0 if axis is None else axis, len(tensor.shape))
    (count,), shape = to_shape(b, from_poly(to_whole(b, repeats))), tensor.shape
    spread = (*shape[: along + 1], count, *shape[along + 1 :])
    result = copy(
        b, in_c_order(b, broadcast_to(b, with_new_axes(b, tensor, [along + 1]), spread))
    )
    joined = size_of(b, (shape[along], count))
    return dense(b, result.buffer, (*shape[:along], joined, *shape[along + 1 :]))


def diagonal(b: Builder, a: Any) -> Array:
    """That of the first two axes, as the last axis."""
    array = settle(b, as_tensor(b, a))
    if len(array.axes) < 2:
        raise AlwaysRaisesError(ValueError, "a diagonal needs two dimensions")
    (rows, columns, *shape), (down, across, *strides) = array.shape, array.strides
    buffer = replace(
        array.buffer,
        offset=array.offset,
        strides=(*strides, down + across),
        extents=None,
    )
    view = view_of(buffer, (*shape, extremum(b, "min", rows, columns)))
    return view.marked([Mark.READ_ONLY])


def expose_results(b: Builder, results: Sequence[Array]) -> None:
    """The caller can tell a view from a copy if it has the source too."""
    for array in results:
        note_use(b, array.buffer)
    for stand_in in stand_ins_of(results):
        others: set[Hashable] = set()
        for array in results:
            if stand_in not in array.buffer.marks:
                others |= array.buffer.roots
                others.update(*(x.source for x in stand_ins_of([array])))
        if has_argument(stand_in.source) or others & stand_in.source:
            expose(b, [stand_in])
            b.doubts[stand_in] = True


def has_distinct_elements(b: Builder, array: Array, spans_rows: bool) -> Truth:
    """Whether each stride clears all smaller ones, or just is not zero."""
    sizes = [extremum(b, "max", stride, -stride) for stride in array.strides]
    holds: Truth = True
    for axis, size in enumerate(sizes):
        reach = Poly()
        for other in range(len(sizes)) if spans_rows else ():
            if other != axis:
                length = sizes[other] * (array.shape[other] - 1)
                reach += choose(b, at_most(b, sizes[other], size), length, Poly())
        is_single = at_most(b, array.shape[axis], Poly(1))
        holds = both(b, holds, either(b, is_single, at_most(b, reach + 1, size)))
    return holds
