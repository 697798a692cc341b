# REQUIRES: opencl
# RUN: env NU_EAGER=1 %with-nu %s

import ctypes

import nu
import numpy as np
from nu._capi import load_runtime

counter = load_runtime().nu_counter
counter.restype = ctypes.c_double


def moved():
    """The bytes to the device, and to the host."""
    return counter(1), counter(2)


@nu.jit(target="opencl")
def step(a):
    a += 1


@nu.jit(target="opencl")
def peek(a):
    return a[5]


@nu.jit(target="opencl")
def scan(a):
    for i in range(1, len(a)):
        a[i] = a[i - 1] * 0.5 + a[i]


expected = np.zeros(100_000)
array = nu.Array(expected)
for _ in range(10):
    step(array)
assert moved() == (expected.nbytes, 0)
expected += 10

# Code that stays on the host sees what the device has written, and the reverse.
assert peek(array) == 10
for function in (step, scan, step, nu.jit(scan.py_func), step):
    function(array)
    function.py_func(expected)

view = np.asarray(array)
for _ in range(2):
    assert (view == expected).all()
    view[0] = expected[0] = -3
    step(array)
    expected += 1
assert (view == expected).all()
