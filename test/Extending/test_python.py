# REQUIRES: numpy
# RUN: env NU_EAGER=1 %pytest %s

import random

import nu
import numpy as np
import pytest
from compare import agree, numbers


@pytest.fixture(autouse=True)
def forget_definitions():
    yield
    nu._extend.definitions.clear()


def make(directives):
    def relax(a, b):
        rows, columns = range(1, len(a)), range(1, a.shape[1] - 1)
        for i, j in nu.do(rows, columns, directives=directives):
            a[i, j] += a[i - 1, j + 1] * b[j, i] / 2

    return relax


def run(directives, **options):
    agree(nu.jit(**options)(make(directives)), numbers(21, 21), numbers(21, 21))


def refusal(directives, **options):
    with pytest.raises(nu.CompileError) as caught:
        nu.jit(**options)(make(directives))(numbers(21, 21), numbers(21, 21))
    return str(caught.value)


def test_the_analyses_follow_the_steps():
    seen = []

    @nu.directive
    def look(nest, name: str, size: int = 4, *more):
        seen.append((name, size, more, *nest))
        nest.apply(f"skew(1); tile({size}, {size})")
        seen.append((*nest,))

    run("look(b)")
    name, size, more, i, j = seen[0]
    assert (name, size, more) == ("b", 4, ())
    assert (i.label, i.is_independent, i.trips, i.loops) == ("i", False, None, [j])
    assert (i.min_distance, i.max_distance, j.min_distance) == (1, 1, -1)
    assert (j.is_independent, j.writes, sorted(j.reads)) == (True, ["a"], ["a", "b"])
    assert (i.contiguous, j.contiguous) == (["b"], ["a"])
    assert [x.label for x in seen[1]] == ["i.tile", "j.tile", "i", "j"]
    assert (seen[1][3].trips, seen[1][3].min_distance) == (4, 0)

    run("look(a, 3, -1, 7)")
    assert seen[-2][:3] == ("a", 3, (-1, 7))


def test_an_illegal_step_has_a_witness():
    @nu.directive
    def swap(nest):
        nest.apply("unroll(1, 2)")
        nest.apply("j, i: interchange")

    text = refusal("swap")
    assert "iteration (i=1, j=2) writes a[1][2], which iteration (i=2, j=1)" in text
    line = swap.__code__.co_firstlineno + 3
    assert f"{__file__}:{line}:1: note: that is against 'j, i: interchange'" in text
    assert "'skew(1)' first would make it legal" in text
    run("swap skew(1)")


def test_a_refusal_can_be_caught_and_undoes_its_steps():
    @nu.directive
    def inner(nest):
        nest.apply("stripmine(2)")
        nest.apply("parallel")

    @nu.directive
    def outer(nest):
        with pytest.raises(nu.RefusedError, match="writes a"):
            nest.apply("inner")
        assert [x.label for x in nest] == ["i", "j"]
        nest.apply("parallel(2)")

    run("outer")


