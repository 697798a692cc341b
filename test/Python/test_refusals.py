# RUN: %pytest %s

import inspect
import subprocess
import sys

import nu
import numpy as np
import pytest

TABLE = [1, 2]


def with_dict(a):
    return {"a": a}  # here


def with_try(a):
    try:  # here
        return a[0]
    except IndexError:
        return 0


def with_print(a):
    print(a)  # here


def with_append(a):
    found = []
    found.append(a[0])  # here


def with_recursion(a):
    return with_recursion(a[1:]) if len(a) else 0  # here


def with_library(a):
    return np.fft.fft(a)  # here


def with_keyword(a):
    return np.sum(a, where=a > 0)  # here


def with_global_list(a):
    return TABLE[0]  # here


def with_two_ranks(a):
    if a[0] > 0:  # here
        a = a[None]
    return a


def with_no_result(a):  # here  # noqa: RET503
    if a[0] > 0:
        return 1


def with_doubtful_view(a):
    columns = a.reshape(2, 2)[:, [1, 0]]
    flat = columns.reshape(4)
    columns[0] = 1  # here
    return flat


def with_write_to_diagonal(a):
    np.diag(a.reshape(2, 2))[0] = 0  # here


def with_write_to_imag(a):
    zeros = a.imag
    zeros += 1  # here


def with_bad_directive(a):
    for i in nu.do(len(a), directives="tile(8) }"):  # here
        a[i] = 0


@pytest.mark.parametrize("name", [x for x in dir() if x.startswith("with_")])
def test_shows_the_line_and_a_way_out(name):
    function = globals()[name]
    line = next(x for x in inspect.getsourcelines(function)[0] if "# here" in x)
    with pytest.raises(nu.UnsupportedError) as caught:
        nu.jit(function)(np.ones(4))
    assert line.strip() in str(caught.value)
    assert "\nInstead, " in str(caught.value)


@pytest.mark.parametrize(
    ("function", "what"),
    [
        (lambda a: np.histogram(a, a[0, 0]), "edges"),
        (lambda a: np.histogram(a, "auto"), "edges"),
        (lambda a: np.roll(a, (1, 1), axis=(0, 1)), "several"),
        (lambda a: np.roll(a, 1, axis=(0, 1)), "several"),
        (lambda a: np.linspace(a[0], a[1], 3), "between arrays"),
        (lambda a: np.linalg.inv(a), "stack"),
        (lambda a: np.linalg.cholesky(a), "stack"),
        (lambda a: np.linalg.solve(a[0], a), "stack"),
        (lambda a: np.cov(a[0, :1]), "one row"),
        (lambda a: np.cov(a[0, : int(a[0, 0, 0])]), "one row"),
        (lambda a: np.zeros(np.array([2, 3])), "in place of integers"),
        (lambda a: np.sum(range(4)), "in place of an array"),
        (lambda a: np.repeat(a, 2.0), "a float"),
        (lambda a: np.arange(300, 310, dtype=np.uint8), "arange"),
        (lambda a: np.sin.outer(a, a), "outer"),
        (lambda a: a.reshape(-2, 2), "negative extent"),
        (lambda a: a[range(2)], "subscript"),
        (lambda a: np.array([a.sum() * 1j], float), "complex"),
        (lambda a: a.base is None, "'base'"),
        (lambda a: max((1, 2), (0, 3)), "'max'"),
    ],
)
def test_other_forms_of_arguments(function, what):
    with pytest.raises(nu.UnsupportedError, match=what) as caught:
        nu.jit(auto=False)(function)(np.ones((2, 2, 2)))
    assert inspect.getsource(function).strip() in str(caught.value)


def test_bad_arguments():
    @nu.jit
    def clear(a):
        a[:] = 0

    for bad in ([1.0], {}, np.ones(2, np.float16), np.ones(2, ">f8"), np.array(["a"])):
        with pytest.raises(TypeError, match="argument 'a'"):
            clear(bad)
    with pytest.raises(TypeError, match="item assignment"):
        clear(1.0)
    with pytest.raises(TypeError, match="missing 1 required"):
        clear()
    with pytest.raises(ValueError, match="not aligned"):
        clear(np.zeros(17, np.uint8)[1:].view(np.float64))
    with pytest.raises(ValueError, match="read-only"):
        clear(np.broadcast_to(1.0, 3))
    a = np.ones(3)
    clear(a)
    assert not a.any()


def test_only_jit_needs_numpy():
    script = "import sys; sys.modules['numpy'] = None; import nu._serve; nu.jit"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stderr.endswith("ModuleNotFoundError: nu.jit needs NumPy\n")


def test_bad_options():
    with pytest.raises(nu.CompileError, match="abacus"):
        nu.jit(target="abacus")(lambda: 1)()
    for name in ("auto", "report", "cache"):
        with pytest.raises(TypeError, match=f"'{name}' is True or False, not 'off'"):
            nu.jit(**{name: "off"})
    with pytest.raises(TypeError, match="Python function"):
        nu.jit(len)
    with pytest.raises(nu.UnsupportedError, match="source is missing"):
        nu.jit(eval("lambda: 1"))()
