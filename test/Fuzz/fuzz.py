#!/usr/bin/env python3
"""Compares nu-cc -O3 with clang -O1 on seeded random programs, bit for bit."""

import argparse
import os
import platform
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from generate import generate, source
from shrink import shrink

HERE = Path(__file__).resolve().parent
INPUTS = HERE / "Inputs"
BUILD = HERE.parents[1] / "build"
SUPPORT = (HERE.parent / "Inputs/buffers", INPUTS / "driver")  # each a .h and a .c
CLANG = "clang-22"
COMMON_FLAGS = ("-ffp-contract=off", "-w")
SANITIZE = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
THREADS = (1, 2, 7)
ON_RANKS = ("bash", HERE.parent / "Clusters/Inputs/on-ranks.sh", "3")
BATCH = 20
OPTIMISED = re.compile(r":(\d+):\d+: remark: (?!left as written|no schedule)")
LAUNCHED = re.compile(r"^nu: launches=[1-9]", re.MULTILINE)


class BuildError(Exception):
    pass


@dataclass
class Verdict:
    problem: str = ""  # empty if the program agrees with clang
    detail: str = ""
    optimised: bool = False
    launched: bool = False


def architectures():
    if platform.machine() != "x86_64":
        return [("-mcpu=native",), ()]
    has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
    levels = ["native", *["x86-64-v3"] * has_avx2, "x86-64"]
    return [(f"-march={level}",) for level in levels]


