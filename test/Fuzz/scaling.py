#!/usr/bin/env python3
"""Compiles generated C at a usual size and at ten times that, beside clang."""

import argparse
import os
import subprocess
import sys
import tempfile

import fuzz

# How much more than tenfold, or than clang's, the cost may grow.
TOLERANCE = 2


def function(body, name="f", parameters="double *a, double *b"):
    return f"void {name}(int n, {parameters}) {{\n{body}\n}}\n"


def loop(body, index="i"):
    return f"for (int {index} = 1; {index} < n; {index}++) {{\n{body}\n}}"


def lines(line, count):
    return "\n".join(map(line, range(count)))


def sweep(k):
    to, source = ("a", "b") if k % 2 else ("b", "a")
    cells = f"{source}[i * n + j - 1] + {source}[(i - 1) * n + j]"
    return loop(loop(f"{to}[i * n + j] = {k + 2} * ({cells});", "j"))


def functions(count):
    return lines(lambda k: function(sweep(k), f"f{k}"), count)


def nests(count):
    return function(lines(sweep, count))


def separated_nests(count):
    return "void show(void);\n" + function(lines(lambda k: sweep(k) + "show();", count))


def refused_nests(count):
    return function(lines(lambda k: loop(f"a[i] = a[i - 1] * b[i] + {k};"), count))


def directed_nests(count):
    def nest(k):
        return "#pragma nu unroll(2)\n" + loop(f"a[i] += b[i + {k}];")

    return function(loop(lines(nest, count), "t"))


def statements(count):
    def line(k):
        return f"a[i * n + j] = a[i * n + j] * {k + 2} + b[j + {k}];"

    return function(loop(loop(lines(line, count), "j")))


def terms(count):
    taps = lines(lambda k: f"+ {k + 2} * b[i + {k}]", count)
    return function(loop(f"a[i] = {taps};"))


def conditions(count):
    def line(k):
        return f"if (b[i] > {k}) a[i] = a[i] * {k + 2} + 1;"

    return function(loop(lines(line, count)))


def arrays(count):
    parameters = ", ".join(f"double *a{k}, double *b{k}" for k in range(count))
    body = lines(lambda k: f"a{k}[i] += b{k}[i];", count)
    return function(loop(body), parameters=parameters)


def calls(count):
    step = "static double g{}(double x) {{ return {} * 0.5 + 1; }}"
    chain = lines(lambda k: step.format(k, f"g{k - 1}(x)" if k else "x"), count)
    return f"{chain}\n" + function(loop(f"a[i] = g{count - 1}(b[i]);"))


def calls_in_loops(count):
    def call(k):
        return f"f{k - 1}(n, a + i, b);" if k else "a[i] += b[i];"

    return lines(lambda k: function(loop(call(k)), f"f{k}"), count)


def depth(count):
    body = f"a[i0] += b[i{count - 1}];"
    for k in reversed(range(count)):
        body = loop(body, f"i{k}")
    return function(body)


USUAL_SIZES = {
    functions: 10,
    nests: 10,
    separated_nests: 10,
    refused_nests: 30,
    directed_nests: 20,
    statements: 6,
    terms: 25,
    conditions: 10,
    arrays: 6,
    calls: 10,
    calls_in_loops: 4,
    depth: 4,
}
SHAPES = {shape.__name__: shape for shape in USUAL_SIZES}


def measure(compiler, text):
    """The seconds of processor time and the megabytes that compiling takes."""
    with tempfile.NamedTemporaryFile("w", suffix=".c") as file:
        print(text, file=file, flush=True)
        flags = ["-O3", *fuzz.architectures()[0], "-fbracket-depth=4096", "-c"]
        process = subprocess.Popen([compiler, *flags, file.name, "-o", os.devnull])
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{compiler} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compare(name, size, compiler):
    """Prints a row of the table, and returns whether the growth is in bounds."""
    texts = SHAPES[name](size), SHAPES[name](10 * size)
    own, host = ([measure(cc, text) for text in texts] for cc in (compiler, fuzz.CLANG))
    is_bounded = all(
        large <= TOLERANCE * small * max(10, host_large / host_small)
        for small, large, host_small, host_large in zip(*own, *host, strict=True)
    )
    cells = "".join(f"{seconds:7.2f} s{space:5.0f} MB" for seconds, space in own + host)
    print(
        f"{name:16}{size:5}{cells}{'' if is_bounded else '  superlinear'}", flush=True
    )
    return is_bounded


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("shapes", nargs="*", default=SHAPES, help=", ".join(SHAPES))
    add("--cc", default=str(fuzz.BUILD / "bin/nu-cc"), help="path of nu-cc")
    add("--size", type=int, help="in place of the usual size")
    add("--print", action="store_true", help="print the programs at that size")
    options = parser.parse_args()
    sizes = {name: options.size or USUAL_SIZES[SHAPES[name]] for name in options.shapes}
    if options.print:
        print(*(SHAPES[name](size) for name, size in sizes.items()))
        return 0
    print(f"{'size':>21}{'Nu':>17}{'at 10x':>17}{'clang':>17}{'at 10x':>17}")
    verdicts = [compare(name, size, options.cc) for name, size in sizes.items()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
