"""Random loops with large, branchy bodies, some of them under OpenMP.

A loop without a directive may depend on itself in any way, and its arrays may overlap.
One with a directive is a valid OpenMP program whose result no schedule can change.
"""

import random

PRELUDE = """\
#include "driver.h"
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
enum { Line = 9, Fields = 5, MaxTeam = 8 };
__attribute__((noinline, noreturn)) static void stop(int at) {
  printf("stop at %d\\n", at);
  if (!omp_get_level())
    printHash();
  fflush(stdout);
  _Exit(0);
}
"""

DIRECTIVES = (
    "parallel for",
    "parallel for",
    "parallel for schedule(static, 24)",
    "parallel for schedule(dynamic)",
    "parallel for schedule(guided)",
    "parallel for collapse(2)",
    "parallel for simd",
    "for",
    "simd",
)


class Body:
    def __init__(self, rng, directive):
        self.rng = rng
        self.directive = directive
        self.inner = []  # indices below `m`
        self.count = 0

        def uses(odds):
            return rng.random() < odds

        is_simd = "simd" in directive
        self.gathers = uses(0.5)
        self.has_loops = uses(0.5)
        self.has_rows = uses(0.15)
        # clang itself lets the lanes of `simd` share such an array.
        self.has_local = uses(0.35) and not is_simd
        self.has_scratch = uses(0.25) and not is_simd
        self.scatters = uses(0.25) and not is_simd
        self.carries = uses(0.25)
        self.has_exits = uses(0.3) and not is_simd
        self.depends = uses(0.15) and not directive

    def pick(self, *options):
        """Calls one of the options that are not false."""
        return self.rng.choice([option for option in options if option])()

    def small(self):
        """An integer from 0 to `Line - 1`."""
        return self.pick(
            lambda: str(self.rng.randrange(3)),
            self.inner and (lambda: self.rng.choice(self.inner)),
            self.inner and (lambda: self.inner[-1]),
            self.gathers and (lambda: "key[i] % 3"),
        )

    def cell(self):
        return self.pick(
            lambda: "out[i]",
            lambda: f"records[i * Fields + {self.rng.randrange(5)}]",
            lambda: f"records[i * Fields + {self.rng.randrange(5)}]",
            lambda: f"lines[i * ld + {self.small()}]",
            lambda: f"columns[({self.small()}) * n + i]",
            self.has_rows and (lambda: f"rows[i][{self.small()}]"),
            self.has_local and (lambda: f"local[{self.small()}]"),
            self.has_scratch and (lambda: f"own[{self.small()}]"),
            self.depends and (lambda: f"out[i + {self.rng.choice((1, 3, 9))}]"),
        )

    def term(self):
        return self.pick(
            lambda: self.rng.choice("xyz"),
            lambda: self.rng.choice("xyz"),
            lambda: f"(real){self.rng.randrange(1, 20) / 8}",
            lambda: f"in[i + {self.rng.randrange(3)}]",
            lambda: f"table[{self.small()}]",
            lambda: "(real)(k % 7)",
            self.cell,
            self.gathers and (lambda: f"table[key[i + {self.small()}]]"),
            self.gathers and (lambda: "in[x > y ? i : i + 2]"),
        )

    def value(self, depth=3):
        if depth == 0:
            return self.term()
        a, b = self.value(depth - 1), self.value(self.rng.randrange(depth))
        forms = [f"({a} + {b})", f"({a} - {b})", f"({a} * {b})"] * 5
        forms += [f"({a} / (2 + magnitude({b})))", f"root(magnitude({a}))"] * 2
        forms += [f"({self.term()} < 0 ? {a} : {b})", f"(real)cos({a})"]
        return self.rng.choice(forms)

    def bounded(self):
        return f"squash({self.value()})"

    def condition(self):
        return self.pick(
            lambda: f"{self.term()} < {self.term()}",
            lambda: f"{self.term()} > 0 && {self.term()} < (real)0.5",
            lambda: "k % 3 == 1 || x > y",
            lambda: f"m > {self.rng.randrange(3, 9)}",
            lambda: f"i % {self.rng.choice((2, 11))}",
        )

    def loop(self, depth):
        self.count += 1
        j = f"j{self.count}"
        bound = self.rng.choice(("m", "m", "3", "key[i] % Line", *self.inner))
        self.inner.append(j)
        body = self.block(depth - 1)
        self.inner.pop()
        if self.rng.random() < 0.3:
            jump = self.rng.choice(("break", "continue"))
            body = f"if ({self.condition()}) {jump};\n{body}"
        if self.rng.random() < 0.3:
            return f"for (int {j} = ({bound}) - 1; {j} >= 0; {j}--) {{\n{body}}}"
        return f"for (int {j} = 0; {j} < {bound}; {j}++) {{\n{body}}}"

    def branch(self, depth):
        first, second = self.block(depth - 1), self.block(depth - 1)
        return self.pick(
            lambda: f"if ({self.condition()}) {{\n{first}}}",
            lambda: f"if ({self.condition()}) {{\n{first}}} else {{\n{second}}}",
            lambda: (
                f"switch (k & 3) {{\ncase 0: {first}case 2: {second}break;\n"
                "default: k++;\n}"
            ),
            lambda: f"if ({self.condition()}) {{\n{first}goto done;\n}}",
            # Arms this short run without a test, even with no lane.
            lambda: f"if ({self.condition()}) x = x / (2 + x * x); else x = y / 3;",
        )

    def scatter(self):
        if self.directive:
            return "\n#pragma omp atomic\ncounts[key[i + 1]] += k;"
        return f"bins[key[i + {self.small()}]] += {self.bounded()};"

    def carry(self):
        if self.directive:
            return "total += k;"
        return self.pick(
            lambda: f"sum += {self.bounded()};",
            lambda: "if (x < least) { least = x; total = i; }",
            lambda: "sum = squash(sum + x); out[i] = sum;",
            lambda: "least = y;",
        )

    def exit(self):
        # Under a directive, the order of two such iterations would be open.
        rare = "i == unlucky" if self.directive else "x > (real)0.8 && key[i] == 7"
        return self.pick(
            lambda: f"if ({rare}) stop(i);",
            lambda: f'if ({rare}) printf("%d %a\\n", i, (double)y);',
        )

    def statement(self, depth):
        def assign():
            return f"{self.rng.choice('xyz')} = {self.bounded()};"

        def store():
            return f"{self.cell()} = {self.bounded()};"

        is_top = not self.inner
        return self.pick(
            assign,
            assign,
            store,
            store,
            lambda: "k = (k * 5 + key[i]) % 1000;",
            lambda: "if (key[i]) k += 900 / key[i];",
            depth and (lambda: self.branch(depth)),
            depth and self.has_loops and (lambda: self.loop(depth)),
            depth and self.has_loops and (lambda: self.loop(depth)),
            is_top and self.scatters and self.scatter,
            is_top and self.carries and self.carry,
            self.has_exits and self.exit,
        )

    def block(self, depth, length=None):
        length = length or self.rng.randrange(1, 4)
        return "".join(f"{self.statement(depth)}\n" for _ in range(length))

    def text(self):
        start = "real x = in[i], y = x * x, z = table[1];\nint k = key[i];\n"
        if self.has_local:
            start += "real local[Line];\n"
            start += "for (int j = 0; j < Line; j++) local[j] = x * j;\n"
        if self.has_scratch:
            # Without a directive, some cells may come from an earlier iteration.
            filled = "Line" if self.directive or self.rng.random() < 0.7 else "m"
            start += f"for (int j = 0; j < {filled}; j++) own[j] = y + j;\n"
        body = self.block(3, self.rng.randrange(3, 9))
        return f"{start}{body}done:\nout[i] = x + y * z + k;\n"


