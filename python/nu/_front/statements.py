"""Runs statements, and inlines the functions that they call."""

from __future__ import annotations

import ast
import functools
import inspect
from collections.abc import Sequence
from types import FunctionType
from typing import Any

from . import captures, iteration, library, operators, source
from .arrays import Array, free_since, mark_memory, stand_ins_of
from .attributes import Method
from .checks import check
from .control import FLAGS, Iteration, NoWayOnError, Variables
from .directives import parse_directives
from .expressions import OPERATORS, Closure, Evaluator
from .indexing import get_item, set_value
from .ir import AlwaysRaisesError, Builder
from .iteration import Nest
from .lists import List, StoredList
from .merging import UNBOUND, UNUSED, find_arrays
from .nests import settle
from .numbers import is_number

_MAX_CALL_DEPTH = 24
_ADVICE = {
    "Try": ("'try'", "test for the error first, or catch it in the caller"),
    "With": ("'with'", "put it around the call"),
    "Import": ("'import'", "import at the top of the module"),
    "ImportFrom": ("'import'", "import at the top of the module"),
    "Global": ("'global'", "return the new value"),
    "Nonlocal": ("'nonlocal'", "return the new value"),
    "Match": ("'match'", "write if and elif"),
}


def _nothing() -> None:
    pass


