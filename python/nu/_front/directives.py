"""The directives and assumptions of `nu.do`."""

from __future__ import annotations

import ast
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .arrays import Array, get_views
from .checks import as_bit
from .ir import AlwaysRaisesError, Builder, Ssa, join, quote, types_of
from .numbers import is_number, kind_of, to_poly
from .polynomial import Poly

if TYPE_CHECKING:
    from .expressions import Evaluator

_FACTS = ("distinct", "inbounds", "noalias", "nonnegative", "pure")
_TAKE_NAMES = ("expand", "reduce", "stage", "distribute")


@dataclass
class Directives:
    # The operations that stand just before the loop.
    facts: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    # The memory whose subscripts are not checked where they depend on data.
    in_bounds: set[Hashable] = field(default_factory=set)


def _split(b: Builder, text: str) -> Iterator[tuple[str, str]]:
    """Each directive's name, and what it has in parentheses."""
    rest = text
    while rest := rest.lstrip(", \t\r\n"):
        head = re.match(r"([A-Za-z_]\w*)\s*", rest, re.ASCII)
        end = start = head.end() if head else 0
        depth = 0
        while end < len(rest) and (depth or (end == start and rest[end] == "(")):
            depth += (rest[end] == "(") - (rest[end] == ")")
            end += 1
        if depth or not head:
            raise b.refusal(
                f"the directives {text!r}", 'write them like "parallel tile(32, 64)"'
            )
        yield head[1], rest[start:end][1:-1]
        rest = rest[end:]


def _read_word(scope: Evaluator, word: str) -> Poly | str:
    """The value of an integer, or else the word itself."""
    if re.fullmatch(r"-?[0-9]+", word):
        return Poly(int(word))
    try:
        value = scope.lookup(word) if word.isidentifier() else None
    except AlwaysRaisesError:
        return word
    is_integer = is_number(value) and kind_of(value).is_integer
    return to_poly(scope.b, value) if is_integer else word


def _write_directive(scope: Evaluator, name: str, inside: str) -> str:
    b, head = scope.b, ""
    words = [word.strip() for word in re.split(r",|\bin\b", inside) if word.strip()]
    if words and name in ("split", "varies"):
        value = _read_word(scope, words.pop(0))
        if isinstance(value, str):
            raise b.refusal(f"'{value}' in '{name}'", "write an integer, or its name")
        head = f"{value.emit(b)} : i64{' in ' * bool(words)}"
    arguments = []
    for word in words:
        is_name = name in _TAKE_NAMES and not word.isdecimal()
        value = word if is_name else _read_word(scope, word)
        if isinstance(value, Poly) and value.constant is None:
            raise b.refusal(
                f"the arguments of '{name}'", "write numbers, or names of constants"
            )
        arguments.append(quote(word) if isinstance(value, str) else value.constant)
    return f"nu.directive {name}({head}{join(arguments)})"


def _state(scope: Evaluator, node: ast.expr, found: Directives) -> None:
    b = scope.b
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for part in node.values:
            _state(scope, part, found)
        return
    fact = getattr(getattr(node, "func", None), "id", None)
    if not isinstance(node, ast.Call) or fact not in _FACTS:
        found.facts.append(f"nu.assume {as_bit(b, scope.test(node))}")
        return
    # Every call is inlined, so Nu sees for itself what it does.
    if fact == "pure":
        return
    views: list[Ssa] = []
    for argument in node.args:
        array = scope.evaluate(argument)
        if not isinstance(array, Array):
            what = f"'{fact}' of '{ast.unparse(argument)}'"
            raise b.refusal(what, "name an array")
        views.append(get_views(b, array.buffer)[0])
        if fact == "inbounds":
            found.in_bounds |= array.buffer.roots
    if len(views) < (2 if fact == "noalias" else 1):
        raise b.refusal(f"'{ast.unparse(node)}'", "name more arrays")
    if fact != "inbounds" and any(x.is_directed for x in b.block.outwards()):
        what = f"'{fact}' inside a nest with directives"
        raise b.refusal(what, "state it on the outermost directed loop")
    if fact != "inbounds":
        found.facts.append(f"nu.assume {fact}({join(views)} : {types_of(views)})")


def _assume(scope: Evaluator, inside: str, found: Directives) -> None:
    b = scope.b
    try:
        facts = ast.parse(f"[{inside}]", mode="eval").body
    except (SyntaxError, ValueError):
        facts = ast.List([])
    if not isinstance(facts, ast.List) or not facts.elts:
        advice = 'write Python, as in "assume(k >= n, distinct(index))"'
        raise b.refusal(f"'assume({inside})'", advice)
    for node in ast.walk(facts):
        if isinstance(node, ast.expr):
            node.lineno, node.col_offset = b.place.line, b.place.column - 1
    try:
        for fact in facts.elts:
            _state(scope, fact, found)
    except AlwaysRaisesError as error:
        # The interpreter would not evaluate it at all.
        what = f"'assume({inside})': {error.message}"
        raise b.refusal(what, "name variables that the function uses") from None


def parse_directives(scope: Evaluator, text: str) -> Directives:
    """Names of integers stand for their values, where a directive takes one."""
    found = Directives()
    for name, inside in _split(scope.b, text):
        if name == "assume":
            _assume(scope, inside, found)
        else:
            found.lines.append(_write_directive(scope, name, inside))
    return found
