# REQUIRES: numpy
# RUN: env NU_EAGER=1 NU_STATS=1 OMP_NUM_THREADS=2 %with-nu %s cpu 2>&1 \
# RUN:   | grep 'launches=1 .*fallbacks=0' | count 2
# RUN: %if opencl %{ env NU_EAGER=1 NU_STATS=1 %with-nu %s opencl 2>&1 \
# RUN:   | grep 'launches=[1-9] to_device=[1-9]' %}
# RUN: %with-nu %s cuda,cpu 2>&1 | grep 'a kernel over'
# RUN: %with-nu %s hip,cpu 2>&1 | grep 'a kernel over'

import sys

import nu
import numpy as np


@nu.jit(target=sys.argv[1], report=True, cache=False)
def automatic(a, b):
    b[:] = a[:-1] + 3 * a[1:]


@nu.jit(target=sys.argv[1], cache=False)
def directed(a, b):
    for i in nu.do(len(b), directives="nuwork(64)"):
        b[i] = a[i] - a[i + 1]


a = np.arange(1_000_001, dtype=np.int32) % 1001
b = np.empty(len(a) - 1, np.int32)
automatic(a, b)
assert (b == a[:-1] + 3 * a[1:]).all()
directed(a, b)
assert (b == a[:-1] - a[1:]).all()
