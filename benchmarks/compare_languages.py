#!/usr/bin/env python3
"""Times the kernels in languages/ beside their host compiler and their C twin."""

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from run import HERE, WIDE, Bench, Compiler, print_header, print_row


def find_compilers(kernel: Path, tools: Path, modules: Path) -> list[Compiler]:
    """Nu's driver for the kernel's language, and its host compiler."""
    if kernel.suffix == ".cpp":
        driver, host, flags = "nu-c++", "clang++-22", ["-std=c++20"]
    else:
        driver, host, flags = "nu-fc", "flang-22", [f"-J{modules}"]
    return [
        Compiler("Nu", str(tools / driver), flags),
        Compiler("host", host, [*flags, *WIDE]),
    ]


def has_host_bits(bench: Bench, kernel: Path, compilers: Sequence[Compiler]) -> bool:
    # What flang fuses by default depends on the shape of each loop.
    nu, host = (
        bench.build(kernel, replace(c, flags=[*c.flags, "-ffp-contract=off"]))
        for c in compilers
    )
    expected = bench.run(host, 1).bits
    return all(bench.run(nu, n, eager=True).bits == expected for n in (1, 2, 7))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="run the kernels whose name holds one of these")
    add("--tools", type=Path, default=HERE.parent / "build/bin", help="Nu's drivers")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--seconds", type=float, default=1.5, help="time to spend on each program")
    add("--check", action="store_true", help="compare bits only, at the small sizes")
    options = parser.parse_args()
    kernels = [
        kernel
        for kernel in sorted(HERE.glob("languages/*-*"))
        if any(name in kernel.name for name in options.names or [""])
    ]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bench = Bench(folder, "small" if options.check else "full")
        compilers = {k: find_compilers(k, options.tools, folder) for k in kernels}
        if options.check:
            wrong = [
                k.name for k in kernels if not has_host_bits(bench, k, compilers[k])
            ]
            print(
                f"{len(kernels) - len(wrong)} kernels give the host's bits; not {wrong}"
            )
            return 1 if wrong else 0

        nu_cc = Compiler("Nu", str(options.tools / "nu-cc"))
        print_header(["Nu", "Host", "Nu on C", "Speed-up", "Of C"])
        for kernel in kernels:
            (twin,) = HERE.glob(f"*/{kernel.stem.split('-')[0]}.c")
            programs = [bench.build(kernel, c) for c in compilers[kernel]]
            ours, host, in_c = (
                bench.run(program, options.threads, options.seconds).seconds
                for program in [*programs, bench.build(twin, nu_cc)]
            )
            times = [f"{1000 * seconds:.1f}" for seconds in (ours, host, in_c)]
            print_row(
                kernel.name, [*times, f"{host / ours:.1f}x", f"{in_c / ours:.0%}"]
            )
    return 0


if __name__ == "__main__":
    sys.exit(main())
