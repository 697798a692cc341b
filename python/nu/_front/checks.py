"""Conditions that are assumed, expected or checked.

An assumption is a `nu.require`, which the compiler turns into one test on entry.
An expectation is an `llvm.intr.expect`, for which it makes a version of a loop.
"""

from collections.abc import Hashable, Sequence
from itertools import pairwise

from .._errors import UnsupportedError
from .ir import AlwaysRaisesError, Block, Builder, Ssa, join
from .polynomial import Poly, lower_bound, obstacles

Truth = Ssa | bool
Failure = type[BaseException]


def both(b: Builder, x: Truth, y: Truth) -> Truth:
    if isinstance(x, bool):
        return x and y
    if isinstance(y, bool):
        return y and x
    return b.apply("arith.andi", x, y)


def either(b: Builder, x: Truth, y: Truth) -> Truth:
    if isinstance(x, bool):
        return x or y
    if isinstance(y, bool):
        return y or x
    return b.apply("arith.ori", x, y)


def opposite(b: Builder, x: Truth) -> Truth:
    return not x if isinstance(x, bool) else b.negate(x)


def as_bit(b: Builder, x: Truth) -> Ssa:
    return b.constant(int(x), "i1") if isinstance(x, bool) else x


def at_most(b: Builder, x: Poly, y: Poly) -> Truth:
    if (gap := (y - x).constant) is not None:
        return gap >= 0
    return b.compare("sle", x.emit(b), y.emit(b))


def equal(b: Builder, x: Poly, y: Poly) -> Truth:
    if (gap := (y - x).constant) is not None:
        return gap == 0
    return b.compare("eq", x.emit(b), y.emit(b))


def likely(b: Builder, condition: Truth) -> Truth:
    if isinstance(condition, bool):
        return condition
    true = b.constant(1, "i1")
    return b.op(f"llvm.intr.expect {condition}, {true} : i1", "i1")


def _is_new(b: Builder, fact: Hashable) -> bool:
    """False if every path to here has established `fact` already."""
    if any(fact in block.known for block in b.block.outwards()):
        return False
    b.block.known[fact] = True
    return True


def require(b: Builder, condition: Ssa) -> None:
    if _is_new(b, condition):
        b.emit(f"nu.require {condition}")


def _find_limits(poly: Poly) -> list[Poly] | None:
    """What must not be negative for `poly` to be computed without overflow."""
    if poly.bits < 63:
        return []
    if sum(abs(factor) for key, factor in poly.terms.items() if key) > 64:
        return None
    return [
        Poly(atom) * sign + 2 ** (54 // len(key))
        for key in poly.terms
        for atom in key
        for sign in (1, -1)
    ]


def assume(b: Builder, *polys: Poly) -> bool:
    """Whether the code that follows may count on none of `polys` being negative."""
    pending, needed = list(polys), []
    while pending:
        poly = pending.pop()
        if poly.constant is None and abs(poly.terms.get((), 0)) > 2**60:
            return False
        bound = lower_bound(poly, obstacles, pending)
        if bound is None or (bound.constant or 0) < 0:
            return False
        if bound.constant is None:
            limits = _find_limits(bound)
            if limits is None:
                return False
            needed += [*limits, bound]
    if needed and not b.speculates:
        return False
    for poly in needed:
        require(b, b.compare("sge", poly.emit(b), b.constant(0)))
    return True


def assume_equal(b: Builder, x: Poly, y: Poly) -> bool:
    gap = x - y
    if not gap.is_affine or not assume(b, gap, -gap):
        return False
    # Nests over sizes that are one value are far easier to schedule.
    atoms = list(gap.atoms())
    if (
        sorted(gap.terms.values()) == [-1, 1]
        and len(atoms) == 2
        and all(atom in b.sizes for atom in atoms)
        and all(block.kind != "if" for block in b.block.outwards())
    ):
        first, second = sorted(map(b.sizes.index, atoms))
        b.facts.equal_sizes.setdefault(second, first)
        b.facts.have_changed = True
    return True


def _add_error(b: Builder, kind: Failure, message: str) -> Ssa:
    b.errors.append((kind, message, b.place))
    return b.constant(len(b.errors))


def throw(b: Builder, kind: Failure, message: str, *values: Poly) -> None:
    """Raises `kind`. `message` has a `{}` for each of up to two values."""
    numbers = [value.emit(b) for value in (*values, Poly(), Poly())[:2]]
    operands = join([b.call, _add_error(b, kind, message), *numbers])
    b.emit(f"llvm.call @nu.raise({operands}) : (!llvm.ptr, i64, i64, i64) -> ()")


def _find_loop_to_finish(b: Builder) -> Block | None:
    """The outermost `for` around here that no `while` comes between."""
    found = None
    for block in b.block.outwards():
        if block.kind == "while":
            break
        if block.kind == "for":
            found = block
    return found


def check(
    b: Builder,
    condition: Truth,
    kind: Failure,
    message: str,
    *values: Poly,
    may_wait: bool = False,
) -> None:
    """Raises `kind` unless `condition` holds.

    An error that `may_wait` is raised after its nest, which can then be reordered.
    """
    if isinstance(condition, bool):
        if not condition and not values:
            raise AlwaysRaisesError(kind, message)
        if not condition:
            throw(b, kind, message, *values)
        return
    if condition.is_fixed and b.speculates:
        require(b, condition)
        return
    loop = _find_loop_to_finish(b) if may_wait else None
    # Code after a check that waits cannot count on its condition.
    if not _is_new(b, (condition, "waits") if loop else condition):
        return
    fails = as_bit(b, opposite(b, likely(b, condition)))
    with b.inside(Block(b.block, "if")) as arm:
        if loop:
            loop.defers_errors = True
            call = b.convert("llvm.ptrtoint", b.call, "i64")
            error = _add_error(b, kind, message)
            b.op(f'nu.libm "nu.defer"({call}, {error}) : (i64, i64) -> i64', "i64")
        else:
            throw(b, kind, message, *values)
    b.add_if(fails, [arm])


def refuse_unless(
    b: Builder, condition: Truth, what: str, advice: str, may_wait: bool = False
) -> None:
    """A refusal that may have to wait for the run."""
    if condition is False:
        raise b.refusal(what, advice)
    if condition is not True:
        error = AlwaysRaisesError(UnsupportedError, str(b.refusal(what, advice)))
        check(b, condition, error.kind, error.message, may_wait=may_wait)


def ensure_order(
    b: Builder,
    chain: Sequence[Poly],
    kind: Failure,
    message: str,
    *values: Poly,
    may_wait: bool = False,
) -> None:
    """Raises `kind` unless each of `chain` is at most the next."""
    holds: Truth = True
    for low, high in pairwise(chain):
        if not assume(b, high - low):
            holds = both(b, holds, at_most(b, low, high))
    check(b, holds, kind, message, *values, may_wait=may_wait)


def ensure_equal(b: Builder, x: Poly, y: Poly, message: str) -> None:
    if not assume_equal(b, x, y):
        check(b, equal(b, x, y), ValueError, message, x, y)


def raise_deferred(b: Builder, loop: Block) -> None:
    if loop.defers_errors:
        b.emit(f"llvm.call @nu.poll({b.call}) : (!llvm.ptr) -> ()")
