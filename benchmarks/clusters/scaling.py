#!/usr/bin/env python3
"""Compares two ranks of one thread with two threads, and projects larger jobs.

All ranks run on this machine. The projection is a model, not a measurement.
"""

import argparse
import math
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
HOST = "-march=native" if os.uname().machine == "x86_64" else "-mcpu=native"
ON_RANKS = ("bash", str(ROOT / "test/Clusters/Inputs/on-ranks.sh"))
# Each rank takes the core of its number.
PINNED = ("sh", "-c", 'exec taskset -c "$OMPI_COMM_WORLD_RANK" "$@"', "sh")
PROBLEMS = (
    ("resident-stencil", 2000, 96),
    ("steps", 2000, 96),
    ("steps", 256, 1000),
    ("stencil", 2000, 96),
    ("stencil", 2000, 960),
    ("resident-product", 2000, 1),
    ("product", 2000, 1),
    ("n-body", 4096, 10),
)
RANKS = (8, 64, 1024)
# The network that the model assumes, for each rank.
LATENCY_SECONDS = 2e-6
BYTES_PER_SECOND = 1e9


@dataclass(frozen=True)
class Result:
    seconds: float
    bits: str
    bytes_between: float


class Bench:
    def __init__(self, build: Path, folder: Path, prefix: list[str]) -> None:
        self.folder, self.prefix = folder, prefix
        source = HERE / "support/problems.c"
        for target in ("cpu", "mpi"):
            flags = ["-O2", "-std=gnu23", HOST, f"--nu-target={target}", "-lnurt"]
            command = [build / "bin/nu-cc", *flags, source, "-lm"]
            subprocess.run([*map(str, command), "-o", folder / target], check=True)

    def run(self, ranks: int, name: str, size: int, steps: int) -> Result:
        """With no ranks, on two threads. More than two share the cores."""
        program = [str(self.folder / ("mpi" if ranks else "cpu"))]
        if ranks <= 2:
            program = [*(PINNED if ranks else ()), *self.prefix, *program]
        launcher = (*ON_RANKS, str(ranks)) if ranks else ()
        output = subprocess.check_output(
            [*launcher, *program, name, str(size), str(steps)],
            env=os.environ | {"OMP_NUM_THREADS": "1" if ranks else "2"},
            text=True,
        )
        seconds, bits, _, between = output.split()
        return Result(float(seconds), bits, float(between))

    def best(self, ranks: int, name: str, size: int, steps: int) -> Result:
        results = [self.run(ranks, name, size, steps) for _ in range(3)]
        return min(results, key=lambda result: result.seconds)


def compare(bench: Bench) -> None:
    print(f"{'':32}{'threads':>10}{'ranks':>10}{'speed':>8}")
    for problem in PROBLEMS:
        threads, ranks = (bench.best(count, *problem) for count in (0, 2))
        if threads.bits != ranks.bits:
            raise SystemExit(f"{problem[0]}: the ranks give other bits")
        print(
            f"{' '.join(map(str, problem)):32}{threads.seconds * 1e3:7.1f} ms"
            f"{ranks.seconds * 1e3:7.1f} ms{threads.seconds / ranks.seconds:8.0%}"
        )


def project(bench: Bench) -> None:
    # With next to no work, a step takes what rank 0 needs to plan it.
    os.environ["NU_EAGER"] = "1"
    planning = bench.best(2, "steps", 16, 20000).seconds / 20000 / 2
    stencil = bench.best(2, "steps", 2000, 96).seconds * 2 / 96 / 2000**2
    pair = bench.best(2, "resident-n-body", 4096, 10).seconds * 2 / 10 / 4096**2
    halo = bench.run(8, "steps", 2000, 4).bytes_between / 4 / (2 * 7) / 2000
    body = bench.run(8, "resident-n-body", 4096, 2).bytes_between / 2 / 7 / 4096
    print(
        f"\nmeasured: {planning * 1e6:.1f} us a launch and rank, "
        f"{stencil * 1e9:.2f} ns a cell, {pair * 1e9:.2f} ns a pair of bodies\n"
        f"counted: {halo:.1f} bytes a cell of a halo, {body:.1f} bytes a body\n\n"
        f"{'model, efficiency':32}{''.join(f'{count:8}' for count in RANKS)}"
    )

    def send(messages: float, size: float) -> float:
        return messages * LATENCY_SECONDS + size / BYTES_PER_SECOND

    def show(name: str, times: list[tuple[float, float]]) -> None:
        print(f"{name:32}", *(f"{a / (a + b):7.0%}" for a, b in times))

    for side in (32_768, 262_144):
        halos = send(2, 2 * halo * side)
        show(
            f"stencil, {side} squared",
            [(stencil * side**2 / p, halos + planning * p) for p in RANKS],
        )
    for count in (65_536, 1_048_576):
        times = []
        for p in RANKS:
            rounds = math.log2(p)
            lost = send(rounds, body * count) + planning * p * (2 + rounds)
            times.append((pair * count**2 / p, lost))
        show(f"n-body, {count} bodies", times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument(
        "--prefix", default="", help="goes before each timed program, as 'chrt -f 5'"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.build, Path(folder), options.prefix.split())
        compare(bench)
        project(bench)


if __name__ == "__main__":
    main()