def write_loop(rng, body):
    directive = body.directive
    index = rng.choice(("int", "int", "long", "unsigned"))
    head = rng.choice(
        (
            f"for ({index} i = 0; i < n; i++)",
            f"for ({index} i = first; i < n; i++)",
            f"for ({index} i = first; i < n; i += 2)",
            "for (int i = n - 1; i >= first; i--)",
        )
    )
    start = ""
    if "collapse" in directive:
        head = (
            "for (int a = 0; a < n / width; a++)\nfor (int b = first; b < width; b++)"
        )
        start = "int i = a * width + b;\n"
    if body.has_scratch:
        thread = "omp_get_thread_num()" if directive else "0"
        own = f"real *own = scratch + {thread} * Line;\n"
        # In an orphaned loop, the thread's number may be asked for only once.
        head, start = (own + head, start) if directive == "for" else (head, start + own)
    clause = " reduction(+ : total)" * (directive != "for" and body.carries)
    if directive:
        at = head.index("for (")
        head = f"{head[:at]}#pragma omp {directive}{clause}\n{head[at:]}"
    return f"{head} {{\n{start}{body.text()}}}"


def write_program(seed):
    rng = random.Random(seed)
    directive = rng.choice(DIRECTIVES) if rng.random() < 0.5 else ""
    body = Body(rng, directive)
    real, suffix = rng.choice((("double", ""), ("double", ""), ("float", "f")))
    fill = "Floats" if suffix else "Doubles"
    qualifier = rng.choice(("", "", "restrict"))
    is_orphan = directive == "for"
    inputs = ["make(n + 12)"] * 3 + ["out"] * (not directive and not qualifier)
    if not directive and not qualifier:
        inputs += ["out + 1", "records + 2"]
    row_step = "Line" if directive else rng.choice(("Line", "Line", "4", "0"))
    ld = "Line + 2" if directive else rng.choice(("Line", "Line + 2", "Line", "5"))
    arrays = ", ".join(
        f"real *{qualifier} {name}"
        for name in ("in", "table", "out", "records", "lines", "columns", "bins")
    )
    return f"""\
#define real {real}
#define magnitude fabs{suffix}
#define root sqrt{suffix}
#define squash squash{seed}
#define make(count) ((real *)fresh({fill}, (count) * sizeof(real)))
static real squash(real x) {{ return x / (1 + magnitude(x)); }}
__attribute__((noinline)) void loop{seed}(int first, int n, int m, int ld, int width,
  int unlucky, {arrays}, real **rows, real *scratch, const int *key, int *counts) {{
real sum = 0, least = 1;
int total = 0;
{write_loop(rng, body)}
{"" if is_orphan else 'printf("%a %a %d%c", (double)sum, (double)least, total, 10);'}
}}
void run{seed}(void) {{
for (int round = 0; round < 4; round++) {{
  int n = (int[]){{{rng.randrange(9)}, 64, 203, {rng.randrange(20, 400)}}}[round];
  resetBuffers({seed} + round, round % 2);
  real *out = make(n + 13), *records = make(n * Fields + 16);
  real *pool = make((n + 1) * Line);
  real *in = {rng.choice(inputs)}, *table = make(SubscriptLimit), *rows[400];
  real *lines = make((n + 1) * (Line + 2)), *columns = make(n * Line);
  real *bins = make(SubscriptLimit);
  real team[MaxTeam * Line], *scratch = {"team" if directive else "make(Line)"};
  int *key = fresh(Subscripts, (n + Line) * sizeof(int));
  int *counts = fresh(SmallInt32s, SubscriptLimit * sizeof(int));
  for (int i = 0; i < n; i++)
    rows[i] = pool + i * {row_step};
{"#pragma omp parallel" if is_orphan else ""}
  loop{seed}(round % 3, n, 5 + round, {ld}, {rng.randrange(3, 40)},
    round == 3 ? n - 9 : -1,
    in, table, out, records, lines, columns, bins, rows, scratch, key, counts);
  printHash();
}}
}}
#undef real
#undef magnitude
#undef root
#undef squash
#undef make
"""


def write_file(seeds):
    """Returns the text, and the seed that each of its lines belongs to."""
    parts = [(None, PRELUDE), *((seed, write_program(seed)) for seed in seeds)]
    table = "".join(f"{{{seed}, run{seed}}}, " for seed in seeds)
    parts.append((None, f"const struct Program programs[] = {{{table}{{0}}}};\n"))
    owners = [seed for seed, text in parts for _ in text.splitlines()]
    return "".join(text for _, text in parts), owners
