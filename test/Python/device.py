# REQUIRES: opencl
# RUN: env NU_EAGER=1 NU_STATS=1 %with-nu %s 2>&1 | FileCheck %s
# CHECK: to_device={{[1-9]}}
# RUN: not env OCL_ICD_VENDORS=%t.none %with-nu %s 2>&1 \
# RUN:   | FileCheck %s --check-prefix=NONE
# NONE: nu.NuError: no device: opencl:

import math

import nu
import numba
from compare import agree, numbers, outcome


@nu.jit(target="opencl")
def relax(a, b):
    for _ in range(3):
        b[1:-1, 1:-1] = a[:-2, 1:-1] + a[2:, 1:-1] - a[1:-1, 2:]
        a += b
    return a * 2, b[5, 5]


assert numba.njit(lambda x: x + 1)(1) == 2
agree(relax, numbers(200, 300), numbers(200, 300, seed=1))


@nu.jit(target="opencl")
def roots(a):
    for i in range(len(a)):
        a[i] = math.sqrt(a[i])


agree(roots, abs(numbers(70_000)))
assert isinstance(outcome(roots, [numbers(70_000)]), ValueError)
