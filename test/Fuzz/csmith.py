#!/usr/bin/env python3
"""Compares nu-cc with clang on the programs of Csmith."""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import fuzz

FLAGS = ("-I/usr/include/csmith", *fuzz.COMMON_FLAGS)
# Csmith's own loops are too short for Nu to try, and most hold a volatile access.
LONG_LOOPS = (
    "--no-volatiles --no-packed-struct --max-funcs 3 --max-array-dim 2"
    " --max-array-len-per-dim 150 --max-block-depth 4 --max-expr-complexity 4"
)
STYLES = (
    "",
    LONG_LOOPS,
    f"{LONG_LOOPS} --no-pointers --no-jumps",
    f"{LONG_LOOPS} --no-pointers --no-structs --no-unions --no-divs",
    f"{LONG_LOOPS} --no-pointers --no-jumps --no-unions --no-bitfields --max-funcs 1",
)


def generate(seed, folder):
    command = ["csmith", "--seed", str(seed), *STYLES[seed % len(STYLES)].split()]
    return subprocess.check_output(command, cwd=folder, text=True)


def flags_for(seed, options):
    target = [f"--nu-target={options.target}"] if options.target else []
    lanes = ["-mllvm", "-nu-force-lanes"] * (seed % 3 == 0)
    return [f"-O{2 + seed % 2}", *fuzz.architectures()[0], *target, *lanes, *FLAGS]


def run_for(seconds, *command, **settings):
    return subprocess.run(
        ["prlimit", f"--cpu={seconds}", *command],
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )


def compare(file, flags, options):
    """Returns what became of a program, and the problem if there is one."""
    program = file.with_suffix(".exe")
    subprocess.run([fuzz.CLANG, "-O0", *FLAGS, file, "-o", program], check=True)
    # Some never end.
    try:
        expected = subprocess.check_output([program], text=True, timeout=0.5)
    except subprocess.TimeoutExpired:
        return "too slow to compare", ""
    command = [options.cc, *flags, "--nu-report", file, "-o", program]
    built = run_for(options.compile_seconds, *command)
    if built.returncode == -signal.SIGKILL:
        return "failed", "compile time-out"
    if messages := [m for m in built.stderr.splitlines() if ": remark: " not in m]:
        return "failed", "\n".join(messages[:20])
    ran = run_for(
        20, program, OMP_NUM_THREADS="3", OMP_WAIT_POLICY="passive", NU_EAGER="1"
    )
    if ran.returncode or ran.stdout != expected:
        return "failed", f"status {ran.returncode}, {ran.stdout!r} for {expected!r}"
    # Csmith's header has a loop of its own.
    is_optimised = re.search(r"program\.c:[\d:]+ remark: optimised", built.stderr)
    return "optimised" if is_optimised else "left alone", ""


def try_seed(options, seed):
    flags = flags_for(seed, options)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "program.c")
        file.write_text(f"// nu-cc {' '.join(flags)}\n{generate(seed, folder)}")
        fate, problem = compare(file, flags, options)
        if problem:
            options.failures.mkdir(parents=True, exist_ok=True)
            kept = options.failures / f"csmith{seed}.c"
            kept.write_text(file.read_text())
            print(f"seed {seed}, see {kept}: {problem}", flush=True)
    return fate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    fuzz.add_common_options(parser)
    parser.set_defaults(count=2000)
    options = parser.parse_args()
    if options.print:
        with tempfile.TemporaryDirectory() as folder:
            print(generate(options.seed, folder))
        return 0
    seeds = range(options.seed, options.seed + options.count)
    with ProcessPoolExecutor(options.jobs) as pool:
        fates = Counter(pool.map(partial(try_seed, options), seeds))
    kinds = ("optimised", "left alone", "too slow to compare", "failed")
    print(f"{len(seeds)} programs: " + ", ".join(f"{fates[k]} {k}" for k in kinds))
    return 1 if fates["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
