#!/usr/bin/env python3
"""Tries seeded kernels with random groups, lanes, strips and staged arrays.

Those that Nu accepts must give clang's bits on the device of `--target`.
"""

import argparse
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from random import Random

from affine import Affine
from directives import Pair, find_refusals
from fuzz import (
    BATCH,
    add_common_options,
    batches,
    compare,
    report_failure,
    with_driver,
)
from pragmas import LOOP, PRAGMA
from small_nests import INDICES, MARGIN, Cell, NestWriter, as_program


class KernelWriter(NestWriter):
    """Each iteration of the outer `rank` loops updates a cell of its own."""

    def __init__(self, random):
        super().__init__(random, is_sized=True)
        self.rank = self.pick(1, 2, 2)
        self.depth = self.rank + self.pick(0, 1, 1, 3 - self.rank)
        self.has_scalar = False

    def statement(self):
        statement = super().statement()
        grid = self.indices[: self.rank]
        own = [Affine.of(i) + MARGIN if i in grid else Affine.of(0) for i in "ij"]
        statement.target = Cell("c", tuple(own))
        first = statement.target if self.chance(0.7) else self.cell("a")
        statement.reads = [first, self.cell(self.pick("a", "b"))]
        return statement

    def bounds(self):
        if self.indices and self.chance(0.15):
            outer = Affine.of(self.indices[0])
            return outer, outer + self.pick(1, 2)
        return super().bounds()

    def numbers(self, *choices):
        return ", ".join(str(self.pick(*choices)) for _ in range(self.rank))

    def get_directives(self, index, text):
        if index == INDICES[0]:
            arrays = ", ".join(name for name in "ab" if f"{name}[" in text)
            lanes = f"dmine({self.numbers(1, 1, 2, 3, 4)})"
            stage = f"stage({arrays})" if self.chance(0.8) else ""
            return [f"nuwork({self.numbers(1, 2, 3, 4, 8)}) {lanes} {stage}"]
        is_cut = INDICES.index(index) == self.depth - 1 >= self.rank
        return [f"stripmine({self.pick(2, 4, 4, 5, 8)})"] if is_cut else []


def make_program(seed):
    writer = KernelWriter(Random(seed))
    program = as_program(seed, [writer.loop()], is_sized=True)
    body = []
    inside = "".join(line for line in program.body if line.startswith("    "))
    for line in program.body:
        if loop := LOOP.match(line):
            directives = writer.get_directives(loop[1], inside)
            body += [PRAGMA + text for text in directives]
        body.append(line)
    return replace(program, body=tuple(body))


def fuzz(options):
    counts = Counter()
    for seeds in batches(options, BATCH):
        programs = [make_program(seed) for seed in seeds]
        with tempfile.TemporaryDirectory() as folder:
            pairs = [Pair(program, []) for program in programs]
            refusals = find_refusals(pairs, folder, options)
        accepted = [program for program in programs if program.seed not in refusals]
        verdicts = compare(accepted, options) if accepted else {}
        for program in accepted:
            verdict = verdicts[program.seed]
            counts.update(
                accepted=1, launched=verdict.launched, failed=bool(verdict.problem)
            )
            if verdict.problem:
                report_failure(program, verdict, options, shrinks=False)
    print(
        f"{options.count} kernels: {counts['accepted']} accepted, "
        f"{counts['launched']} launched, {counts['failed']} failed"
    )
    return counts["failed"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.set_defaults(target="opencl", count=1000, validate=False)
    options = parser.parse_args()
    if options.print:
        print(*make_program(options.seed).body, sep="\n")
        return 0
    return with_driver(fuzz, options)


if __name__ == "__main__":
    sys.exit(main())
