#!/usr/bin/env python3
"""Writes every C program that a description allows, complete at rank m: each
m-tuple of a block's statement kinds appears with each of every other block's."""

import argparse
import sys
from collections.abc import Sequence
from itertools import product
from math import prod
from pathlib import Path
from string import Template

from description import DescriptionError, Part, parse
from kernels import KernelWriter, list_choices, loop_depth

HERE = Path(__file__).resolve().parent
MAX_RANK = 16
MAX_PROGRAMS = 100_000


def write_file(nests: Sequence[Part], rank: int, only: int | None) -> str:
    """One translation unit with a kernel for each program, and a `main`."""
    kernels, table = [], ""
    for number, chosen in enumerate(product(*list_choices(nests, rank))):
        if only in (None, number):
            name = f"program{number}"
            function = KernelWriter(nests, rank, chosen).function(name)
            kernels.append(f"// {' '.join(chosen)}\n{function}")
            table += f'    {{"{name}", {name}}},\n'
    return Template((HERE / "frame.c.in").read_text()).substitute(
        rank=rank,
        extents="[Side]" * loop_depth(nests),
        kernels="\n".join(kernels),
        table=table,
    )


def generate(options: argparse.Namespace) -> str:
    nests = parse(options.description.read_text("utf-8-sig", "replace"))
    count = prod(map(len, list_choices(nests, options.rank)))
    if options.count:
        return f"{count}\n"
    if count > MAX_PROGRAMS:
        raise nests[0].error(
            f"rank {options.rank} gives {count} programs; the limit is {MAX_PROGRAMS}"
        )
    if options.only is not None and options.only not in range(count):
        sys.exit(f"nu-gen-tests: error: the programs are numbered 0 to {count - 1}")
    return write_file(nests, options.rank, options.only)


def main() -> None:
    parser = argparse.ArgumentParser(prog="nu-gen-tests", description=__doc__)
    add = parser.add_argument
    add("description", type=Path, help=f"a file such as those in {HERE}/descriptions")
    add("--rank", type=int, default=3, help="statements in each block; 3 by default")
    add("--only", type=int, metavar="N", help="write program N alone")
    add("--count", action="store_true", help="print only the number of programs")
    add("-o", type=Path, metavar="FILE", dest="output", help="in place of stdout")
    options = parser.parse_args()
    if not 1 <= options.rank <= MAX_RANK:
        parser.error(f"the rank must be from 1 to {MAX_RANK}")
    try:
        text = generate(options)
        if options.output:
            options.output.write_text(text)
        else:
            sys.stdout.write(text)
    except DescriptionError as error:
        place = f"{options.description}:{error.line}:{error.column}"
        sys.exit(f"{place}: error: {error.message}")
    except OSError as error:
        sys.exit(f"nu-gen-tests: error: {error}")


if __name__ == "__main__":
    main()
