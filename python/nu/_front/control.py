"""A function's variables, and how conditions and loops join their values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from . import merging
from .arrays import free_since, mark_memory
from .checks import (
    Truth,
    as_bit,
    at_most,
    both,
    either,
    opposite,
    raise_deferred,
    throw,
)
from .directives import Directives
from .indexing import count_steps
from .ir import AlwaysRaisesError, Block, Builder, Ssa
from .merging import UNBOUND, UNUSED, Form
from .nests import new_index, settle
from .numbers import Scalar, from_poly, from_truth, to_poly, truth
from .polynomial import Poly, choose, extremum

Action = Callable[[], None]
Variables = dict[str, Any]
# Each is true once its statement has run. `$result` holds what is returned.
FLAGS = ("$break", "$continue", "$return")


class NoWayOnError(Exception):
    """Every path to here has raised an exception."""


@dataclass(frozen=True)
class Iteration:
    """The items of a `for` loop, by a counter that moves as in `range`."""

    first: Poly
    end: Poly
    step: Poly
    # Passes the item at a counter to its last argument. A filter passes it
    # through the second, which takes a condition and an action.
    visit: Callable[
        [Poly, Callable[[Truth, Action], None], Callable[[Any], None]], None
    ]
    # That of the step, or 0 if only the run knows.
    sign: int = 1
    is_filtered: bool = False

    def count(self, b: Builder) -> Poly:
        rises = self.sign > 0 if self.sign else at_most(b, Poly(), self.step)
        distance, stride = (
            choose(b, rises, x, -x) for x in (self.end - self.first, self.step)
        )
        return count_steps(b, extremum(b, "max", distance, Poly()), stride)


class Flow:
    def __init__(self, b: Builder, variables: Variables) -> None:
        self.b = b
        self.variables: Variables = {
            **dict.fromkeys(FLAGS, False),
            "$result": UNUSED,
            **variables,
        }

    def get(self, name: str) -> Any:
        return self.variables.get(name, UNBOUND)

    def is_leaving(self, flags: Iterable[str] = FLAGS) -> Truth:
        result: Truth = False
        for flag in flags:
            result = either(self.b, result, truth(self.b, self.variables[flag]))
        return result

    def attempt(self, action: Action) -> bool:
        """Whether control can get past `action`."""
        b = self.b
        callers, block = list(b.callers), b.block
        try:
            action()
        except AlwaysRaisesError as error:
            with b.inside(block):
                throw(b, error.kind, error.message)
        except NoWayOnError:
            pass
        else:
            return True
        b.callers = callers
        return False

    def branch(
        self, condition: Truth, then: Action, otherwise: Action, live: Iterable[str]
    ) -> None:
        if isinstance(condition, bool):
            (then if condition else otherwise)()
            return
        b, before, place = self.b, self.variables, self.b.place
        live = sorted({*live, *FLAGS, "$result"})
        blocks = [Block(b.block, "if"), Block(b.block, "if")]
        ends: list[Variables | None] = []
        for block, action in zip(blocks, (then, otherwise), strict=True):
            self.variables = dict(before)
            with b.inside(block):
                ends.append(self._finish_arm(live) if self.attempt(action) else None)
        b.place = place
        self.variables = before | self._join(condition, blocks, ends, live, before)
        if not any(ends):
            raise NoWayOnError

    def _finish_arm(self, live: Sequence[str]) -> Variables:
        if self.variables["$return"] is True:
            live = [name for name in live if name.startswith("$")]
        return {name: settle(self.b, self.get(name), name) for name in live}

    def _join(
        self,
        condition: Ssa,
        blocks: list[Block],
        ends: list[Variables | None],
        live: Sequence[str],
        before: Variables,
    ) -> Variables:
        b = self.b
        joined: Variables = {}
        forms: dict[str, tuple[Form, Any]] = {}
        yields: list[list[Ssa]] = [[], []]
        for name in live:
            values = [(end or {}).get(name, UNUSED) for end in ends]
            used = [value for value in values if value is not UNUSED]
            old = before.get(name, UNBOUND)
            if all(value is old for value in used):
                continue
            if all(
                merging.is_available(x, b.block) and merging.is_same(x, used[0])
                for x in used
            ):
                joined[name] = used[0]
                continue
            reference = merging.reference_in(used[0], b.block)
            form = Form()
            for value in used:
                form = merging.widen(b, name, form, reference, value)
            forms[name] = form, reference
            for block, value, results in zip(blocks, values, yields, strict=True):
                with b.inside(block):
                    results += merging.flatten(b, form, value)
        if any(block.lines for block in blocks):
            outputs = b.add_if(condition, blocks, yields)
        else:
            outputs = [
                _choose(b, condition, *pair) for pair in zip(*yields, strict=True)
            ]
        results_left = iter(outputs)
        for name, (form, reference) in forms.items():
            joined[name] = merging.rebuild(b, name, form, reference, results_left)
        return joined

    def loop(
        self,
        items: Iteration,
        body: Callable[[Any], None],
        carried: Iterable[str],
        label: str,
        directives: Directives | None = None,
    ) -> None:
        """Runs `body` on each item. It may change the variables in `carried`."""
        b, names = self.b, sorted(carried)
        directives = directives or Directives()

        def visit(counter: Poly) -> None:
            def guard(condition: Truth, action: Action) -> None:
                self.branch(condition, action, lambda: None, names)

            items.visit(counter, guard, body)

        if {"$break", "$return"} & set(names):
            if directives.lines:
                raise b.refusal(
                    "directives on a loop that ends early", "remove break or return"
                )
            self._count_while(items, visit, names)
            return
        state = _Carried(self, names)
        with b.inside(Block(b.block, "for")) as block:
            block.is_directed = bool(directives.lines)
            block.in_bounds |= directives.in_bounds
            index = new_index(b, block, items.first, items.end, items.sign)
            arguments = state.enter()
            following = state.run(lambda: visit(Poly(index)), arguments)
        bounds = [bound.emit(b) for bound in (items.first, items.end, items.step)]
        for line in [*directives.facts, *directives.lines]:
            b.emit(line)
        triples = list(zip(arguments, state.initial, following, strict=True))
        results = b.add_for(block, index, bounds, label, triples)
        raise_deferred(b, block)
        state.bind(results)

    def _count_while(
        self, items: Iteration, visit: Callable[[Poly], None], names: list[str]
    ) -> None:
        b, name = self.b, f"$counter{self.b.block.depth}"
        self.variables[name] = from_poly(items.first)

        def test() -> Truth:
            counter = to_poly(b, self.get(name))
            up = at_most(b, counter + 1, items.end)
            down = at_most(b, items.end + 1, counter)
            if items.sign:
                return up if items.sign > 0 else down
            rises = at_most(b, Poly(), items.step)
            return either(b, both(b, rises, up), both(b, opposite(b, rises), down))

        def body() -> None:
            counter = to_poly(b, self.get(name))
            for atom in counter.atoms():
                like = new_index(b, b.block, items.first, items.end, items.sign)
                atom.bits, atom.span = like.bits, like.span
            visit(counter)
            self.variables[name] = Scalar(self.get(name).kind, counter + items.step)

        self.repeat(test, body, [*names, name])

    def repeat(
        self, test: Callable[[], Truth], body: Action, carried: Iterable[str]
    ) -> None:
        b, state = self.b, _Carried(self, sorted(carried))
        with b.inside(Block(b.block, "while")) as before:
            tested = state.enter()
            self.variables["$test"] = False

            def evaluate() -> None:
                self.variables["$test"] = from_truth(test())

            self.attempt(
                lambda: self.branch(
                    self.is_leaving(), lambda: None, evaluate, ["$test"]
                )
            )
            goes_on = as_bit(b, truth(b, self.variables["$test"]))
        with b.inside(Block(b.block, "while")) as after:
            after.allocations = before.allocations
            arguments = state.enter()
            self.variables |= dict.fromkeys(FLAGS, False)
            following = state.run(body, arguments)
        parts = (before, tested, goes_on), (after, arguments, following)
        state.bind(b.add_while(*parts, state.initial))


def _choose(b: Builder, condition: Ssa, x: Ssa, y: Ssa) -> Ssa:
    result = x if x is y else b.select(condition, x, y)
    result.bits = min(result.bits, max(x.bits, y.bits))
    return result


class _Carried:
    """The variables that pass from one iteration of a loop to the next."""

    def __init__(self, flow: Flow, names: list[str]) -> None:
        self.flow, self.b, self.place = flow, flow.b, flow.b.place
        b, self.site = flow.b, flow.b.site()
        self.before = flow.variables
        self.first = {name: settle(b, flow.get(name), name) for name in names}
        self.forms: dict[str, Form] = {}
        self.initial: list[Ssa] = []
        self.names: list[str] = []
        for name, value in self.first.items():
            form = b.facts.forms.get((self.site, name)) or merging.first_form(value)
            form = self.forms[name] = merging.widen(b, name, form, value, value)
            b.facts.add(b.facts.carried, merging.roots_of(form))
            flat = merging.flatten(b, form, value)
            self.initial += flat
            self.names += [name] * len(flat)

    def bind(self, values: Sequence[Ssa]) -> None:
        left = iter(values)
        self.flow.variables = self.before | {
            name: merging.rebuild(self.b, name, form, self.first[name], left)
            for name, form in self.forms.items()
        }

    def enter(self) -> list[Ssa]:
        arguments = [self.b.value(value.type) for value in self.initial]
        for argument, name in zip(arguments, self.names, strict=True):
            argument.name = name
        self.bind(arguments)
        return arguments

    def run(self, body: Action, arguments: list[Ssa]) -> list[Ssa]:
        """Gives the values for the next iteration."""
        b, flow = self.b, self.flow
        goes_on = flow.attempt(body)
        b.place = self.place
        if not goes_on:
            return arguments
        values = {name: settle(b, flow.get(name), name) for name in self.forms}
        for name, value in values.items():
            form = merging.widen(b, name, self.forms[name], self.first[name], value)
            if form != self.forms[name]:
                b.facts.forms[self.site, name] = form
                b.facts.have_changed = True
                goes_on = False
        if not goes_on:
            return arguments
        following = [
            part
            for name, value in values.items()
            for part in merging.flatten(b, self.forms[name], value)
        ]
        if b.block.allocations and b.block.parent:
            mark = mark_memory(b, b.block.parent)
            free_since(b, mark, merging.find_arrays(tuple(values.values())))
        return following