def flags_for(seed, options):
    """Depends only on the seed, so that a failure repeats when run alone."""
    if options.validate:
        return (*SANITIZE, *COMMON_FLAGS)
    choices = architectures()
    target = [f"--nu-target={options.target}"] if options.target else []
    return ("-O3", *choices[seed // BATCH % len(choices)], *target, *COMMON_FLAGS)


def build(command, file, options, seconds):
    """Returns the executable and the compiler's messages."""
    executable = file.with_suffix(".exe")
    inputs = [f"-I{INPUTS}", file, options.driver, "-lm", "-o", executable]
    # The processor's time counts, since a busy machine can stall the compiler.
    limit = ["prlimit", f"--cpu={seconds}"] if seconds else []
    with subprocess.Popen(
        [*limit, *command, *inputs],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as compiler:
        try:
            messages = compiler.communicate(timeout=seconds and 10 * seconds)[1]
        except subprocess.TimeoutExpired:
            os.killpg(compiler.pid, signal.SIGKILL)
            compiler.wait()
    if compiler.returncode == -signal.SIGKILL:
        raise BuildError("compile time-out", f"over {seconds} s")
    if compiler.returncode:
        raise BuildError("compiler crash", messages[:2000])
    return executable, messages


def run(executable, threads, target=None):
    """Returns each seed's output."""
    environment = os.environ | {
        "OMP_NUM_THREADS": str(threads),
        "OMP_WAIT_POLICY": "passive",
        "NU_EAGER": "1",
        "NU_STATS": "1",
    }
    launcher = ON_RANKS if target and target.startswith("mpi") else ()
    output = subprocess.check_output(
        [*launcher, executable], env=environment, stderr=subprocess.STDOUT, text=True
    )
    parts = re.split(r"^seed (\d+)\n", output, flags=re.MULTILINE)
    return dict(zip(map(int, parts[1::2]), parts[2::2], strict=True))


def judge(verdict, expected, output, threads):
    verdict.launched |= bool(LAUNCHED.search(output))
    got = re.sub(r"^nu: launches.*\n", "", output, flags=re.MULTILINE)
    if got != expected and not verdict.problem:
        verdict.problem = "crash" if "died:" in got else "mismatch"
        verdict.detail = (
            f"on {threads} threads\nexpected:\n{expected}got:\n{got[:2000]}"
        )


def compare(programs, options):
    """Tests the programs in one file, and returns a verdict for each seed."""
    text, owners = source(programs)
    verdicts = {program.seed: Verdict() for program in programs}
    seconds = options.compile_seconds + len(programs)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "programs.c")
        file.write_text(text)
        try:
            reference = build([CLANG, "-O1", *COMMON_FLAGS], file, options, None)[0]
        except BuildError as error:
            return dict.fromkeys(verdicts, Verdict("invalid program", error.args[1]))
        expected = run(reference, 1)

        command = [options.cc, *flags_for(programs[0].seed, options)]
        if "clang" not in Path(options.cc).name:
            command.append("--nu-report")
        try:
            executable, report = build(command, file, options, seconds)
        except BuildError as error:
            return isolate(programs, Verdict(*error.args), options)
        for line in OPTIMISED.findall(report):
            verdicts[owners[int(line) - 1].seed].optimised = True
        for threads in THREADS[:1] if options.validate or options.target else THREADS:
            for seed, output in run(executable, threads, options.target).items():
                judge(verdicts[seed], expected[seed], output, threads)
    for seed, output in expected.items():
        if "died:" in output:
            verdicts[seed] = Verdict("invalid program", output)
    return verdicts


def isolate(programs, failure, options):
    """Finds the programs that made a file fail to compile."""
    verdicts = {}
    if len(programs) > 1:
        for program in programs:
            verdicts |= compare([program], options)
    if not any(verdict.problem for verdict in verdicts.values()):
        verdicts[programs[0].seed] = failure
    return verdicts


def stand_alone(program, flags):
    """One file that holds the program and the driver, with the way to run it."""
    parts = [
        f"// nu-cc {' '.join(flags)} FILE -lm && NU_EAGER=1 OMP_NUM_THREADS=7 ./a.out",
        f"// must print the same as after {CLANG} -O1 {' '.join(COMMON_FLAGS)}.",
        *(stem.with_suffix(".h").read_text() for stem in SUPPORT),
        source([program])[0],
        "#pragma clang optimize off",
        *(stem.with_suffix(".c").read_text() for stem in SUPPORT),
    ]
    return re.sub(r'#include ".*"\n', "", "\n".join(parts))


def report_failure(program, verdict, options, shrinks):
    def still_fails(candidate):
        return compare([candidate], options)[program.seed].problem == verdict.problem

    if shrinks and verdict.problem != "invalid program":
        program = shrink(program, still_fails, options.shrink_seconds)
    options.failures.mkdir(parents=True, exist_ok=True)
    file = options.failures / f"seed{program.seed}.c"
    file.write_text(stand_alone(program, flags_for(program.seed, options)))
    print(f"seed {program.seed} ({program.family}): {verdict.problem}, see {file}")
    print(verdict.detail if shrinks else "", end="", flush=True)


def run_batch(options, seeds):
    programs = [generate(seed) for seed in seeds]
    verdicts = compare(programs, options)
    return [(program, verdicts[program.seed]) for program in programs]


def batches(options, size):
    end = options.seed + options.count
    starts = range(options.seed - options.seed % size, end, size)
    return [range(max(s, options.seed), min(s + size, end)) for s in starts]


def fuzz(options):
    tried, optimised = Counter(), Counter()
    launched = failed = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for batch in pool.map(partial(run_batch, options), batches(options, BATCH)):
            for program, verdict in batch:
                tried[program.family] += 1
                optimised[program.family] += verdict.optimised
                launched += verdict.launched
                if verdict.problem:
                    report_failure(program, verdict, options, failed < options.shrink)
                    failed += 1
            if tried.total() % 500 == 0:
                print(f"{tried.total()} tried, {failed} failed", flush=True)
    for family, count in sorted(tried.items()):
        print(f"{family:20}{optimised[family]:6} of {count} optimised")
    print(
        f"{tried.total()} programs: {optimised.total()} optimised, "
        f"{launched} launched, {failed} failed"
    )
    return failed


def add_common_options(parser):
    add = parser.add_argument
    add("--cc", default=str(BUILD / "bin/nu-cc"), help="path of nu-cc")
    add("--target", help="where kernels run, as in --nu-target")
    add("--seed", type=int, default=0, help="the first seed")
    add("--count", type=int, default=10_000)
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--failures", type=Path, default=BUILD / "fuzz", help="folder for them")
    add("--compile-seconds", type=int, default=20, help="plus one for each program")
    add("--print", action="store_true", help="print the first seed's program")


def with_driver(fuzzer, options):
    """Runs a fuzzer once `options.driver` is built, and gives the exit status."""
    with tempfile.TemporaryDirectory() as folder:
        options.driver = Path(folder, "driver.o")
        files = [stem.with_suffix(".c") for stem in SUPPORT]
        subprocess.run([CLANG, "-O2", "-r", *files, "-o", options.driver], check=True)
        return 1 if fuzzer(options) else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    add = parser.add_argument
    add("--shrink", type=int, default=3, help="how many failures to shrink and detail")
    add("--shrink-seconds", type=int, default=30)
    add("--validate", action="store_true", help="test the generator with sanitizers")
    add("--print-batch", type=int, help="print this file of programs, from 0")
    options = parser.parse_args()
    if options.print_batch is not None:
        first = options.print_batch * BATCH
        print(source([generate(seed) for seed in range(first, first + BATCH)])[0])
        return 0
    if options.validate:
        options.cc = CLANG
    if options.print:
        print(stand_alone(generate(options.seed), flags_for(options.seed, options)))
        return 0
    return with_driver(fuzz, options)


if __name__ == "__main__":
    sys.exit(main())
