#!/usr/bin/env python3
"""Compares nu-cc with clang on random large bodies and OpenMP loops, bit for bit."""

import argparse
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import fuzz
from bodies import write_file

BATCH = 10
FEATURES = ("side by side", "threads on", "private scratch", "updates in order")
OPTIMISED = re.compile(r":(\d+):\d+: remark: optimised: (.*)")


def run_batch(options, seeds):
    """Returns the problem of each seed that has one, and what was done how often."""
    text, owners = write_file(seeds)
    choices = fuzz.architectures()
    target = choices[max(seeds[0] // BATCH % 4 - 1, 0) % len(choices)]
    common = ["-fopenmp", *fuzz.COMMON_FLAGS]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "programs.c")
        file.write_text(text)
        reference = fuzz.build([fuzz.CLANG, "-O1", *common], file, options, None)[0]
        expected = fuzz.run(reference, 1)
        command = [options.cc, "-O3", *target, *common, "--nu-report"]
        command += ["-mllvm", "-nu-force-lanes"] * (seeds[0] // BATCH % 3 > 0)
        seconds = options.compile_seconds + 3 * len(seeds)
        try:
            executable, report = fuzz.build(command, file, options, seconds)
        except fuzz.BuildError as error:
            return {seeds[0]: f"from this seed on, {': '.join(error.args)}"}, Counter()
        verdicts = {seed: fuzz.Verdict() for seed in seeds}
        for threads in fuzz.THREADS:
            for seed, output in fuzz.run(executable, threads).items():
                fuzz.judge(verdicts[seed], expected[seed], output, threads)
    problems = {s: f"{v.problem} {v.detail}" for s, v in verdicts.items() if v.problem}
    problems |= {s: "invalid program" for s in seeds if "died:" in expected[s]}
    done = {
        (owners[int(line) - 1], feature)
        for line, remark in OPTIMISED.findall(report)
        for feature in FEATURES
        if feature in remark and "side by side" in remark
    }
    return problems, Counter(feature for _, feature in done)


def run_all(options):
    failed, done = 0, Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        batches = fuzz.batches(options, BATCH)
        for problems, features in pool.map(partial(run_batch, options), batches):
            done += features
            failed += len(problems)
            for seed, problem in problems.items():
                print(f"seed {seed}: {problem}", flush=True)
    for feature in FEATURES:
        print(f"{done[feature]} {feature}")
    print(f"{options.count} programs: {failed} failed")
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    fuzz.add_common_options(parser)
    options = parser.parse_args()
    if options.print:
        print(write_file([options.seed])[0])
        return 0
    return fuzz.with_driver(run_all, options)


if __name__ == "__main__":
    sys.exit(main())