class Frame(Evaluator):
    def __init__(
        self,
        b: Builder,
        function: FunctionType,
        body: source.Body,
        variables: Variables,
        outer: Evaluator | None,
    ) -> None:
        super().__init__(b, function, variables, body.locals, outer)
        self.body = body
        self.home = b.block
        self.start = len(b.block.lines)

    def run_body(self) -> Any:
        statements = self.body.statements
        for name, value in list(self.variables.items()):
            self._bind(name, value, statements)
        self._run(statements)

        def fall_off() -> None:
            self.variables["$result"] = None

        if not _never_ends(statements[-1]):
            self.branch(self.is_leaving(["$return"]), _nothing, fall_off, [])
        if self.variables["$result"] is UNUSED:
            raise NoWayOnError
        return self.variables["$result"]

    # Calls.

    def _resolve(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            owner = self._resolve(node.value)
            return getattr(owner, node.attr, None) if inspect.ismodule(owner) else None
        if not isinstance(node, ast.Name) or node.id in self.locals:
            return None
        try:
            return self.lookup(node.id)
        except AlwaysRaisesError:
            return None

    def may_write(self, *nodes: ast.AST) -> bool:
        return any(
            isinstance(call, ast.Call)
            and not library.only_reads(self._resolve(call.func), call)
            for node in nodes
            for call in ast.walk(node)
        )

    def _enter_comprehension(self, clause: ast.comprehension, item: Any) -> Evaluator:
        scope = Frame(self.b, self.function, self.body, {}, self)
        scope.locals = set(source.writes(clause.target))
        scope._assign(clause.target, settle(self.b, item), [])
        return scope

    def call(self, callee: Any, arguments: Sequence[Any], keywords: Variables) -> Any:
        if isinstance(callee, Closure):
            scope = callee.scope
            return _inline(
                self.b,
                scope.function,
                callee.node,
                arguments,
                keywords,
                (callee.defaults, {}),
                scope,
            )
        return library.call(self, callee, arguments, keywords)

    def call_python(
        self, function: FunctionType, arguments: Sequence[Any], keywords: Variables
    ) -> Any:
        return inline(self.b, function, arguments, keywords)

    # Assignments.

    def _can_wait(self, name: str, rest: Sequence[ast.stmt]) -> bool:
        """Whether an array expression may stay one until its only use."""
        for statement in rest:
            if not isinstance(statement, ast.Assign | ast.AugAssign | ast.Return):
                return False
            if self.may_write(statement) or any(
                isinstance(
                    node,
                    ast.Lambda
                    | ast.GeneratorExp
                    | ast.ListComp
                    | ast.IfExp
                    | ast.BoolOp,
                )
                for node in ast.walk(statement)
            ):
                return False
            uses = source.reads(statement).count(name)
            if uses:
                value_uses = (
                    source.reads(statement.value).count(name) if statement.value else 0
                )
                is_dead = name not in self.body.live_after[statement]
                is_replaced = isinstance(
                    statement, ast.Assign
                ) and name in source.writes(statement)
                return (
                    uses == value_uses == 1
                    and (is_dead or is_replaced)
                    and name not in self.body.captured
                )
            targets = getattr(statement, "targets", [None])
            if not all(isinstance(target, ast.Name) for target in targets):
                return False
        return False

    def _bind(self, name: str, value: Any, rest: Sequence[ast.stmt]) -> None:
        if isinstance(value, Iteration | Nest) and not self.is_library:
            raise self.b.refusal(
                "an iterator in a variable", "write it in the 'for' itself"
            )
        if isinstance(value, Method) and operators.is_array(value.receiver):
            raise self.b.refusal("a method in a variable", "call it at once")
        if operators.is_pending(value) and not (
            type(value) is not tuple and self._can_wait(name, rest)
        ):
            value = settle(self.b, value, name)
        # The library does not write to what it is given.
        if not self.is_library:
            self.b.held |= stand_ins_of(find_arrays(value))
        self.variables[name] = value

    def _assign(self, target: ast.expr, value: Any, rest: Sequence[ast.stmt]) -> None:
        b = self.b
        if isinstance(target, ast.Name):
            self._bind(target.id, value, rest)
        elif isinstance(target, ast.Tuple | ast.List):
            items = self.unpack(self.keep(value), len(target.elts))
            for inner, item in zip(target.elts, items, strict=True):
                self._assign(inner, item, [])
        elif isinstance(target, ast.Subscript):
            if self.may_write(target):
                value = self.keep(value)
            array, index = self.evaluate_all([target.value, target.slice])
            set_value(b, array, index, value)
        elif isinstance(target, ast.Starred):
            raise b.refusal("'*' in a target", "take a slice")
        else:
            raise b.refusal(
                "an assignment to an attribute",
                "use a variable, as in x = x.reshape(n)",
            )

    def _update(self, statement: ast.AugAssign) -> None:
        b, target, name = self.b, statement.target, OPERATORS[type(statement.op)]
        if isinstance(target, ast.Subscript):
            holder, index = self.evaluate_all([target.value, target.slice])
            holder = settle(b, holder)
            if self.may_write(statement.value):
                index = self.keep(index)
            old = get_item(b, holder, index)
        else:
            old = settle(b, self.evaluate(target))
        if operators.is_pending(old) and self.may_write(statement.value):
            old = settle(b, old)
        if isinstance(old, List | StoredList):
            raise b.refusal(
                "a list that grows", "allocate an array of the largest size"
            )
        new = operators.operate(b, name, old, self.evaluate(statement.value))
        is_view = isinstance(old, Array)
        if is_view:
            operators.store_result(b, name, old, new)
        elif operators.is_array(old):
            operators.check_output(name, new, old)
        if not isinstance(target, ast.Subscript):
            self._assign(target, old if is_view else new, [])
        elif (
            not is_view
            or type(holder) is tuple
            or (isinstance(holder, Array) and old.buffer != holder.buffer)
        ):
            set_value(b, holder, index, old if is_view else new)

    # Control.

    def _run(self, block: Sequence[ast.stmt]) -> None:
        for position, statement in enumerate(block):
            rest = block[position + 1 :]
            self.go_to(statement)
            allocations = self.b.block.allocations
            self._execute(statement, rest)
            leaving = self.is_leaving()
            if leaving is True or not rest:
                return
            if leaving is not False:
                live = self.body.live_after[block[-1]] | self.body.live_after[statement]
                self.branch(
                    leaving, _nothing, functools.partial(self._resume, rest), live
                )
                return
            if self.b.block is self.home and allocations != self.home.allocations:
                self._free_dead_arrays(statement)

    def _resume(self, rest: Sequence[ast.stmt]) -> None:
        self.variables |= dict.fromkeys(FLAGS, False) | {"$result": UNUSED}
        self._run(rest)

    def _free_dead_arrays(self, statement: ast.stmt) -> None:
        live = tuple(self.get(name) for name in sorted(self.body.live_after[statement]))
        has_closure = _holds_closure(live)
        if not operators.is_pending(live) and not has_closure and not self.is_library:
            free_since(
                self.b, mark_memory(self.b, self.home, self.start), find_arrays(live)
            )

    def _execute(self, statement: ast.stmt, rest: Sequence[ast.stmt]) -> None:
        match statement:
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
                if statement.value:
                    self._assign(target, self.evaluate(statement.value), rest)
            case ast.Assign():
                value = settle(self.b, self.evaluate(statement.value))
                for target in statement.targets:
                    self._assign(target, value, [])
            case ast.AugAssign():
                self._update(statement)
            case ast.Expr():
                settle(self.b, self.evaluate(statement.value))
            case ast.If():
                self.branch(
                    self.test(statement.test),
                    lambda: self._run(statement.body),
                    lambda: self._run(statement.orelse),
                    self.body.live_after[statement],
                )
            case ast.For() | ast.While():
                self._loop(statement)
            case ast.Return():
                result = self.evaluate(statement.value) if statement.value else None
                if isinstance(result, Iteration | Closure | Nest):
                    raise self.b.refusal(
                        "this result", "return numbers, arrays or tuples"
                    )
                self.variables |= {"$result": result, "$return": True}
            case ast.Break() | ast.Continue():
                self.variables[f"${type(statement).__name__.lower()}"] = True
            case ast.Raise():
                self._raise(statement)
            case ast.Assert():
                self._assert(statement)
            case ast.FunctionDef(decorator_list=[]):
                self.variables[statement.name] = self._lambda(statement)
            case ast.Delete() if all(
                isinstance(x, ast.Name) for x in statement.targets
            ):
                self.variables |= dict.fromkeys(source.writes(statement), UNBOUND)
            case ast.Pass():
                pass
            case _:
                kind = type(statement).__name__
                other = f"this statement ({kind})", "do it outside the function"
                raise self.b.refusal(*_ADVICE.get(kind, other))

    def _message(self, nodes: Sequence[ast.expr]) -> str:
        values = self.evaluate_all(nodes)
        if len(values) > 1 or not all(isinstance(value, str) for value in values):
            raise self.b.refusal(
                "this message", "give the exception one constant string"
            )
        return "".join(values)

    def _raise(self, statement: ast.Raise) -> None:
        node = statement.exc
        call = node if isinstance(node, ast.Call) else None
        kind = self.evaluate(call.func if call else node) if node else None
        if (
            not isinstance(kind, type)
            or not issubclass(kind, BaseException)
            or statement.cause
            or (call and call.keywords)
        ):
            raise self.b.refusal(
                "this 'raise'", 'write it like raise ValueError("message")'
            )
        raise AlwaysRaisesError(kind, self._message(call.args if call else []))

    def _assert(self, statement: ast.Assert) -> None:
        if __debug__:
            message = self._message([statement.msg] if statement.msg else [])
            escaped = AlwaysRaisesError(AssertionError, message).message
            holds = self.test(statement.test)
            if holds is False:
                raise AlwaysRaisesError(AssertionError, message)
            check(self.b, holds, AssertionError, escaped)

    def _loop(self, loop: ast.For | ast.While) -> None:
        b, live = self.b, self.body.live_at_head[loop]
        exits = source.exits(loop.body) - {"$continue"}
        carried = source.writes(loop) & live | exits
        place = b.place

        def run_body(item: Any = None) -> None:
            b.place = place
            if isinstance(loop, ast.For):
                self._assign(loop.target, item, [])
            self._run(loop.body)
            self.variables["$continue"] = False

        if isinstance(loop, ast.While):
            self.repeat(lambda: self.test(loop.test), run_body, carried)
        else:
            self._for(loop, settle(b, self.evaluate(loop.iter)), run_body, carried)
        has_broken = self.is_leaving(["$break", "$return"])
        self.variables["$break"] = False
        if loop.orelse:
            live = self.body.live_after[loop] | live
            self.branch(has_broken, _nothing, lambda: self._resume(loop.orelse), live)

    def _for(
        self, loop: ast.For, items: Any, body: iteration.Consumer, carried: source.Names
    ) -> None:
        b = self.b
        labels = [x.id for x in ast.walk(loop.target) if isinstance(x, ast.Name)] or [
            "item"
        ]
        fixed = iteration.fixed_items(items)
        if fixed is not None and (len(fixed) <= 8 or not all(map(is_number, fixed))):
            for item in fixed:

                def run(item: Any = item) -> None:
                    self.variables |= dict.fromkeys(FLAGS, False)
                    body(item)

                self.branch(self.is_leaving(), _nothing, run, carried)
        elif isinstance(items, Nest):
            directives = parse_directives(self, items.directives)

            def descend(indices: tuple[Any, ...]) -> None:
                depth = len(indices)
                if depth == len(items.ranges):
                    body(indices if depth > 1 or items.gives_tuples else indices[0])
                    return
                numbers = iteration.iterate(b, items.ranges[depth])
                label = labels[min(depth, len(labels) - 1)]
                own = None if depth else directives
                self.loop(
                    numbers, lambda i: descend((*indices, i)), carried, label, own
                )

            descend(())
        else:
            self.loop(iteration.iterate(b, items), body, carried, labels[0])


def _holds_closure(value: Any) -> bool:
    items = iteration.fixed_items(getattr(value, "value", value)) or ()
    return isinstance(value, Closure | Method) or any(map(_holds_closure, items))


def _never_ends(statement: ast.stmt) -> bool:
    """Whether only `return` or an exception can end `statement`."""
    if isinstance(statement, ast.If):
        arms = statement.body, statement.orelse
        return all(arm and _never_ends(arm[-1]) for arm in arms)
    if isinstance(statement, ast.While | ast.For):
        is_endless = getattr(getattr(statement, "test", None), "value", None) is True
        has_exit = is_endless or (
            bool(statement.orelse) and _never_ends(statement.orelse[-1])
        )
        return has_exit and "$break" not in source.exits(statement.body)
    return isinstance(statement, ast.Return | ast.Raise)


def _bind_arguments(
    b: Builder,
    node: source.Definition,
    arguments: Sequence[Any],
    keywords: Variables,
    defaults: tuple[tuple[Any, ...], Variables],
) -> Variables:
    declared = node.args
    if declared.kwarg:
        raise b.refusal("a function with '**'", "name each parameter")
    names = [x.arg for x in [*declared.posonlyargs, *declared.args]]
    known = names + [x.arg for x in declared.kwonlyargs]
    given = dict(zip(names, arguments, strict=False))
    values = (
        dict(zip(reversed(names), reversed(defaults[0]), strict=False)) | defaults[1]
    )
    values |= given | keywords
    if (
        (len(arguments) > len(names) and not declared.vararg)
        or given.keys() & keywords.keys()
        or values.keys() != set(known)
    ):
        name = getattr(node, "name", "<lambda>")
        message = f"these arguments do not fit {name}({', '.join(known)})"
        raise AlwaysRaisesError(TypeError, message)
    if declared.vararg:
        values[declared.vararg.arg] = tuple(arguments[len(names) :])
    return values


def _inline(
    b: Builder,
    function: FunctionType,
    node: source.Definition,
    arguments: Sequence[Any],
    keywords: Variables,
    defaults: tuple[tuple[Any, ...], Variables],
    outer: Evaluator | None = None,
) -> Any:
    if len(b.callers) > _MAX_CALL_DEPTH or b.callers.count(b.place) > 4:
        raise b.refusal("recursion", "write a loop, with an array as its stack")
    variables = _bind_arguments(b, node, arguments, keywords, defaults)
    frame = Frame(b, function, source.body_of(node), variables, outer)
    b.callers.append(b.place)
    result = frame.run_body()
    b.place = b.callers.pop()
    return result


def find_definition(b: Builder, function: FunctionType) -> source.Definition:
    node = source.definition_of(function)
    if node is None:
        raise b.refusal(
            f"'{function.__name__}', whose source is missing or has changed",
            "define it with 'def' in a file or a notebook, or load its module again",
        )
    return node


def inline(
    b: Builder, function: FunctionType, arguments: Sequence[Any], keywords: Variables
) -> Any:
    """The result of a call of `function`, whose code is added to the block."""
    node = find_definition(b, function)
    if not captures.is_stable(function.__globals__):
        captures.watch(b, function, "__code__", function.__code__)
        if function.__defaults__:
            captures.watch(b, function, "__defaults__", function.__defaults__)
        for name, value in (function.__kwdefaults__ or {}).items():
            captures.watch(b, function.__kwdefaults__, name, value)
    positional = captures.admit(b, "default", function.__defaults__ or ())
    named = {
        name: captures.admit(b, name, value)
        for name, value in (function.__kwdefaults__ or {}).items()
    }
    return _inline(b, function, node, arguments, keywords, (positional, named))
