#!/usr/bin/env python3
"""Builds the device tests and benchmarks into a folder that needs no compiler.

For `cuda`, it also packs the folder as NAME.tar.gz. With `opencl`, hand-written
kernels run on the host, and nvcc is not needed.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SUPPORT = HERE / "support"
TESTS = ROOT / "test"
CLANG = "clang-22"
# Any machine with a GPU has this, and with it the same fused multiply-adds.
HOST = "-march=x86-64-v3" if os.uname().machine == "x86_64" else "-mcpu=generic"
# The driver compiles this PTX for its own chip, as it does Nu's.
NVCC = ("nvcc", "-O3", "-std=c++17", "-arch=compute_75", "-w")
PRODUCTS = {"sgemm": "float", "dgemm": "double"}
EXAMPLES = ("floyd-warshall.c", "histogram.c")
FUZZ_FILES = 3
MAX_BYTES = 50 << 20
SAME_ON_DEVICE = re.compile(r"RUN:(.*)%same-on-device([^|%\n]*)(.*)")

Command = Sequence[str | Path]


def execute(*commands: Command) -> None:
    for command in commands:
        subprocess.run(command, check=True)


class Bundle:
    def __init__(self, options: argparse.Namespace) -> None:
        self.build: Path = options.build.resolve()
        self.folder: Path = options.folder.resolve()
        self.target: str = options.target
        self.objects: Path = self.folder / "objects"
        self.nu: Command = (self.build / "bin/nu-cc", "-O2", HOST)
        self.on_device: Command = (*self.nu, f"--nu-target={self.target}")
        self.pool = ThreadPoolExecutor(options.jobs)
        self.jobs: list[Future[None]] = []
        self.tests: list[dict[str, object]] = []
        shutil.rmtree(self.folder, ignore_errors=True)
        for name in ("bin", "lib", "idle", "objects"):
            (self.folder / name).mkdir(parents=True)

    def add(self, *commands: Command) -> None:
        self.jobs.append(self.pool.submit(execute, *commands))

    def output(self, name: str) -> Command:
        return ("-lm", "-o", self.folder / "bin" / name)

    def compile_once(self, source: Path) -> Path:
        result = self.objects / f"{source.stem}.o"
        if not result.exists():
            execute((CLANG, "-O2", "-c", source, "-o", result))
        return result

    def add_test(
        self, name: str, inputs: Command, *, is_eager: bool, launches: bool
    ) -> None:
        inputs = (*inputs, self.compile_once(TESTS / "Inputs/buffers.c"))
        self.add(
            (CLANG, "-O1", HOST, *inputs, *self.output(f"{name}.host")),
            (*self.on_device, *inputs, *self.output(f"{name}.nu")),
        )
        self.tests.append({"name": name, "eager": is_eager, "launches": launches})

    def add_tests(self) -> None:
        """Each comparison with clang that `make check` runs on OpenCL."""
        for source in sorted(TESTS.rglob("*.c")):
            runs = SAME_ON_DEVICE.findall(source.read_text())
            for number, (before, flags, after) in enumerate(runs, 1):
                self.add_test(
                    f"{source.parent.name}-{source.stem}-{number}".lower(),
                    (source, *shlex.split(flags), f"-I{self.build}/include"),
                    is_eager="NU_EAGER=1" in before,
                    launches="=HOST" not in after,
                )

    def add_explicit_kernels(self) -> None:
        """These check themselves, since clang has no such kernels."""
        tests = [t for t in TESTS.glob("Kernels/*.c") if "%on-device" in t.read_text()]
        for source in sorted([*tests, *(ROOT / "examples" / e for e in EXAMPLES)]):
            name = f"{source.parent.name}-{source.stem}".lower()
            self.add((*self.on_device, source, *self.output(f"{name}.nu")))
            self.tests.append({"name": name, "eager": False, "launches": True})

    def add_random_programs(self) -> None:
        fuzz = TESTS / "Fuzz"
        driver = self.compile_once(fuzz / "Inputs/driver.c")
        for number in range(FUZZ_FILES):
            source = self.objects / f"fuzz-{number}.c"
            with source.open("w") as file:
                command = (sys.executable, fuzz / "fuzz.py", f"--print-batch={number}")
                subprocess.run(command, stdout=file, check=True)
            inputs = (source, driver, f"-I{fuzz}/Inputs", "-w", "-ffp-contract=off")
            self.add_test(source.stem, inputs, is_eager=True, launches=True)

    def add_conformance(self) -> None:
        inputs = TESTS / "Devices/Runtime/Inputs"
        sources = [inputs / f"{n}.c" for n in ("conformance", "sequences", "harness")]
        kernels, name = inputs / "Kernels.h", self.folder / "bin/conformance"
        flags = ("-std=gnu23", f"-I{ROOT}/runtime", f"-I{self.build}/include")
        library = (f"-L{self.build}/lib", "-lnurt")
        spirv = ("-x", "cl", "-cl-std=CL1.2", "-O1", "--target=spirv64v1.2")
        self.add(
            (CLANG, *flags, *sources, *library, "-o", name),
            (CLANG, *spirv, "-c", kernels, "-o", f"{name}.spv"),
        )
        if self.target == "cuda":
            self.add((*NVCC, "-ptx", "-x", "cu", kernels, "-o", f"{name}.ptx"))

    def add_problem(self, source: Path) -> None:
        name = source.stem
        harness = self.compile_once(HERE.parent / "harness.c")
        flags = (f"-I{HERE.parent}", f"-I{self.build}/include", source)
        # clang's own code would take many minutes at the full sizes.
        for compiler, suffix in (
            ((CLANG, "-O2", HOST), "clang"),
            (self.nu, "host"),
            ((*self.on_device, "-DON_DEVICE"), "nu"),
        ):
            self.add((*compiler, *flags, harness, *self.output(f"{name}.{suffix}")))

        caller = self.objects / f"{name}.o"
        inputs = (caller, harness)
        by_hand = NVCC if self.target == "cuda" else ("clang++-22", "-O2", HOST)
        kernels: Command = (source.with_suffix(".cu"),)
        if self.target != "cuda":
            kernels = ("-std=c++17", "-x", "c++", *kernels)
        commands: list[Command] = [
            (CLANG, "-O2", "-DBY_HAND", "-c", *flags, "-o", caller),
            (*by_hand, *inputs, *kernels, *self.output(f"{name}.plain")),
        ]
        if self.target == "cuda" and name in PRODUCTS:
            library = (f"-DCELL={PRODUCTS[name]}", SUPPORT / "cublas.cu", "-lcublas")
            commands.append((*NVCC, *inputs, *library, *self.output(f"{name}.cublas")))
        self.add(*commands)

    def add_limits(self) -> None:
        launch = (f"-I{self.build}/include", SUPPORT / "launch.c")
        idle = self.folder / "idle/libcuda.so.1"
        self.add(
            (*self.nu, "--nu-target=cuda", *launch, *self.output("launch")),
            (CLANG, "-O2", "-shared", "-fPIC", SUPPORT / "idle-driver.c", "-o", idle),
        )
        if self.target == "cuda":
            self.add((*NVCC, SUPPORT / "limits.cu", "-lcuda", *self.output("limits")))

    def finish(self, problems: Sequence[Path]) -> None:
        for job in self.jobs:
            job.result()
        shutil.rmtree(self.objects)
        shutil.copy(self.build / "lib/libnurt.so", self.folder / "lib")
        shutil.copy(self.build / "bin/nu-devices", self.folder / "bin")
        shutil.copy(HERE / "runner.py", self.folder / "run")
        contents = {
            "target": self.target,
            "tests": self.tests,
            "problems": [source.stem for source in problems],
        }
        (self.folder / "contents.json").write_text(json.dumps(contents, indent=1))

    def pack(self) -> None:
        name = str(self.folder)
        archive = shutil.make_archive(
            name, "gztar", self.folder.parent, self.folder.name
        )
        size = Path(archive).stat().st_size
        if size > MAX_BYTES:
            sys.exit(f"error: {archive} exceeds {MAX_BYTES >> 20} MiB")
        print(f"{archive}: {size / (1 << 20):.1f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="replaced if it is a bundle")
    add("--build", type=Path, default=ROOT / "build", help="Nu's build folder")
    add("--target", choices=("cuda", "opencl"), default="cuda")
    add("--no-tests", action="store_true", help="the benchmarks alone")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    if options.target == "cuda" and not shutil.which("nvcc"):
        sys.exit("error: the bundle needs nvcc, from the CUDA toolkit")
    if any(options.folder.glob("*")) and not (options.folder / "idle").is_dir():
        sys.exit(f"error: {options.folder} exists, and is no bundle")

    bundle = Bundle(options)
    problems = sorted(HERE.glob("problems/*.c"))
    try:
        for source in problems:
            bundle.add_problem(source)
        bundle.add_limits()
        if not options.no_tests:
            bundle.add_tests()
            bundle.add_explicit_kernels()
            bundle.add_random_programs()
            bundle.add_conformance()
        bundle.finish(problems)
    except subprocess.CalledProcessError as error:
        bundle.pool.shutdown(cancel_futures=True)
        sys.exit(f"error: {shlex.join(map(str, error.cmd))} failed")
    if options.target == "cuda":
        bundle.pack()


if __name__ == "__main__":
    main()
