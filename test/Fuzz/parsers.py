#!/usr/bin/env python3
"""Feeds damaged input to each parser of Nu's, which may refuse it but not crash.

Those that stand alone run under libFuzzer. The others get mutated text through
their tools.
"""

import argparse
import contextlib
import io
import os
import re
import subprocess
import sys
import tempfile
import time
import traceback
from itertools import count, islice
from pathlib import Path
from random import Random

import fuzz
from mutate import Mutator

ROOT = fuzz.HERE.parents[1]
sys.path[:0] = [str(ROOT / "tools/nu-gen-tests"), str(ROOT / "tools/nu-report")]
import nu_gen_tests  # noqa: E402
import nu_report  # noqa: E402

BATCH = 25
NEST = """void sweep{number}(int n, int r, double *a, double *b, double *from) {{
  double s = 0, t;
{pragma}
  for (int i = 1; i < n; i++)
    for (int j = 1; j < 9; j++) {{
      t = from[j * n + i] + from[j * n + i];
      if (r)
        a[i * n + j] = t / 2 + -(-a[i * n + j]);
    }}
  *b = s;
}}
"""


class CrashError(Exception):
    pass


def read(*patterns):
    files = sorted(file for pattern in patterns for file in ROOT.glob(pattern))
    return [file.read_text(errors="replace") for file in files]


def find(regex, *patterns):
    flags = re.MULTILINE | re.DOTALL
    return [part for text in read(*patterns) for part in re.findall(regex, text, flags)]


def run(*command, **settings):
    """Returns the messages of a command that must succeed, or say why it does not."""
    done = subprocess.run(
        ["prlimit", "--cpu=60", *command],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        errors="replace",
    )
    is_refused = done.returncode == 1 and "error" in done.stderr.lower()
    if (done.returncode and not is_refused) or re.search(
        "Stack dump|LLVM ERROR|Nu failed", done.stderr
    ):
        raise CrashError(f"status {done.returncode}\n{done.stderr[:2000]}")
    return done.stderr


def call(main, *arguments):
    """Runs one of the tools that are written in Python."""
    sys.argv[1:] = arguments
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            main()
    except SystemExit:
        pass
    except Exception as error:
        raise CrashError(traceback.format_exc()) from error


def save(name, text):
    Path(name).write_text(text)
    return name


def find_definitions():
    definition = r"^(?:directive|rule|strategy|template) [^\n]*\n(?:  [^\n]*\n)*"
    return find(definition, "test/*/Inputs/*.nus", "docs/Extending.md")


def find_fortran():
    lines = r"(?:^[^\n]*\n){0,2}^[ !cC*]*\$[nN][uU](?:[^\n]*\n){1,8}"
    return find(lines, "test/*/*.[fF]90", "test/*/*.f")


# The texts from which libFuzzer starts.
CORPORA = {
    "schedules": lambda: [
        "nu-schedule 1\nrule unfinished:",
        *find(r"^nu-schedule 1.*?(?=```|\Z)", "docs/*", "examples/**/*.nus"),
    ],
    "definitions": find_definitions,
    "answers": lambda: [
        f"nu-answers 1\nnest a.c:3 in f, code 9df822e8569ef159\n  yes {claim}\n"
        for claim in ("reduce(s)", "assume(noalias(a, b))", "assume(k >= 2 * n - 1)")
    ],
    "fortran": find_fortran,
}


