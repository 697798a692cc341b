#!/usr/bin/env python3
"""Checks Nu's bits against clang's, and times it beside other compilers."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import chart

HERE = Path(__file__).resolve().parent
FLAGS = ("-O3", "-march=native")
# The peers may use the widest vectors, as Nu does.
WIDE = ("-mprefer-vector-width=512",) if os.uname().machine == "x86_64" else ()
POLLY = "-mllvm -polly -mllvm -polly-parallel -mllvm -polly-vectorizer=stripmine"
# Set for the sake of old OpenBLAS builds, these would force a slower kernel.
BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class Compiler:
    name: str
    command: str
    flags: Sequence[str] = ()
    libraries: Sequence[str] = ()


CLANG = Compiler("clang", "clang-22", WIDE)
PEERS = (
    CLANG,
    Compiler("gcc", "gcc", WIDE),
    Compiler("Polly", "clang-22", (*WIDE, *POLLY.split()), ["-fopenmp"]),
)
BLAS = Compiler("OpenBLAS", "clang-22", ["-DUSE_BLAS"], ["-lopenblas"])


@dataclass(frozen=True)
class Result:
    seconds: float
    bits: str
    log: str
    # In bytes: computed by its operations, only read, and changed.
    work: tuple[float, ...]


def execute(
    command: Sequence[str | Path], **variables: str
) -> subprocess.CompletedProcess[str]:
    """Runs a command, and ends the benchmark if it fails."""
    inherited = {k: v for k, v in os.environ.items() if k not in BLAS_OVERRIDES}
    shown = " ".join(map(str, command))
    try:
        return subprocess.run(
            command,
            env=inherited | variables,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=True,
        )
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.stderr}error: status {error.returncode} from {shown}")
    except (OSError, subprocess.TimeoutExpired) as error:
        sys.exit(f"error: {error}")


def is_idiom(kernel: Path) -> bool:
    """Such kernels have their author's OpenMP directives, for every compiler."""
    return kernel.parent.name == "idioms"


class Bench:
    """Builds and runs kernels in a scratch folder."""

    def __init__(self, folder: Path, size: str) -> None:
        self.folder = folder
        self.size = size
        self.compile_seconds: dict[str, list[float]] = {}
        self.harness = folder / "harness.o"
        execute([CLANG.command, "-O2", "-c", HERE / "harness.c", "-o", self.harness])

    def build(self, kernel: Path, compiler: Compiler) -> Path:
        program = self.folder / f"{kernel.stem}.{compiler.name}"
        inputs = [f"-I{HERE}", str(kernel), str(self.harness), *compiler.libraries]
        flags = [*FLAGS, *compiler.flags, *(["-fopenmp"] * is_idiom(kernel))]
        started = time.perf_counter()
        execute([compiler.command, *flags, *inputs, "-lm", "-o", program])
        taken = time.perf_counter() - started
        self.compile_seconds.setdefault(compiler.name, []).append(taken)
        return program

    def run(
        self, program: Path, threads: int, seconds: float = 0, eager: bool = False
    ) -> Result:
        done = execute(
            [program, self.size, str(seconds)],
            OMP_NUM_THREADS=str(threads),
            OPENBLAS_NUM_THREADS=str(threads),
            OPENBLAS_VERBOSE="2",
            **({"NU_EAGER": "1"} if eager else {}),
        )
        best, bits, *work = done.stdout.split()
        return Result(float(best), bits, done.stderr, tuple(map(float, work)))

    def measure_limits(self, threads: int) -> tuple[float, ...]:
        """How fast the machine does each part of `Result.work`."""
        program = self.folder / "limits"
        inputs = [str(HERE / "limits.c"), "-fopenmp", "-lm"]
        execute([CLANG.command, *FLAGS, *WIDE, *inputs, "-o", program])
        done = execute([program], OMP_NUM_THREADS=str(threads), OMP_PROC_BIND="true")
        return tuple(map(float, done.stdout.split()))