def test_faults_are_not_passed_over():
    kept = []

    @nu.directive
    def broken(nest):
        kept.append(nest)
        return 1 // 0

    @nu.directive
    def endless(nest):
        while True:
            try:
                nest.apply("parallel(9)")
            except nu.RefusedError:
                continue

    nu.define("directive hidden: try(broken)")
    assert "ZeroDivisionError" in refusal("hidden")
    with pytest.raises(nu.NuError, match="after its directive"):
        kept[0].apply("parallel")
    assert "never stops" in refusal("endless")
    with pytest.raises(TypeError, match="cannot have the parameter"):
        nu.directive(lambda nest, *, size: None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("directive tile: parallel", "'tile' is built in"),
        ("directive Mine: parallel", "small letters"),
        ("directive mine(n, n): parallel", "two parameters 'n'"),
        ("directive mine(n = 1, array a): parallel", "arrays come first"),
        ("directive mine(n): tile(n)", "write 'mine(n)'"),
        ("directive mine:", "has no body"),
        ("directive mine: tile(2", "expected ')'"),
        ("directive mine: try(tyle(2))", "did you mean 'tile'"),
        ("directive mine: try(tile(0))", "takes numbers from 1"),
        ("directive mine: try(i: tile(1, 2))", "takes 1 numbers"),
        ("directive mine: tile(1 / 0)", "divides by zero"),
        ("directive mine: tile(n + 1)", "expected an integer, not 'n'"),
        ("directive mine: tile(1000000 * 1000000 * 1000000 * 99)", "too large"),
        ("directive mine: interchange(3, 3)", "each number from 1 to 2 once"),
        ("directive mine: collapse", "needs its loops"),
        ("directive mine: k: reverse", "no loop 'k'"),
        ("directive mine on i: i.tile: reverse", "no loop 'i.tile'"),
        ("directive mine on i, j, k: k: reverse", "has 0 at that depth"),
        ("directive mine: distribute(1)", "can only stand there"),
        ("directive mine: assume(1)", "can only stand there"),
        ("directive mine: peel(1); unswitch", "among the first lines"),
        ("directive mine: peel(1); auto", "before any step"),
        ("directive mine: mine", "never stops"),
        ("directive mine: repeat(try(parallel(3)))", "never stops"),
        ("directive mine: " + "try(" * 9999, "nested 64 deep"),
        ("directive mine: tile(" + "1+" * 9999 + "1)", "1000 parts"),
        ("rule mine: $x + y -> $x", "cannot name the variable 'y'"),
        ("rule mine: $x + 1 -> $y", "no hole '$y'"),
        ("rule mine: $x / 2 -> halve($x)", "cannot make a call of 'halve'"),
        ("rule mine: $x / 3 -> $x", "fits no expression"),
        ("rule mine: $x / 2 -> $x < 2", "fits no expression"),
        ("rule mine: $x / $n -> $x where $n > 2", "fits no expression"),
        ("rule r: $x -> $x + 0\nstrategy mine: top_down(r)", "never stops"),
        ("rule r: $x -> $x * $x\nstrategy mine: repeat(r)", "never stops"),
        ("rule r: $x -> -(-(-(-$x)))\nstrategy mine: repeat(r)", "2000 deep"),
        ("strategy mine: mine", "never stops"),
        ("strategy mine: try(parallel)", "no rule or strategy 'parallel'"),
        ("template t for [(a): parallel", "invalid glob"),
        ("template t for *(a, b) at 2: parallel\nrule mine: 1 -> 1", "no loop at"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_definitions(text, message):
    nu.define(text)
    assert message in refusal("mine")


def test_a_rule_changes_the_code():
    nu.define("rule wrong: $a / 2 -> $a * (1 + 2)")
    a, b = numbers(9, 9), numbers(9, 9)
    expected = a.copy()
    make("")(expected, 6 * b)
    nu.jit(make("wrong"))(a, b)
    assert np.allclose(a, expected)


def test_the_cache_follows_definitions(tmp_path):
    path = tmp_path / "my steps.nus"
    arrays = numbers(21, 21), numbers(21, 21)
    path.write_bytes(
        b"\xef\xbb\xbfnu-schedule 1\r\ndirective mine:\r\n\tparallel(2) # inner\r\n"
    )
    run("mine", load=path)
    path.write_text("nu-schedule 1\ndirective mine: parallel")
    assert "my steps.nus:2:17: note" in refusal("mine", load=path)

    nu.define("directive mine: parallel(2)")
    run("mine")
    nu.define("directive mine: parallel")
    refusal("mine")

    steps = ["parallel(2)"]

    @nu.directive
    def mine(nest):
        nest.apply(steps[0])

    nu.jit(make("mine"))(*arrays)
    steps[0] = "parallel"
    refusal("mine")


def test_templates_go_by_name_and_arguments():
    nu.define("""
        template wide for rel*(_, factors): stage(factors)
        template wrong_name for other(...): parallel
        template wrong_count for relax(a): parallel
        template wrong_target for relax(...) if device: parallel
    """)
    compiled = nu.jit(make(""))
    assert "as directed: wide(b)" in compiled.report(numbers(9, 9), numbers(9, 9))
    run("")


LEAVES = ["skew(1)", "interchange", "reverse", "peel(1)", "parallel", "stripmine(3)"]


def random_strategy(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice([*LEAVES, "vectorize(2)", "dmine(2)", "distribute"])
    form = rng.choice(["({}; {})", "({} | {})", "try({})", "all({})", "one({})"])
    return form.format(*(random_strategy(rng, depth - 1) for _ in range(2)))


@pytest.mark.parametrize("seed", range(8))
def test_random_strategies_keep_the_bits(seed):
    rng = random.Random(seed)
    lines = "; ".join(f"try({random_strategy(rng, 3)})" for _ in range(3))
    nu.define(f"directive mine: {lines}")
    run("mine")
