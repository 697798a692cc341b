# RUN: env NU_EAGER=1 OMP_NUM_THREADS=2 %pytest %s

import linecache
import multiprocessing
import subprocess
import sys
import textwrap
import threading

import nu
import numba
import numpy as np
import pytest
import scipy.linalg


@nu.jit
def square(a):
    return a @ a


def test_scipy_and_numba():
    @numba.njit
    def halve(x):
        return x / 2

    a = np.eye(60) * 4
    assert halve(3) == 1.5
    assert scipy.linalg.norm(square(a), 1) == 16
    assert nu.jit(lambda x: halve(x) + 1)(3) == 2.5
    assert halve(5.0) == 2.5


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(method):
    matrices = [np.eye(60) * 2, np.eye(60, dtype=np.int32) * 3]
    square(matrices[0])
    with multiprocessing.get_context(method).Pool(1) as pool:
        results = pool.map_async(square, matrices).get(300)
    assert [result.trace() for result in results] == [240, 540]


def test_compiling_leaves_the_signal_handlers(tmp_path):
    script = tmp_path / "signals.py"
    script.write_text(
        textwrap.dedent("""
            import signal, sys, nu, numpy as np

            @nu.jit(cache=False, write_schedule=sys.argv[1])
            def increment(a):
                for i in range(a.size):
                    a[i] += 1

            signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
            increment(np.zeros(5))
            signal.raise_signal(signal.SIGUSR1)
        """)
    )
    command = [sys.executable, script, tmp_path / "written.nus"]
    assert subprocess.check_output(command, text=True) == "handled\n"


def test_calls_release_the_gil():
    @nu.jit
    def wait(flags):
        flags[0] = 1
        # The allocation keeps the load in the loop.
        while np.empty(flags[0] + flags[1]).size == 1:
            pass

    flags = np.zeros(2, np.int64)
    thread = threading.Thread(target=wait, args=[flags], daemon=True)
    thread.start()
    while not flags[0] and thread.is_alive():
        thread.join(0.01)
    assert thread.is_alive()
    flags[1] = 1
    thread.join(60)
    assert not thread.is_alive()


def test_a_cell_of_a_notebook():
    text, name = "@nu.jit\ndef f(a):\n    return a + 1\n", "<cell-1>"
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    namespace = {"nu": nu}
    exec(compile(text, name, "exec"), namespace)
    assert namespace["f"](1) == 2
    assert "<cell-1>:3" in namespace["f"].report(np.ones(9))


def test_a_command_line():
    command = "import nu; print(nu.jit(lambda x: x + 1)(1))"
    assert subprocess.check_output([sys.executable, "-c", command]) == b"2\n"