def describe_share(result: Result, limits: Sequence[float]) -> str:
    """The time that arithmetic or memory must take, as a share of the time taken."""
    arithmetic, *memory = (
        w / rate for w, rate in zip(result.work, limits, strict=True)
    )
    kind = "memory" if sum(memory) > arithmetic else "arithmetic"
    return f"{max(arithmetic, sum(memory)) / result.seconds:.0%} of {kind}"


def label(kernel: Path) -> str:
    return f"{kernel.parent.name}/{kernel.stem}"


def check(bench: Bench, kernels: Sequence[Path], nu: Compiler) -> bool:
    """Compares bits only, on several thread counts."""
    wrong = 0
    for kernel in kernels:
        expected = bench.run(bench.build(kernel, CLANG), 1).bits
        program = bench.build(kernel, nu)
        for threads in (1, 2, 7):
            if bench.run(program, threads, eager=True).bits != expected:
                print(f"{label(kernel)} differs from clang on {threads} threads")
                wrong += 1
                break
    print(f"{len(kernels) - wrong} kernels give clang's bits, {wrong} do not")
    return wrong == 0


def print_row(name: str, cells: Sequence[str]) -> None:
    columns = [name.ljust(26), *(cell.rjust(10) for cell in cells)]
    print(f"| {' | '.join(columns)} |", flush=True)


def print_header(titles: Sequence[str]) -> None:
    print_row("Kernel", titles)
    print_row("-" * 26, ["-" * 9 + ":"] * len(titles))


def time_alone(
    bench: Bench, kernels: Sequence[Path], nu: Compiler, threads: int, seconds: float
) -> None:
    limits = bench.measure_limits(threads)
    print_header(["Nu ms", "Limit"])
    for kernel in kernels:
        result = bench.run(bench.build(kernel, nu), threads, seconds)
        share = describe_share(result, limits)
        print_row(label(kernel), [f"{1000 * result.seconds:.2f}", share])


def compare(
    bench: Bench, kernels: Sequence[Path], nu: Compiler, options: argparse.Namespace
) -> bool:
    """Prints the table of times, and tells whether all bits were clang's."""
    columns = [nu, *PEERS, BLAS]
    unit, scale = ("Milli", 1e3) if bench.size == "full" else ("Micro", 1e6)
    limits = bench.measure_limits(options.threads)
    print_header([*(c.name for c in columns[:-1]), "Speed-up", "Limit", "Of BLAS"])
    times: dict[str, dict[str, float]] = {}
    blas_kernel = None
    wrong = []
    for kernel in kernels:
        results = {
            c.name: bench.run(bench.build(kernel, c), options.threads, options.seconds)
            for c in columns
            if c is not BLAS or "USE_BLAS" in kernel.read_text()
        }
        ours = results[nu.name]
        if ours.bits != results[CLANG.name].bits:
            wrong.append(label(kernel))
        of_blas = ""
        if blas := results.pop(BLAS.name, None):
            of_blas = f"{blas.seconds / ours.seconds:.0%}"
            blas_kernel = re.search(r"Core: (\w+)", blas.log)
        row = times[label(kernel)] = {name: r.seconds for name, r in results.items()}
        cells = [f"{scale * seconds:.2f}" for seconds in row.values()]
        share = describe_share(ours, limits)
        print_row(label(kernel), [*cells, f"{speed_up(row):.2f}x", share, of_blas])

    print(f"\n{unit}seconds on {options.threads} threads, with `{' '.join(FLAGS)}`.")
    print(
        f"Limits: {limits[0] / 4e9:.0f} GFLOP/s in double; memory is read at "
        f"{limits[1] / 1e9:.0f} GB/s and updated at {limits[2] / 1e9:.0f} GB/s."
    )
    if blas_kernel:
        print(f"OpenBLAS ran its {blas_kernel[1]} kernel.")
    print_summary(times, bench.compile_seconds)
    if options.chart:
        options.chart.write_text(chart.draw(times))
    print(f"\nBits that differ from clang's: {', '.join(wrong) or 'none'}")
    return not wrong


