# RUN: env NU_EAGER=1 %pytest %s

import nu
import numpy as np
import pytest
from compare import agree, numbers


def make_shift(directives):
    def shift(a, n, k):
        for i in nu.do(n, directives=directives):
            a[i + k] = a[i] * 2

    return shift


def test_a_condition_makes_a_loop_parallel():
    with pytest.raises(nu.CompileError, match="writes a"):
        nu.jit(make_shift("parallel"))(numbers(200), 100, 100)
    shift = nu.jit(make_shift("assume(k >= (n) and n > 0) parallel"))
    agree(shift, numbers(200), 100, 100)
    # A false one has the nest run as written, and so do subscripts out of bounds.
    agree(shift, numbers(200), 100, 1)
    agree(shift, numbers(150), 100, 100)


def make_scatter(directives):
    def scatter(a, index, b):
        for _ in range(2):
            b += 1
            for i in nu.do(len(b), directives=directives):
                a[index[i]] += b[i]
            for i in range(len(b)):
                a[i] -= 1

    return scatter


def test_facts_about_arrays():
    arguments = numbers(500), np.random.default_rng(0).permutation(500), numbers(500)
    facts = "assume(inbounds(a), distinct(index), noalias(a, b, index), pure(abs))"
    agree(make_scatter(f"{facts} parallel"), *arguments)
    with pytest.raises(nu.CompileError, match="writes an element of a"):
        nu.jit(make_scatter("assume(inbounds(a)) parallel"))(*arguments)
    report = nu.jit(make_scatter(facts)).report(*arguments)
    assert "check cannot leave" not in report


def test_inbounds_ends_with_its_loop_and_keeps_other_checks():
    def gather(a, index, b):
        for i in nu.do(4, directives="assume(inbounds(a))"):
            b[i] = a[index[i]] + a[i]
        b[0] = a[index[4]]

    agree(gather, numbers(9), np.array([0, 1, 2, 3, 99]), numbers(4))
    agree(gather, numbers(3), np.array([0, 1, 2, 0, 0]), numbers(4))


def test_nonnegative():
    def paths(a):
        n = len(a)
        for k in nu.do(n, directives="assume(nonnegative(a))"):
            for i, j in nu.do(n, n, directives="parallel"):
                if a[i, j] > a[i, k] + a[k, j]:
                    a[i, j] = a[i, k] + a[k, j]

    agree(paths, abs(numbers(40, 40)))


@pytest.mark.parametrize(
    ("directives", "message"),
    [
        ("assume()", "write Python"),
        ("assume(k >)", "write Python"),
        ("assume(k > (n)", "write them like"),
        ("assume(missing > 0)", "missing"),
        ("assume(distinct(k))", "name an array"),
        ("assume(noalias(a))", "name more arrays"),
    ],
)
def test_bad_assumptions(directives, message):
    with pytest.raises(nu.UnsupportedError, match=message):
        nu.jit(make_shift(directives))(numbers(9), 2, 2)
