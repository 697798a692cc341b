#!/usr/bin/env python3
"""Runs a bundle's tests and benchmarks on this machine's first device.

It is `run` in the bundle, and needs only Python and the device's driver. A
failure is reported, and the rest still runs.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
# Where the toolkit, and the package that PyTorch depends on, put cuBLAS.
CUBLAS_FOLDERS = (
    "/usr/local/cuda/lib64",
    f"{sysconfig.get_path('purelib')}/nvidia/cu13/lib",
)
COUNTERS = re.compile(r"^nu: launches=(\d+).* to_host=(\d+).*\n", re.MULTILINE)
KERNELS = re.compile(r"^kernels (\S+) (\S+)$", re.MULTILINE)
STREAMED = {"NU_DEVICE_MEMORY": "160K"}


class ProgramError(Exception):
    pass


@dataclass(frozen=True)
class Timing:
    kernels: float
    whole: float
    bytes: float
    bits: str


def judge(what: str, value: str, goal: str, is_met: bool) -> None:
    verdict = f"   {'meets' if is_met else 'misses'} {goal}" if goal else ""
    print(f"{what:44}{value:>10}{verdict}")


class Runner:
    def __init__(self, options: argparse.Namespace) -> None:
        self.contents = json.loads((HERE / "contents.json").read_text())
        self.target: str = self.contents["target"]
        self.seconds: int = options.timeout
        self.jobs: int = options.jobs
        self.failures = 0

    def execute(self, program: str, *arguments: str, **variables: str) -> str:
        """Gives what a program prints, and then its errors."""
        inherited = os.environ.get("LD_LIBRARY_PATH")
        folders = [variables.pop("folder", None), f"{HERE}/lib", inherited]
        path = ":".join(filter(None, [*folders, *CUBLAS_FOLDERS]))
        defaults = {"NU_DEVICE": self.target, "NVIDIA_TF32_OVERRIDE": "0"}
        with subprocess.Popen(
            [HERE / "bin" / program, *arguments],
            env=defaults | os.environ | {"LD_LIBRARY_PATH": path} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output = "".join(process.communicate(timeout=self.seconds))
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise ProgramError(f"{program} ran over {self.seconds} s") from None
        if process.returncode:
            last = "\n".join(output.splitlines()[-6:])
            raise ProgramError(f"{program} gave status {process.returncode}:\n{last}")
        return output

    def attempt(self, name: str, action: Callable[[], object]) -> bool:
        try:
            action()
        except (ProgramError, OSError) as error:
            self.failures += 1
            print(f"FAILED {name}: {error}")
            return False
        return True

    def compare(self, name: str, eager: bool, launches: bool) -> None:
        output = self.execute(f"{name}.nu", NU_STATS="1", NU_EAGER=str(int(eager)))
        expected = got = COUNTERS.sub("", output).splitlines()
        if (HERE / f"bin/{name}.host").exists():
            expected = self.execute(f"{name}.host").splitlines()
        for wanted, line in zip([*expected, "(end)"], [*got, "(end)"], strict=False):
            if wanted != line:
                causes = [text for text in got if text.startswith(("nu: ", "note: "))]
                difference = f"'{line}' in place of '{wanted}'"
                raise ProgramError("\n".join([difference, *causes[:4]]))
        if launches and not any(int(n) for _, n in COUNTERS.findall(output)):
            raise ProgramError("nothing came from a device")

    def check_problem(self, name: str) -> None:
        expected = self.time(f"{name}.clang", "small").bits
        for suffix in ("host", "nu"):
            if self.time(f"{name}.{suffix}", "small").bits != expected:
                raise ProgramError(f"{name}.{suffix} lacks clang's bits")
        # nvcc chooses for itself which products and sums to fuse.
        bits = self.time(f"{name}.plain", "small").bits
        if bits != expected and self.target != "cuda":
            raise ProgramError(f"{name}.plain lacks clang's bits")

    def list_checks(self) -> Iterable[tuple[str, Callable[[], object]]]:
        for name in self.contents["problems"]:
            yield name, partial(self.check_problem, name)
        for test in self.contents["tests"]:
            yield test["name"], partial(self.compare, **test)
        if self.contents["tests"]:
            suite = partial(self.execute, "conformance")
            yield "conformance", partial(suite, "one", NU_DEVICE=self.target)
            yield "streaming", partial(suite, "small", **STREAMED)

    def check(self) -> None:
        with ThreadPoolExecutor(self.jobs) as pool:
            passes = list(pool.map(lambda c: self.attempt(*c), self.list_checks()))
        print(f"{sum(passes)} of {len(passes)} checks pass")

    def time(self, program: str, size: str) -> Timing:
        variables = {"NU_EAGER": "1", "NU_STATS": "1"}
        if program == "md5.nu" and "NU_DEVICE" not in os.environ:
            variables["NU_DEVICE"] = f"{self.target}:all"
        output = self.execute(program, size, "0", **variables)
        runs = [(float(s), float(b)) for s, b in KERNELS.findall(output)]
        result = re.search(r"^(\S+) ([0-9a-f]{16})\b", output, re.MULTILINE)
        if not runs or not result:
            raise ProgramError(f"{program} printed no result")
        kernels, moved = min(runs)
        if not kernels and not program.endswith((".clang", ".host")):
            raise ProgramError(f"{program} launched no kernel")
        return Timing(kernels, float(result[1]), moved, result[2])

    def measure(self, size: str) -> None:
        timings: dict[str, Timing] = {}
        limits: list[float] = []

        def time(program: str) -> None:
            timings[program] = self.time(program, size)

        def find_limits() -> None:
            limits.extend(map(float, self.execute("limits").split()))

        print(f"\n{'ms':16}{'Nu':>10}{'plain':>10}{'ratio':>8}  with transfers")
        for name in self.contents["problems"]:
            for suffix in ("nu", "plain", "cublas"):
                if (HERE / f"bin/{name}.{suffix}").exists():
                    self.attempt(name, partial(time, f"{name}.{suffix}"))
            nu, plain = timings.get(f"{name}.nu"), timings.get(f"{name}.plain")
            if nu and plain:
                print(
                    f"{name:16}{nu.kernels * 1e3:10.3f}{plain.kernels * 1e3:10.3f}"
                    f"{plain.kernels / nu.kernels:8.2f}"
                    f"{nu.whole * 1e3:10.1f}{plain.whole * 1e3:10.1f}"
                )
        print()
        self.attempt("launch", self.time_own_launch)
        if (HERE / "bin/limits").exists() and self.attempt("limits", find_limits):
            self.attempt("launch", partial(self.time_launch, limits[0]))
            self.judge_timings(timings, limits[1])
        self.check_full_sizes(timings, size)

    def time_own_launch(self) -> None:
        own = float(self.execute("launch", folder=f"{HERE}/idle", NU_DEVICE="cuda"))
        judge("a launch, with a driver that is idle", f"{own:.2f} us", "2 us", own <= 2)

    def time_launch(self, bare: float) -> None:
        extra = float(self.execute("launch")) - bare
        what = f"a launch, beyond the driver's {bare:.2f} us"
        judge(what, f"{extra:.2f} us", "2 us", extra <= 2)

    def judge_timings(self, timings: dict[str, Timing], bandwidth: float) -> None:
        gains = []
        for name in self.contents["problems"]:
            if not (nu := timings.get(f"{name}.nu")):
                continue
            if plain := timings.get(f"{name}.plain"):
                gains.append(plain.kernels / nu.kernels)
            if library := timings.get(f"{name}.cublas"):
                share = library.kernels / nu.kernels
                what = f"{name}, of cuBLAS ({library.kernels * 1e3:.3f} ms)"
                judge(what, f"{share:.0%}", "80%" * (name == "sgemm"), share >= 0.8)
            if nu.bytes:
                share = nu.bytes / nu.kernels / bandwidth
                what = f"{name}, of a copy's {bandwidth / 1e9:.0f} GB/s"
                judge(what, f"{share:.0%}", "85%", share >= 0.85)
        if gains:
            mean = geometric_mean(gains)
            what = f"geometric mean of {len(gains)}, over plain CUDA"
            judge(what, f"{mean:.2f}x", "2x", mean >= 2)

    def check_full_sizes(self, timings: dict[str, Timing], size: str) -> None:
        def check(name: str) -> None:
            if self.time(f"{name}.host", size).bits != timings[f"{name}.nu"].bits:
                raise ProgramError(f"{name}.nu lacks the host's bits")

        names = [n for n in self.contents["problems"] if f"{n}.nu" in timings]
        with ThreadPoolExecutor(self.jobs) as pool:
            passes = list(pool.map(lambda n: self.attempt(n, partial(check, n)), names))
        print(f"{sum(passes)} of {len(passes)} timed runs have the host's bits")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", choices=("checks", "timings"))
    add("--size", choices=("full", "small"), default="full", help="of the timings")
    add("--timeout", type=int, default=90, help="seconds for each program")
    add("--jobs", type=int, default=min(len(os.sched_getaffinity(0)), 8))
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]

    runner = Runner(options)
    runner.attempt("devices", lambda: print(runner.execute("nu-devices")))
    if options.only != "timings":
        runner.check()
    if options.only != "checks":
        runner.measure(options.size)
    return 1 if runner.failures else 0


if __name__ == "__main__":
    sys.exit(main())
