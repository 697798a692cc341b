#!/usr/bin/env python3
"""Runs clang-tidy in parallel, skipping files that have passed unchanged.

A pass is remembered under a hash of the file, the project's headers that it
includes, its flags and the checks, so it holds in any clone.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parents[1]
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "nu-tidy")
INCLUDE = re.compile(r'^\s*#\s*include\s*"(.+?)"', re.MULTILINE)


@cache
def output(*command: str) -> str:
    return subprocess.check_output(command, text=True)


def header_folders(file: Path) -> list[Path]:
    names = ("include", "lib", "runtime", "runtime/include", "benchmarks")
    shared = [ROOT / name for name in names]
    return [file.parent, file.parent / "Inputs", *shared]


def loose_flags(file: Path) -> list[str]:
    """For a file with no compile command: the runtime, tests and examples."""
    flags = ["-Wall", *(f"-I{folder}" for folder in header_folders(file))]
    if file.suffix == ".c" and file.is_relative_to(ROOT / "test"):
        flags += ["-fopenmp", "-D_GNU_SOURCE="]
    if "<mpi.h>" in file.read_text():
        flags += [
            f"-isystem{path}" for path in output("mpicc", "--showme:incdirs").split()
        ]
    if file.suffix == ".c" and not file.is_relative_to(ROOT / "examples"):
        flags.append("-std=gnu23")
    if file.suffix == ".cpp":
        flags.append("-std=c++20")
    return flags


class Linter:
    def __init__(self, build: Path) -> None:
        self.build = build
        entries = json.loads((build / "compile_commands.json").read_text())
        self.commands = {Path(e["file"]): str(e["command"]) for e in entries}

    def collect(self, file: Path, found: set[Path]) -> None:
        """Adds a file and, transitively, the project's files that it includes."""
        found.add(file)
        for name in INCLUDE.findall(file.read_text()):
            for folder in (*header_folders(file), self.build / "include"):
                header = (folder / name).resolve()
                if header.is_file() and header not in found:
                    self.collect(header, found)

    def fingerprint(self, file: Path) -> str:
        inputs = {ROOT / "cmake/Precompiled.h", Path(__file__).resolve()}
        self.collect(file, inputs)
        inputs.update(filter(Path.exists, (p / ".clang-tidy" for p in file.parents)))
        parts = [str(file), output(TIDY, "--version"), self.commands.get(file, "")]
        parts += [path.read_text() for path in sorted(inputs)]
        text = "\0".join(parts).replace(str(ROOT), "")
        return hashlib.sha256(text.encode()).hexdigest()

    def passes(self, file: Path) -> bool:
        stamp = PASSES / self.fingerprint(file)
        if stamp.exists():
            return True
        flags = [f"-p={self.build}"]
        if file not in self.commands:
            flags = ["--", *loose_flags(file)]
        done = subprocess.run(
            [TIDY, "--quiet", file, *flags], capture_output=True, text=True, check=False
        )
        if done.returncode:
            print(done.stdout or done.stderr, end="", flush=True)
            return False
        stamp.touch()
        return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    PASSES.mkdir(parents=True, exist_ok=True)
    linter = Linter(options.build.resolve())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(linter.passes, map(Path.resolve, options.files)))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
