"""Sizes and subscripts, as polynomials in the IR's 64-bit values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from .ir import Builder, Ssa

Monomial = tuple[Ssa, ...]


class Poly:
    __slots__ = ("terms",)

    def __init__(self, value: int | Ssa | dict[Monomial, int] = 0) -> None:
        terms: dict[Monomial, int]
        if isinstance(value, dict):
            terms = value
        else:
            terms = {(value,): 1} if isinstance(value, Ssa) else {(): value}
        self.terms = {key: factor for key, factor in terms.items() if factor}

    def __add__(self, other: Poly | int) -> Poly:
        terms = dict(self.terms)
        for key, factor in _lift(other).terms.items():
            terms[key] = terms.get(key, 0) + factor
        return Poly(terms)

    def __neg__(self) -> Poly:
        return Poly({key: -factor for key, factor in self.terms.items()})

    def __sub__(self, other: Poly | int) -> Poly:
        return self + -other

    def __mul__(self, other: Poly | int) -> Poly:
        terms: dict[Monomial, int] = {}
        for left, a in self.terms.items():
            for right, c in _lift(other).terms.items():
                key = tuple(sorted(left + right, key=lambda atom: atom.number))
                terms[key] = terms.get(key, 0) + a * c
        return Poly(terms)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int):
            return self.constant == other
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    @property
    def constant(self) -> int | None:
        return None if any(self.terms) else self.terms.get((), 0)

    def atoms(self) -> Iterator[Ssa]:
        return (atom for key in self.terms for atom in key)

    @property
    def depth(self) -> int:
        """That of the outermost block that can compute it."""
        return max((atom.block.depth for atom in self.atoms()), default=0)

    @property
    def is_fixed(self) -> bool:
        return all(atom.is_fixed for atom in self.atoms())

    @property
    def is_affine(self) -> bool:
        return not any(obstacles(self))

    @property
    def bits(self) -> int:
        """Its magnitude is at most 2**bits."""
        total = sum(
            abs(factor) << sum(atom.bits for atom in key)
            for key, factor in self.terms.items()
        )
        return max(total - 1, 0).bit_length()

    @property
    def sign(self) -> int:
        """1 or -1 if all its coefficients have that sign, and otherwise 0."""
        signs = {1 if factor > 0 else -1 for factor in self.terms.values()}
        return signs.pop() if len(signs) == 1 else 0

    def emit(self, b: Builder) -> Ssa:
        def outermost_first(key: Monomial) -> tuple[object, ...]:
            places = [(not x.is_fixed, x.block.depth, x.number) for x in key]
            return max(places, default=(False, 0, 0)), places

        total = None
        for key in sorted(self.terms, key=outermost_first):
            factor = (self.terms[key] + 2**63) % 2**64 - 2**63
            subtracts = factor == -1 and bool(key) and total is not None
            factors = list(key)
            if not key or (factor != 1 and not subtracts):
                factors.insert(0, b.constant(factor))
            term = factors[0]
            for other in factors[1:]:
                term = b.apply("arith.muli", term, other)
            name = "arith.subi" if subtracts else "arith.addi"
            total = b.apply(name, total, term) if total else term
        return total or b.constant(0)


def _lift(value: Poly | int) -> Poly:
    return value if isinstance(value, Poly) else Poly(value)


def product(factors: Iterable[Poly]) -> Poly:
    result = Poly(1)
    for factor in factors:
        result = result * factor
    return result


def obstacles(poly: Poly) -> Iterator[Ssa]:
    """The values that keep `poly` from being affine."""
    for key in poly.terms:
        for atom in key:
            if not atom.is_affine or (len(key) > 1 and not atom.is_fixed):
                yield atom


def lower_bound(
    poly: Poly,
    unwanted: Callable[[Poly], Iterable[Ssa]],
    provisos: list[Poly] | None = None,
) -> Poly | None:
    """Replaces the `unwanted` values by the ends of their spans.

    The result holds if what is added to `provisos` is not negative.
    """
    while atom := max(unwanted(poly), key=lambda x: x.number, default=None):
        if not atom.span or any(key.count(atom) > 1 for key in poly.terms):
            return None
        slope = Poly(
            {
                tuple(x for x in key if x is not atom): factor
                for key, factor in poly.terms.items()
                if atom in key
            }
        )
        if slope.constant is None:
            if provisos is None or not slope.sign:
                return None
            provisos.append(slope * slope.sign)
        poly = poly + slope * (atom.span[slope.sign < 0] - Poly(atom))
    return poly


def bounded(value: Ssa, bits: int, is_affine: bool = False) -> Poly:
    value.bits = min(value.bits, bits)
    value.is_affine |= is_affine
    return Poly(value)


def extremum(b: Builder, name: str, x: Poly, y: Poly) -> Poly:
    """`name` is "min" or "max"."""
    if (gap := (x - y).constant) is not None:
        return x if (gap < 0) == (name == "min") else y
    value = b.apply(f"arith.{name}si", x.emit(b), y.emit(b))
    return bounded(value, max(x.bits, y.bits), x.is_affine and y.is_affine)


def choose(b: Builder, condition: Ssa | bool, x: Poly, y: Poly) -> Poly:
    if isinstance(condition, bool) or x == y:
        return x if condition else y
    return bounded(b.select(condition, x.emit(b), y.emit(b)), max(x.bits, y.bits))


def quotient(b: Builder, x: Poly, divisor: int) -> Poly:
    """Rounds down. `divisor` is positive."""
    divides = all(factor % divisor == 0 for key, factor in x.terms.items() if key)
    if divides and (x.bits < 63 or divisor == 1 or x.constant is not None):
        return Poly({key: factor // divisor for key, factor in x.terms.items()})
    value = b.apply("arith.floordivsi", x.emit(b), b.constant(divisor))
    bits = max(min(x.bits, 63) - divisor.bit_length() + 1, 0)
    return bounded(value, bits, x.is_affine)
