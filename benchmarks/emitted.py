#!/usr/bin/env python3
"""Builds each kernel's emitted source with GCC, and compares it with Nu's own code."""

import argparse
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from compare_languages import find_compilers
from run import (
    FLAGS,
    HERE,
    Bench,
    Compiler,
    execute,
    label,
    print_header,
    print_row,
)

BUILD = (*FLAGS, "-Wall", "-Werror", "-fopenmp", "-ffp-contract=off")
# For each value of `--emit`: the suffix, the compiler and its flags.
LANGUAGES = {
    "c": (".c", "gcc", ("-std=c11", "-pedantic", "-fno-math-errno")),
    "fortran": (".f90", "gfortran", ("-std=f2008", "-fno-strict-aliasing")),
}
TARGET_SHARE = 0.7


def find_driver(kernel: Path, options: argparse.Namespace, folder: Path) -> Compiler:
    """Nu's driver for the kernel's language."""
    if kernel.suffix == ".c":
        return Compiler("Nu", str(options.tools / "nu-cc"))
    nu, _ = find_compilers(kernel, options.tools, folder)
    # What flang fuses by default depends on the shape of each loop.
    return replace(nu, flags=[*nu.flags, "-ffp-contract=off"])


def build_emitted(bench: Bench, kernel: Path, nu: Compiler, language: str) -> Path:
    suffix, compiler, flags = LANGUAGES[language]
    source = bench.folder / f"{kernel.stem}.nu{suffix}"
    program = bench.folder / f"{kernel.stem}.from-{language}"
    emit = [*FLAGS, *nu.flags, f"-I{HERE}", f"--emit={language}"]
    if kernel.suffix == ".cpp":
        emit.append("-fno-exceptions")
    execute([nu.command, *emit, kernel, "-o", source])
    modules = [f"-J{bench.folder}"] if language == "fortran" else []
    libraries = ["-lm", "-lstdc++"] if kernel.suffix == ".cpp" else ["-lm"]
    inputs = [str(source), str(bench.harness), *libraries]
    execute([compiler, *flags, *BUILD, *modules, *inputs, "-o", program])
    return program


def check(bench: Bench, kernels: list[Path], options: argparse.Namespace) -> int:
    """Counts the programs whose bits are not Nu's on one and on three threads."""
    wrong = 0
    for kernel in kernels:
        nu = find_driver(kernel, options, bench.folder)
        expected = bench.run(bench.build(kernel, nu), 1).bits
        for language in options.check:
            program = build_emitted(bench, kernel, nu, language)
            if any(bench.run(program, count).bits != expected for count in (1, 3)):
                print(f"{label(kernel)} differs in {language}", flush=True)
                wrong += 1
    print(f"{len(kernels) * len(options.check) - wrong} give Nu's bits, {wrong} do not")
    return wrong


def compare(bench: Bench, kernels: list[Path], options: argparse.Namespace) -> int:
    """Prints the speed of the C, and counts the kernels whose bits differ."""
    print_header(["Nu ms", "gcc ms", "Share", "Bits"])
    shares = []
    wrong = 0
    for kernel in kernels:
        nu = find_driver(kernel, options, bench.folder)
        own, emitted = (
            bench.run(program, options.threads, options.seconds)
            for program in (
                bench.build(kernel, nu),
                build_emitted(bench, kernel, nu, "c"),
            )
        )
        shares.append(own.seconds / emitted.seconds)
        wrong += own.bits != emitted.bits
        times = [f"{1000 * result.seconds:.2f}" for result in (own, emitted)]
        bits = "same" if own.bits == emitted.bits else "differ"
        print_row(label(kernel), [*times, f"{shares[-1]:.0%}", bits])
    reached = sum(share >= TARGET_SHARE for share in shares)
    print(
        f"\nGeometric mean on {options.threads} threads: {geometric_mean(shares):.0%}"
    )
    print(f"{reached} of {len(shares)} kernels keep {TARGET_SHARE:.0%}")
    return wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="run the kernels whose field/name holds one of these")
    add("--tools", type=Path, default=HERE.parent / "build/bin", help="Nu's drivers")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--seconds", type=float, default=1.5, help="time to spend on each program")
    add("--check", nargs="+", choices=LANGUAGES, help="compare bits at small sizes")
    options = parser.parse_args()

    in_c = (k for k in HERE.glob("*/*.c") if '"harness.h"' in k.read_text())
    kernels = [
        kernel
        for kernel in sorted([*in_c, *HERE.glob("languages/*-*")])
        if any(name in label(kernel) for name in options.names or [""])
    ]
    if not kernels:
        parser.error("no kernel has such a name")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), "small" if options.check else "full")
        if options.check:
            return min(check(bench, kernels, options), 1)
        return min(compare(bench, kernels, options), 1)


if __name__ == "__main__":
    sys.exit(main())
