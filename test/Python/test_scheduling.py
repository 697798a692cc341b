# RUN: env NU_EAGER=1 %pytest %s

import nu
import numpy as np
import pytest
from compare import agree, numbers

ROWS = 8


def product(a, b, c):
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]


def test_plain_loops_get_a_register_tile():
    arrays = numbers(40, 30), numbers(30, 50), numbers(40, 50)
    compiled = nu.jit(product)
    assert "interleaved" in compiled.report(*arrays)
    agree(compiled, *arrays)
    assert len(compiled._variants) == 1


@pytest.mark.parametrize("dtype", [np.float32, np.int16, bool])
def test_searches_are_shared(dtype):
    @nu.jit
    def search(a):
        return a.argmax(), a.argmin(), np.any(a > 1), a.all(), a.any(0), a.all(1)

    a = numbers(90, 70, dtype=dtype)
    assert "left as written" not in search.report(a)
    for case in a, a * a, np.zeros_like(a), np.ones_like(a), a[:0]:
        agree(search, case)
    if dtype is np.float32:
        a[80, 5] = a[7, 7] = np.nan
        agree(search, a)


def test_rows_without_gaps_get_contiguous_code():
    text = nu.jit(lambda a: a + 1).ir(numbers(9, 9)[1:, 2:])
    (view,) = (line for line in text.splitlines() if 'nu.view "a"' in line)
    assert ", 8]" in view


def test_the_general_version_is_scheduled_too(capsys):
    @nu.jit(report=True)
    def rotate(a, b):
        for i in range(a.shape[0]):
            for j in range(a.shape[1]):
                b[i, j] = a[i - 1, j - 1]

    rotate(numbers(50, 50), numbers(50, 50))
    assert len(rotate._variants) == 2
    assert capsys.readouterr().err.count("vectorised") == 2
    agree(rotate, numbers(50, 60), np.zeros((50, 60)))


@pytest.mark.parametrize(
    "directives",
    [
        "parallel tile(ROWS, 16)",
        "vectorize(1, 4) dmine(2)",
        "unroll(3) split(half) stage(a)",
        "varies(half in 3, 20) nuwork(4, 8)",
    ],
)
def test_directives(directives):
    def transpose(a, b, half):
        for i, j in nu.do(len(a), range(1, a.shape[1]), directives=directives):
            b[j, i] = a[i, j] + a[i, j - 1] * half

    agree(transpose, numbers(37, 41), np.zeros((41, 37)), 20)
    # Out of bounds, the checked loops run as they are written.
    agree(transpose, numbers(37, 41), np.zeros((30, 37)), 20)


def test_reduce_names_a_variable():
    def total(a):
        s = 0.0
        for i in nu.do(len(a), directives="vectorize reduce(s)"):
            s += a[i]
        return s

    agree(total, numbers(1000), rtol=1e-12)


def test_a_directive_is_never_dropped():
    @nu.jit
    def gather(a, index):
        for i in nu.do(len(a), directives="parallel"):
            a[i] = a[index[i]]

    with pytest.raises(nu.CompileError, match=r"nu\.do"):
        gather(np.ones(4), np.arange(4))
    with pytest.raises(nu.CompileError, match="did you mean 'tile'"):
        nu.jit(misspelt)(np.ones(4))


def misspelt(a):
    for i in nu.do(len(a), directives="tyle(2)"):
        a[i] = 0


def test_schedule_files(tmp_path):
    path = tmp_path / "product.nus"
    arrays = numbers(40, 30), numbers(30, 50), numbers(40, 50)
    nu.jit(write_schedule=path)(product)(*arrays)
    lines = path.read_text().splitlines()
    head = next(at for at, line in enumerate(lines) if line.startswith("nest"))
    for step in ("i: parallel", "k: unroll(2)"):
        path.write_text("\n".join([*lines[: head + 1], f"  {step}\n"]))
        replayed = nu.jit(schedule=path)(product)
        assert f"schedule: {step}" in replayed.report(*arrays)
        agree(replayed, *arrays)


def test_nests_within_loaded_bounds_and_variable_steps():
    @nu.jit
    def pack(weights, best, step):
        for i in range(0, len(weights), step):
            for room in range(len(best) - 1, weights[i] - 1, -1):
                best[room] = max(best[room], best[room - weights[i]] + i)

    arguments = abs(numbers(20, dtype=np.int64)), np.zeros(900, np.int64), 2
    assert "vectorised 'room'" in pack.report(*arguments)
    agree(pack, *arguments)
    agree(pack, -arguments[0], *arguments[1:])


def test_a_reused_load_sees_later_writes():
    def count(a):
        first = a[0]
        for i in range(1, len(a)):
            a[i - 1] = a[0] + first
        return a[0]

    agree(count, np.arange(1, 9))


def test_the_report_names_a_check_that_stays():
    @nu.jit
    def gather(a, index):
        for i in range(len(a)):
            a[i] = a[index[i]]

    assert "this check cannot leave" in gather.report(np.ones(4), np.arange(4))


def test_analyses():
    compiled, arrays = nu.jit(product), (numbers(9, 9), numbers(9, 9), numbers(9, 9))
    assert "distance (0, 0, " in compiled.analyze("dependences", *arrays)
    assert compiled.analyze("cfg", *arrays, format="dot").startswith("digraph")
    assert "<svg" in compiled.analyze("lattice", *arrays, format="svg")._repr_svg_()
    with pytest.raises(nu.CompileError, match="no analysis 'latice'"):
        compiled.analyze("latice", *arrays)