def run_libfuzzer(name, options):
    corpus = Mutator(CORPORA[name]())
    Path("corpus").mkdir()
    for number, text in enumerate(corpus.texts):
        save(f"corpus/{number}", text)
    words = (token for token in corpus.tokens if token.isidentifier())
    save("words", "".join(f'"{word[:60]}"\n' for word in words if word.isascii()))
    flags = {
        "seed": options.seed + 1,
        "runs": 100 * options.rounds if options.rounds else -1,
        "max_total_time": options.seconds,
        "timeout": 30,
        "dict": "words",
        "artifact_prefix": f"{options.failures}/{name}-",
    }
    command = [f"-{flag}={value}" for flag, value in flags.items()]
    # LLVM's allocators poison memory that its uninstrumented code then reuses.
    settings = {"NU_PARSER": name, "ASAN_OPTIONS": "allow_user_poisoning=0"}
    done = subprocess.run(
        [options.build / "bin/nu-fuzz-parsers", *command, "corpus"],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        print(done.stderr[-4000:])
    tried = re.findall(r"^#(\d+)", done.stderr, re.MULTILINE)
    return int(tried[-1]) if tried else 0, int(done.returncode != 0)


# Each of these returns the texts to mutate, a function that tries a list of
# mutants, and how many it takes at once.


def pragmas():
    def attempt(texts):
        nests = [
            NEST.format(number=number, pragma=f"#pragma nu {text}")
            for number, text in enumerate(texts)
        ]
        compile_all = ("nu-cc", "-ferror-limit=0", "-w", "-c", "-emit-llvm", "nests.c")
        save("nests.c", "".join(f"#line {n + 1}000\n{t}" for n, t in enumerate(nests)))
        faulty = re.findall(r"^nests.c:(\d+)\d{3}:", run(*compile_all), re.MULTILINE)
        # Only a file without syntax errors has its directives applied.
        sound = (nest for n, nest in enumerate(nests) if str(n + 1) not in faulty)
        save("nests.c", "".join(sound))
        run(*compile_all)

    return find(r"^#pragma nu ([^\n\\]+)$", "test/*/*.c", "docs/*"), attempt, BATCH


def extensions():
    """Definitions that parse are then carried out."""
    library = (ROOT / "test/Extending/Inputs/definitions.nus").read_text()
    uses = ("", "(3)", "(from)", "(from, 2, 3)")

    def attempt(texts):
        heading = re.match(r"(\w+) (\w+)(\(array)?(\()?", texts[0])
        if not heading:
            return
        kind, name, has_array, has_numbers = heading.groups()
        use = uses[2 + len(texts[0]) % 2] if has_array else uses[bool(has_numbers)]
        pragma = "" if kind == "template" else f"#pragma nu {name}{use}"
        load = "--nu-load=" + save("mine.nus", f"{library}\n{texts[0]}")
        source = save("nest.c", NEST.format(number=0, pragma=pragma))
        run("nu-cc", "-c", "-emit-llvm", load, source)

    return find_definitions(), attempt, 1


def ir():
    def attempt(texts):
        file = save("input.mlir", "\n// -----\n".join(texts))
        run("nu-opt", "--split-input-file", file)

    whole = r"^(?:func\.func|transform\.seq)[^\n]*\{\n.*?^\}\n"
    files = ("test/Dialect/*", "test/Transforms/syntax.mlir", "test/Kernels/*.mlir")
    texts = find(whole, *files, "test/Devices/*.mlir", "test/Transforms/assume.mlir")
    # MLIR's own parser crashes on some arrays, such as `array<index: 1>`.
    texts = [re.sub(r" *//.*\n", "", text) for text in texts if "array<" not in text]
    return texts, attempt, BATCH


def driver_options():
    def attempt(texts):
        names = r"(target|arch|auto|print|format|values)="
        words = [f"--nu-{word}" for word in texts[0].split() if re.match(names, word)]
        source = save("nest.c", NEST.format(number=0, pragma=""))
        run("nu-cc", "-c", "-emit-llvm", *words, source)

    texts = ["target=opencl,cpu auto=off", "target=hip arch=gfx90a,sm_90"]
    return [*texts, "print=lattice format=svg values=n=4,r=6"], attempt, 1


def settings():
    """The runtime's variables in the environment, and `config` options."""
    known = ["NU_DEVICE", "NU_DEVICE_MEMORY", "NU_STATS", "NU_EAGER"]
    known += ["MPI_LOCALNRANKS", "OMP_NUM_THREADS"]
    source = fuzz.INPUTS / "settings.c"
    subprocess.run(["nu-cc", "-O2", "--nu-target=opencl,cpu", source], check=True)

    def attempt(texts):
        words = texts[0].split(" ")
        pairs = (word.partition("=") for word in words)
        run("./a.out", *words, **{name: v for name, _, v in pairs if name in known})

    texts = [
        "NU_DEVICE=cpu NU_STATS=2 NU_EAGER=1 MPI_LOCALNRANKS=4",
        "NU_DEVICE=cpu NU_EAGER=1 OMP_NUM_THREADS=3,2",
        "NU_DEVICE=opencl:0,opencl:all NU_DEVICE_MEMORY=64K",
        "NU_DEVICE=cpu -w20 --level 3 --cutoff=-1e3 --verbose=false --out o -- --help",
    ]
    return texts, attempt, 1


def descriptions():
    def attempt(texts):
        for text in texts:
            call(nu_gen_tests.main, save("input", text), "--rank=1", "-o", "output.c")

    return read("tools/nu-gen-tests/descriptions/*"), attempt, BATCH


def reports():
    """The logs and profiles that `nu-report` reads."""
    source = save("nest.c", NEST.format(number=0, pragma=""))
    subprocess.run(["nu-cc", "-O2", "-c", "--nu-sarif=logs", source], check=True)
    (log,) = Path("logs").rglob("*.sarif")
    sound = re.sub(r'"dependences": *".*?</svg>', '"dependences": "', log.read_text())
    key = re.search(r'"nest": *"(.*?)"', sound)[1]
    profile = f"1200 7 {key}\noriginal 3 it is small\t{key}\n"

    def attempt(texts):
        for text in texts:
            is_log = len(text) > 2 * len(profile)
            log.write_text(text if is_log else sound)
            save("profile", profile if is_log else text)
            call(nu_report.main, "logs", "--profile=profile")

    return [sound, profile], attempt, BATCH


TOOLS = (pragmas, extensions, ir, driver_options, settings, descriptions, reports)
TARGETS = dict.fromkeys(CORPORA) | {tool.__name__: tool for tool in TOOLS}


def find_crashes(attempt, texts):
    """Yields the texts that crash alone, or else all that crash together."""
    try:
        attempt(texts)
    except CrashError as crash:
        halves = (texts[::2], texts[1::2]) if len(texts) > 1 else ()
        found = [each for half in halves for each in find_crashes(attempt, half)]
        yield from found or [("\n".join(texts), crash)]


def run_tool(name, options):
    texts, attempt, batch = TARGETS[name]()
    mutate = Mutator(texts)
    deadline = time.monotonic() + options.seconds
    tried = failed = 0
    for seed in islice(count(options.seed), options.rounds):
        random = Random(seed)
        mutants = [mutate(random) for _ in range(batch)]
        tried += batch
        for text, crash in find_crashes(attempt, mutants):
            failed += 1
            kept = save(options.failures / f"{name}-{seed}-{failed}", text)
            print(f"seed {seed}, see {kept}: {crash}", flush=True)
        if time.monotonic() > deadline:
            break
    return tried, failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("parsers", nargs="*", default=TARGETS, help=", ".join(TARGETS))
    add("--build", type=Path, default=fuzz.BUILD, help="Nu's build folder")
    add("--seed", type=int, default=0, help="the first seed")
    add("--seconds", type=int, default=60, help="for each parser")
    add("--rounds", type=int, help="stop after so many, for a repeatable run")
    add("--failures", type=Path, default=fuzz.BUILD / "fuzz", help="folder for them")
    options = parser.parse_args()
    options.build, options.failures = (
        options.build.resolve(),
        options.failures.resolve(),
    )
    options.failures.mkdir(parents=True, exist_ok=True)
    os.environ["PATH"] = f"{options.build}/bin:{os.environ['PATH']}"
    os.environ["OCL_ICD_VENDORS"] = f"{options.build}/pocl/etc/OpenCL/vendors"
    status = 0
    for name in options.parsers:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            runner = run_libfuzzer if name in CORPORA else run_tool
            tried, failed = runner(name, options)
        print(f"{name}: {tried} inputs, {failed} failed", flush=True)
        status |= failed > 0
    return status


if __name__ == "__main__":
    sys.exit(main())
