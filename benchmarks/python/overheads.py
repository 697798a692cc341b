#!/usr/bin/env python3
"""Times a call, a first compilation and a cached start, beside Numba's."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = """
import time, timeit
import numpy as np

a, b, c = np.ones((3, 8, 8))
start = time.perf_counter()
import {module}

@{decorator}
def product(a, b, c, n):
    for i in range(n):
        for j in range(b.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]

product(a, b, c, 8)
first = time.perf_counter() - start
calls = timeit.repeat(lambda: product(a, b, c, 0), number=20_000, repeat=5)
print(first, min(calls) / 20_000)
"""
DECORATORS = {"nu": "nu.jit", "numba": "numba.njit(cache=True, nogil=True)"}


def main() -> None:
    print("        first call   cached start   call")
    for module, decorator in DECORATORS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "program.py")
            path.write_text(PROGRAM.format(module=module, decorator=decorator))
            environment = os.environ | {"NU_CACHE_DIR": folder}
            (first, _), (cached, call) = (
                map(float, output.split())
                for output in [
                    subprocess.check_output([sys.executable, path], env=environment)
                    for _ in range(2)
                ]
            )
        print(f"{module:6} {first:9.3f} s {cached:12.3f} s {call * 1e9:6.0f} ns")


if __name__ == "__main__":
    main()
