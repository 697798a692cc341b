"""Finds the syntax tree of a function, and what its variables need to keep."""

from __future__ import annotations
import __future__

import ast
import copy
import dis
import functools
import warnings
from collections.abc import Iterable, Iterator, Sequence
from types import CodeType, FunctionType

from .. import _host

Definition = ast.FunctionDef | ast.Lambda
Names = frozenset[str]
_LOOPS = (ast.For, ast.While)
_SCOPES = (ast.FunctionDef, ast.Lambda, ast.GeneratorExp, ast.ListComp)


@functools.lru_cache(16)
def _parse(text: str) -> list[Definition]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return []
    found: list[Definition] = []
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, Definition):
            found.append(node)
        pending += ast.iter_child_nodes(node)
    return found


def _fingerprint(code: CodeType) -> list[object]:
    """What an edit would change, but the surroundings of a definition do not."""
    skipped = ("PUSH_NULL", "EXTENDED_ARG", "NOP", "COPY_FREE_VARS")
    steps = [x for x in dis.get_instructions(code) if x.opname not in skipped]
    return [
        _fingerprint(step.argval)
        if isinstance(step.argval, CodeType)
        else step.opname
        if step.opcode in dis.hasjrel
        else repr(step.argval)
        if step.opname.startswith("LOAD")
        else (step.opname, step.argval)
        for step in steps
    ]


def _matches(node: Definition, code: CodeType) -> bool:
    # pytest rewrites `assert`, after which the two cannot be compared.
    if "@pytest_ar" in code.co_names:
        return True
    statement = node if isinstance(node, ast.FunctionDef) else ast.Expr(node)
    outer = ast.parse(f"def outer({', '.join(code.co_freevars)}): pass")
    outer.body[0].body = [ast.copy_location(statement, node)]  # type: ignore[attr-defined]
    with warnings.catch_warnings(action="ignore"):
        flags = code.co_flags & __future__.annotations.compiler_flag
        scope = compile(outer, "", "exec", flags, dont_inherit=True).co_consts[0]
    return any(
        isinstance(other, CodeType)
        and other.co_varnames == code.co_varnames
        and _fingerprint(other) == _fingerprint(code)
        for other in scope.co_consts
    )


def definition_of(function: FunctionType) -> Definition | None:
    """None unless the source holds the very code that is loaded."""
    code = function.__code__
    lines = _host.remembered_sources.get(code) or _host.read_source(function)
    return _find_definition(code, "".join(lines))


@functools.lru_cache(256)
def _find_definition(code: CodeType, text: str) -> Definition | None:
    for node in _parse(text):
        first = min(x.lineno for x in [node, *getattr(node, "decorator_list", [])])
        if (
            first == code.co_firstlineno
            and getattr(node, "name", "<lambda>") == code.co_name
            and _matches(node, code)
        ):
            return node
    return None


def _walk(nodes: Iterable[ast.AST], stops: tuple[type, ...]) -> Iterator[ast.AST]:
    for node in nodes:
        yield node
        if not isinstance(node, stops):
            yield from _walk(ast.iter_child_nodes(node), stops)


def reads(*nodes: ast.AST) -> list[str]:
    """Each name as often as it is read."""
    names = []
    for node in _walk(nodes, ()):
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            names.append(node.target.id)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            names.append(node.id)
    return names


def writes(*nodes: ast.AST) -> Names:
    return frozenset(
        node.name if isinstance(node, ast.FunctionDef) else node.id
        for node in _walk(nodes, _SCOPES)
        if isinstance(node, ast.FunctionDef)
        or (isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load))
    )


def exits(statements: Iterable[ast.stmt]) -> Names:
    """The variables through which `statements` may leave their loop early."""
    found: set[str] = set()
    for node in _walk(statements, (*_SCOPES, *_LOOPS)):
        if isinstance(node, ast.Return):
            found |= {"$return", "$result"}
        elif isinstance(node, ast.Break | ast.Continue):
            found.add("$break" if isinstance(node, ast.Break) else "$continue")
        elif isinstance(node, _LOOPS):
            found |= exits(node.body) - {"$break", "$continue"} | exits(node.orelse)
    return frozenset(found)


def _always_leaves(block: Sequence[ast.stmt]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _always_leaves(last.body) and _always_leaves(last.orelse)
    return isinstance(last, ast.Return | ast.Break | ast.Continue)


def _nest_tails(block: list[ast.stmt]) -> list[ast.stmt]:
    """Moves what follows `if ...: return` into its `else`, which needs no flag."""
    result: list[ast.stmt] = []
    for position, statement in enumerate(block):
        result.append(statement := copy.copy(statement))
        if not isinstance(statement, (ast.If, *_LOOPS)):
            continue
        body, orelse, tail = statement.body, statement.orelse, block[position + 1 :]
        is_last = isinstance(statement, ast.If)
        if is_last and _always_leaves(body):
            orelse = orelse + tail
        elif is_last and _always_leaves(orelse):
            body = body + tail
        else:
            is_last = False
        statement.body, statement.orelse = _nest_tails(body), _nest_tails(orelse)
        if is_last:
            break
    return result


class Body:
    """The statements of a function, and the variables that are live among them."""

    def __init__(self, node: Definition) -> None:
        self.node = node
        if isinstance(node, ast.Lambda):
            last = ast.copy_location(ast.Return(node.body), node.body)
            self.statements: list[ast.stmt] = [last]
        else:
            self.statements = _nest_tails(node.body)
        self.locals = writes(*self.statements)
        # A closure may read these at any time.
        self.captured = frozenset(
            name
            for inner in _walk(self.statements, ())
            if isinstance(inner, Definition)
            for name in set(reads(inner)) - {x.arg for x in inner.args.args}
        )
        self.live_after: dict[ast.stmt, Names] = {}
        self.live_at_head: dict[ast.stmt, Names] = {}
        self._analyse(self.statements, frozenset(), frozenset())

    def _analyse(self, block: Sequence[ast.stmt], live: Names, head: Names) -> Names:
        for statement in reversed(block):
            self.live_after[statement] = live | self.captured
            if isinstance(statement, ast.Break | ast.Continue):
                live = head
            elif isinstance(statement, ast.Return | ast.Raise):
                live = frozenset(reads(statement))
            elif isinstance(statement, ast.If):
                if exits([statement]) & {"$break", "$continue"}:
                    self.live_after[statement] |= head
                arms = (statement.body, statement.orelse)
                live = frozenset(reads(statement.test)).union(
                    *(self._analyse(arm, live, head) for arm in arms)
                )
            elif isinstance(statement, _LOOPS):
                live = self._analyse_loop(statement, live, head)
            else:
                live = live - writes(statement) | frozenset(reads(statement))
        return live

    def _analyse_loop(
        self, loop: ast.For | ast.While, live: Names, outer: Names
    ) -> Names:
        head = live | self._analyse(loop.orelse, live, outer)
        if isinstance(loop, ast.While):
            head |= frozenset(reads(loop.test))
        targets = [loop.target] if isinstance(loop, ast.For) else []
        head |= frozenset(reads(*targets))
        grown = head | self._analyse(loop.body, head, head) - writes(*targets)
        if grown != head:
            self._analyse(loop.body, grown, grown)
        self.live_at_head[loop] = grown | self.captured
        return grown | frozenset(reads(loop.iter) if isinstance(loop, ast.For) else [])


@functools.lru_cache(256)
def body_of(node: Definition) -> Body:
    return Body(node)
