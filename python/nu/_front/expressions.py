"""Evaluates expressions, to constants where it can and otherwise to IR."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from .._errors import Place
from . import attributes, captures, iteration, operators, source
from .arrays import stand_ins_of
from .checks import Truth, check, ensure_equal, opposite
from .control import Flow, Iteration, Variables
from .indexing import Slice, get_item
from .ir import AlwaysRaisesError, Builder
from .lists import make_list
from .merging import UNBOUND, UNUSED, Maybe, find_arrays
from .nests import settle
from .numbers import from_poly, from_truth, is_number, kind_of
from .polynomial import Poly

OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.Pow: "power",
    ast.LShift: "left_shift",
    ast.RShift: "right_shift",
    ast.BitAnd: "bitwise_and",
    ast.BitOr: "bitwise_or",
    ast.BitXor: "bitwise_xor",
    ast.MatMult: "matmul",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
    ast.USub: "negative",
    ast.UAdd: "positive",
    ast.Invert: "invert",
}
_ADVICE = {
    "Dict": ("a dict", "use an array, a tuple or separate variables"),
    "DictComp": ("a dict", "use an array"),
    "Set": ("a set", "use a tuple, or an array of bool"),
    "SetComp": ("a set", "use an array of bool"),
    "JoinedStr": ("an f-string", "return the numbers, and format them in the caller"),
    "NamedExpr": ("':='", "assign in a statement of its own"),
    "Yield": ("a generator function", "fill an array and return it"),
    "YieldFrom": ("a generator function", "fill an array and return it"),
}
# A comprehension of at most this constant length is unrolled.
_MAX_UNROLLED = 16


@dataclass(frozen=True, eq=False)
class Closure:
    """A lambda or a `def` within compiled code."""

    node: source.Definition
    scope: Evaluator
    defaults: tuple[Any, ...]


def _may_go_stale(value: Any) -> bool:
    arrays = find_arrays(
        value.receiver if isinstance(value, attributes.Method) else value
    )
    return operators.is_pending(value) or bool(stand_ins_of(arrays))


class Evaluator(Flow, ABC):
    def __init__(
        self,
        b: Builder,
        function: FunctionType,
        variables: Variables,
        local_names: Iterable[str],
        outer: Evaluator | None,
    ) -> None:
        super().__init__(b, variables)
        self.function = function
        self.locals = {*local_names, *variables}
        self.outer = outer
        # Errors in Nu's own library are shown at the user's call.
        self.is_library = function.__module__ == f"{__package__}.prelude"

    @abstractmethod
    def call(
        self, callee: Any, arguments: Sequence[Any], keywords: Variables
    ) -> Any: ...

    @abstractmethod
    def may_write(self, *nodes: ast.AST) -> bool:
        """Whether evaluating `nodes` might change an array."""

    @abstractmethod
    def _enter_comprehension(self, clause: ast.comprehension, item: Any) -> Evaluator:
        """A scope in which the clause's variables hold `item`."""

    def go_to(self, node: ast.expr | ast.stmt) -> None:
        if not self.is_library:
            file = self.function.__code__.co_filename
            self.b.place = Place(file, node.lineno, node.col_offset + 1)

    def evaluate(self, node: ast.expr) -> Any:
        kind = type(node).__name__
        outer = self.b.place
        self.go_to(node)
        method: Callable[[ast.expr], Any] | None = getattr(
            self, f"_{kind.lower()}", None
        )
        if method is None:
            other = f"this expression ({kind})", "compute it outside the function"
            raise self.b.refusal(*_ADVICE.get(kind, other))
        value = method(node)
        self.b.place = outer
        return value

    def keep(self, value: Any) -> Any:
        """`value`, in a form that is still right after a write."""
        if isinstance(value, attributes.Method):
            return attributes.Method(self.keep(value.receiver), value.name)
        self.b.held |= stand_ins_of(find_arrays(value))
        return settle(self.b, value)

    def evaluate_all(self, nodes: Sequence[ast.expr]) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            if any(map(_may_go_stale, values)) and self.may_write(node):
                values = [self.keep(value) for value in values]
            if isinstance(node, ast.Starred):
                values += self.unpack(self.evaluate(node.value), None)
            else:
                values.append(self.evaluate(node))
        return values

    def test(self, node: ast.expr) -> Truth:
        if isinstance(node, ast.BoolOp):
            tests = [lambda x=x: from_truth(self.test(x)) for x in node.values]
            return operators.truth_of(self.b, self._chain(node.op, tests))
        return operators.truth_of(self.b, self.evaluate(node))

    def unpack(self, value: Any, count: int | None) -> Sequence[Any]:
        items = iteration.fixed_items(value)
        if items is None:
            length, get = iteration.by_position(self.b, value)
            count = length.constant if count is None else count
            if count is None:
                raise self.b.refusal(
                    "'*' on a sequence of unknown length", "pass it whole"
                )
            message = "got {} values to unpack, expected {}"
            ensure_equal(self.b, length, Poly(count), message)
            return [get(Poly(at)) for at in range(count)]
        if count is not None and len(items) != count:
            message = f"expected {count} values to unpack, got {len(items)}"
            raise AlwaysRaisesError(ValueError, message)
        return items

    def lookup(self, name: str) -> Any:
        if name not in self.locals:
            if self.outer:
                return self.outer.lookup(name)
            return captures.read_global(self.b, self.function, name)
        value = self.get(name)
        message = f"local variable '{name}' has no value here"
        if value is UNBOUND or value is UNUSED:
            raise AlwaysRaisesError(UnboundLocalError, message)
        if isinstance(value, Maybe):
            check(self.b, value.is_bound, UnboundLocalError, message)
            return value.value
        return value

    def choose(
        self, condition: Truth, then: Callable[[], Any], otherwise: Callable[[], Any]
    ) -> Any:
        name = "the expression"

        def arm(compute: Callable[[], Any]) -> Callable[[], None]:
            def run() -> None:
                value = compute()
                self.variables[name] = value

            return run

        self.branch(condition, arm(then), arm(otherwise), [name])
        return self.variables.pop(name)

    def _chain(self, op: ast.boolop, operands: Sequence[Callable[[], Any]]) -> Any:
        first = operands[0]()
        if len(operands) == 1:
            return first
        holds = operators.truth_of(self.b, first)
        stops = isinstance(op, ast.Or)
        if is_number(first) and kind_of(first).code == "b":
            first = from_truth(stops, kind_of(first))
        arms = [lambda: self._chain(op, operands[1:]), lambda: first]
        return self.choose(holds, arms[stops], arms[not stops])

    def _constant(self, node: ast.Constant) -> Any:
        return node.value

    def _name(self, node: ast.Name) -> Any:
        return self.lookup(node.id)

    def _tuple(self, node: ast.Tuple) -> Any:
        return tuple(self.evaluate_all(node.elts))

    def _list(self, node: ast.List) -> Any:
        return make_list(self.b, self.evaluate_all(node.elts))

    def _slice(self, node: ast.Slice) -> Any:
        ends = node.lower, node.upper, node.step
        return Slice(*(end and self.evaluate(end) for end in ends))

    def _subscript(self, node: ast.Subscript) -> Any:
        value, index = self.evaluate_all([node.value, node.slice])
        if (special := attributes.get_special_item(self.b, value, index)) is not None:
            return special
        return get_item(self.b, value, index)

    def _attribute(self, node: ast.Attribute) -> Any:
        return attributes.get_attribute(self.b, self.evaluate(node.value), node.attr)

    def _binop(self, node: ast.BinOp) -> Any:
        operands = self.evaluate_all([node.left, node.right])
        return operators.operate(self.b, OPERATORS[type(node.op)], *operands)

    def _unaryop(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return from_truth(opposite(self.b, self.test(node.operand)))
        operand = self.evaluate(node.operand)
        return operators.operate(self.b, OPERATORS[type(node.op)], operand)

    def _boolop(self, node: ast.BoolOp) -> Any:
        operands = [lambda x=x: self.evaluate(x) for x in node.values]
        return self._chain(node.op, operands)

    def _compare(self, node: ast.Compare) -> Any:
        b = self.b
        left, right = self.evaluate_all([node.left, node.comparators[0]])
        values = [left, right]

        def link(position: int) -> Any:
            if position:
                values.append(self.evaluate(node.comparators[position]))
            op, (x, y) = node.ops[position], values[position : position + 2]
            if type(op) in OPERATORS:
                return operators.operate(b, OPERATORS[type(op)], x, y)
            is_member = isinstance(op, ast.In | ast.NotIn)
            holds = (operators.contains if is_member else operators.is_identical)(
                b, y, x
            )
            return from_truth(
                holds if isinstance(op, ast.In | ast.Is) else opposite(b, holds)
            )

        links = [lambda at=at: link(at) for at in range(len(node.ops))]
        return self._chain(ast.And(), links)

    def _ifexp(self, node: ast.IfExp) -> Any:
        return self.choose(
            self.test(node.test),
            lambda: self.evaluate(node.body),
            lambda: self.evaluate(node.orelse),
        )

    def _lambda(self, node: source.Definition) -> Any:
        defaults = [self.keep(x) for x in self.evaluate_all(node.args.defaults)]
        return Closure(node, self, tuple(defaults))

    def _call(self, node: ast.Call) -> Any:
        if any(keyword.arg is None for keyword in node.keywords):
            raise self.b.refusal("'**' in a call", "name each argument")
        nodes = [node.func, *node.args, *(keyword.value for keyword in node.keywords)]
        callee, *values = self.evaluate_all(nodes)
        keywords = {
            str(keyword.arg): values.pop() for keyword in reversed(node.keywords)
        }
        return self.call(callee, values, keywords)

    def _comprehend(
        self, node: ast.GeneratorExp | ast.ListComp, items: Any
    ) -> Iteration:
        (clause,) = node.generators

        def step(item: Any, guard: iteration.Guard, use: iteration.Consumer) -> None:
            scope = self._enter_comprehension(clause, item)

            def go_on(tests: Sequence[ast.expr]) -> None:
                if tests:
                    guard(scope.test(tests[0]), lambda: go_on(tests[1:]))
                else:
                    use(scope.evaluate(node.elt))

            go_on(clause.ifs)

        return iteration.transformed(
            iteration.iterate(self.b, items), step, bool(clause.ifs)
        )

    def _source_of(self, node: ast.GeneratorExp | ast.ListComp) -> Any:
        if len(node.generators) > 1:
            raise self.b.refusal("a comprehension with two 'for's", "nest two of them")
        return self.evaluate(node.generators[0].iter)

    def _unroll(
        self, node: ast.GeneratorExp | ast.ListComp, items: Any
    ) -> list[Any] | None:
        (clause,) = node.generators
        if isinstance(items, iteration.Range) and items.sign:
            count = iteration.iterate(self.b, items).count(self.b).constant
            if count is not None and count <= _MAX_UNROLLED:
                items = tuple(
                    from_poly(items.first + items.step * at) for at in range(count)
                )
        fixed = iteration.fixed_items(items)
        if fixed is None or clause.ifs:
            return None
        scopes = (self._enter_comprehension(clause, item) for item in fixed)
        return [settle(self.b, scope.evaluate(node.elt)) for scope in scopes]

    def _generatorexp(self, node: ast.GeneratorExp) -> Any:
        items = self._source_of(node)
        is_fixed = iteration.fixed_items(items) is not None and not self.may_write(node)
        unrolled = self._unroll(node, items) if is_fixed else None
        return self._comprehend(node, items) if unrolled is None else tuple(unrolled)

    def _listcomp(self, node: ast.ListComp) -> Any:
        items = self._source_of(node)
        if (unrolled := self._unroll(node, items)) is not None:
            return make_list(self.b, unrolled)
        return iteration.collect(self.b, self._comprehend(node, items))