def compare_idioms(
    bench: Bench, kernels: Sequence[Path], nu: Compiler, options: argparse.Namespace
) -> bool:
    """The same for kernels whose peer is the host compiler's OpenMP build."""
    print_header([nu.name, CLANG.name, "Speed-up"])
    speedups, wrong = [], []
    for kernel in kernels:
        ours, theirs = (
            bench.run(bench.build(kernel, c), options.threads, options.seconds)
            for c in (nu, CLANG)
        )
        if ours.bits != theirs.bits:
            wrong.append(label(kernel))
        speedups.append(theirs.seconds / ours.seconds)
        cells = [f"{1000 * result.seconds:.3f}" for result in (ours, theirs)]
        print_row(label(kernel), [*cells, f"{speedups[-1]:.2f}x"])
    print(f"\nMilliseconds on {options.threads} threads, with `-fopenmp`.")
    print(f"Geometric mean of the idioms: {geometric_mean(speedups):.2f}x")
    print(f"Idioms whose bits differ from clang's: {', '.join(wrong) or 'none'}\n")
    return not wrong


def speed_up(row: dict[str, float]) -> float:
    return min(row[peer.name] for peer in PEERS) / row["Nu"]


def print_summary(
    times: dict[str, dict[str, float]], compile_seconds: dict[str, list[float]]
) -> None:
    print("Speed-up over the fastest of clang, gcc and Polly on each kernel:\n")
    speedups = {name: speed_up(row) for name, row in times.items()}
    for field in sorted({name.split("/")[0] for name in times}):
        own = (s for name, s in speedups.items() if name.startswith(f"{field}/"))
        print(f"- {field}: {geometric_mean(own):.2f}x")
    worst = min(speedups, key=speedups.__getitem__)
    print(f"- lowest: {speedups[worst]:.2f}x ({worst})")
    print(f"- **geometric mean: {geometric_mean(speedups.values()):.2f}x**\n")
    for peer in PEERS:
        mean = geometric_mean(row[peer.name] / row["Nu"] for row in times.values())
        print(f"- over {peer.name} alone: {mean:.2f}x")
    slower = [
        name
        for name, row in times.items()
        if row["Nu"] > max(1.1 * row[CLANG.name], row[CLANG.name] + 50e-9)
    ]
    print(f"- over 10% and 50 ns slower than clang: {', '.join(slower) or 'none'}")
    for name in ("Nu", *(peer.name for peer in PEERS)):
        taken = compile_seconds[name]
        print(f"- {name} compiled in {sum(taken):.1f} s, at most {max(taken):.2f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="run the kernels whose field/name holds one of these")
    add("--cc", default=str(HERE.parent / "build/bin/nu-cc"), help="path of nu-cc")
    add("--schedule", type=Path, help="a schedule file for Nu to replay")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--seconds", type=float, default=1.5, help="time to spend on each program")
    add("--size", choices=("full", "small", "tiny"), default="full")
    add("--chart", type=Path, help="an SVG file to draw the speed-ups in")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--alone", action="store_true", help="time Nu only")
    mode("--check", action="store_true", help="compare bits only, at the small sizes")
    options = parser.parse_args()

    kernels = [
        kernel
        for kernel in sorted(HERE.glob("*/*.c"))
        if '"harness.h"' in kernel.read_text()
        and any(name in label(kernel) for name in options.names or [""])
    ]
    if not kernels:
        parser.error("no kernel has such a name")
    replay = [f"--nu-schedule={options.schedule}"] if options.schedule else []
    nu = Compiler("Nu", options.cc, replay)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), "small" if options.check else options.size)
        if options.check:
            return 0 if check(bench, kernels, nu) else 1
        if options.alone:
            time_alone(bench, kernels, nu, options.threads, options.seconds)
            return 0
        idioms = [kernel for kernel in kernels if is_idiom(kernel)]
        others = [kernel for kernel in kernels if not is_idiom(kernel)]
        is_right = not idioms or compare_idioms(bench, idioms, nu, options)
        bench.compile_seconds.clear()
        is_right &= not others or compare(bench, others, nu, options)
        return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
