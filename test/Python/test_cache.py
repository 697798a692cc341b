# RUN: %pytest %s

import os
import subprocess
import sys

import nu
import numpy as np
import pytest

MAIN = """
import nu, numpy as np, helper
@nu.jit
def f(a):
    return helper.scale(a).sum() + helper.SHIFT
print(f(np.ones(4)), "libMLIR" in open("/proc/self/maps").read())
"""


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / 'a "project"'
    folder.mkdir()
    (folder / "main.py").write_bytes(
        b"\xef\xbb\xbf" + MAIN.replace("\n", "\r\n").encode()
    )
    edit(folder, "2", "0")
    return folder


def edit(folder, factor, shift):
    text = f"SHIFT = {shift}\ndef scale(a):\n\treturn a * {factor}\n"
    (folder / "helper.py").write_text(text)


def start(folder, cache="cache"):
    environment = os.environ | {"NU_CACHE_DIR": str(folder / cache)}
    command = [sys.executable, "-B", folder / "main.py"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, env=environment, text=True, **pipes)


def run(folder, cache="cache"):
    return start(folder, cache).communicate()[0].strip()


def test_a_hit_does_not_load_the_compiler_and_is_never_stale(project):
    assert run(project) == "8.0 True"
    assert run(project) == "8.0 False"
    edit(project, "3", "0")
    assert run(project) == "12.0 True"
    edit(project, "3", "1")
    assert run(project) == "13.0 True"
    edit(project, "2", "0")
    assert run(project) == "8.0 False"


def test_damage_is_reported_and_repaired(project):
    run(project)
    (entry,) = (project / "cache").iterdir()
    good = entry.read_bytes()
    for bad in (good[:999], good[:2000] + bytes([good[2000] ^ 1]) + good[2001:]):
        entry.write_bytes(bad)
        output = run(project)
        assert "is damaged" in output
        assert output.endswith("8.0 True")
    assert run(project) == "8.0 False"


def test_processes_share_it(project):
    processes = [start(project) for _ in range(4)]
    assert all(x.communicate()[0].startswith("8.0 ") for x in processes)
    assert len(list((project / "cache").iterdir())) == 1


def test_a_cache_that_cannot_be_written(project):
    output = run(project, cache="main.py/cache")
    assert "cannot write to the cache" in output
    assert output.endswith("8.0 True")


def test_the_key_covers_the_cpu_and_the_compiler(monkeypatch):
    from nu import _cache, _host

    keys = {
        _cache._make_key(_cache.Job("", {}, (), ())),
        _cache._make_key(_cache.Job("", {"arch": "x86-64"}, (), ())),
    }
    monkeypatch.setattr(_host, "describe_cpu", lambda: "another")
    keys.add(_cache._make_key(_cache.Job("", {}, (), ())))
    monkeypatch.setattr(_cache, "VERSION", "another")
    keys.add(_cache._make_key(_cache.Job("", {}, (), ())))
    assert len(keys) == 4


OFFSET = 1


def callee(x):
    return x + OFFSET


def test_a_running_program_sees_rebound_names(monkeypatch):
    factor = 10

    @nu.jit
    def caller(x):
        return callee(x) * factor

    assert caller(1) == 20
    monkeypatch.setitem(globals(), "OFFSET", 2)
    assert caller(1) == 30
    factor = 100
    assert caller(1) == 300
    monkeypatch.setitem(globals(), "callee", lambda x: -x)
    assert caller(1) == -100


def test_an_edit_after_import_is_not_compiled(project, monkeypatch):
    monkeypatch.syspath_prepend(project)
    import helper

    decorated = nu.jit(helper.scale)
    edit(project, "30", "0")
    assert decorated(1) == 2
    del sys.modules["helper"]
    import helper as again

    edit(project, "400", "0")
    with pytest.raises(nu.UnsupportedError, match="has changed"):
        nu.jit(lambda x: again.scale(x))(1)


def test_captured_arrays_are_live():
    table = np.arange(4.0)

    @nu.jit
    def shift(a):
        a[:] = table[::-1] + a
        return table[1:]

    a = np.zeros(4)
    table[0] = 7
    assert np.shares_memory(shift(a), table)
    assert a.tolist() == [3, 2, 1, 7]
    shift(table)
    assert table.tolist() == [10, 3, 3, 10]
    table = np.ones(4, np.int8)
    assert shift(a).dtype == np.int8


def test_a_captured_array_may_change_its_form():
    table = np.arange(6)

    @nu.jit
    def bump():
        table[0] += 1
        return table.sum(0)

    assert bump() == 16
    table.resize(2, 3)
    assert bump().tolist() == [5, 6, 8]
    table.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        bump()
