"""Prints a C program of random kernels that check the bounds of their arrays.

Each kernel also runs as a plain loop, which records the cells that it touches.
Its array then ends, at both sides, with the first and last of those pages.
"""

import random
import sys

TYPES = ["int", "int", "long", "unsigned", "size_t", "short", "unsigned char"]
COMPARISONS = ["<", "<", "<=", ">", ">=", "==", "!="]
PROLOGUE = """
#include "checks.h"
#include <sys/mman.h>

enum { Half = 1 << 16, Page = 1024 };
static int wanted[2 * Half], keys[64];
static long least, greatest, ids[3][2];
static int *touch(long cell) {
  least = cell < least ? cell : least;
  greatest = cell > greatest ? cell : greatest;
  return wanted + Half + (cell >= -Half && cell < Half ? cell : 0);
}

#define CHECK(kernel, plain) do { \\
  int columns = 1 + draw() % 40, rows = 1 + draw() % 5, width = 4; \\
  int n = round % 2 ? columns : draw() % 40, m = 1 + draw() % 6; \\
  for (int cell = 0; cell < 2 * Half; ++cell) wanted[cell] = cell % 7; \\
  least = greatest = 0; \\
  for (long y = 0; y < rows; ++y) for (long x = 0; x < columns; ++x) { \\
    long own[3][2] = {{x, y}, {x % width, y % 2}, {x / width, y / 2}}; \\
    memcpy(ids, own, sizeof ids); \\
    plain(n, m, keys); \\
  } \\
  if (least < -Half || greatest >= Half) break; \\
  int *all = mmap(0, sizeof wanted, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); \\
  long first = (Half + least) / Page * Page; \\
  long end = ((Half + greatest) / Page + 1) * Page; \\
  mprotect(all + first, 4 * (end - first), PROT_READ | PROT_WRITE); \\
  for (long cell = first; cell < end; ++cell) all[cell] = cell % 7; \\
  _Pragma("nu call(0, grid(columns, rows), group(width, 2))") \\
  kernel(n, m, keys, all + Half); \\
  EXPECT_SAME(all + first, wanted + first, end - first); \\
  munmap(all, sizeof wanted); \\
  ++checked; \\
} while (0)
"""


class Kernel:
    """Statements in which `ID(kind, axis)` and `CELL(...)` are macros."""

    def __init__(self, chance):
        self.chance = chance
        self.names = ["x", "y"]
        self.count = 0
        # Plain stores may race, so they all store one value.
        self.stores = chance.random() < 0.5

    def fixed(self):
        return self.chance.choice(
            ["n", "m", "n - 1", "n * m", "0", "1", "2", "5", "33"]
        )

    def value(self, depth):
        choose = self.chance.choice
        if depth == 0:
            rare = ["ID(1, 0)", "ID(2, 0)", "keys[x % 64]", self.fixed()]
            return choose(self.names * 3 + rare)
        a, b = self.value(depth - 1), self.value(self.chance.randrange(depth))
        fixed, small = self.fixed(), choose("1237")
        usual = [f"{a} + {b}", f"{a} * ({fixed}) + {b}", f"{a} - ({fixed})"]
        rare = [f"{a} - {b}", f"{a} * {b}", f"{a} / {small}", f"{a} % m", f"{a} ^ {b}"]
        rare += [f"{a} >> {small}", f"{a} & {b}", f"{a} | {small}", f"-{a}"]
        rare += [f"({choose(TYPES)}){a}", f"{a} < {b} ? {a} : {b}", f"labs({a})"]
        return f"({choose(usual * 4 + rare)})"

    def condition(self):
        choose = self.chance.choice
        left = self.value(choose([0, 0, 1]))
        right = self.fixed() if self.chance.random() < 0.8 else self.value(0)
        test = f"{left} {choose(COMPARISONS)} {right}"
        if self.chance.random() < 0.3:
            return f"{test} {choose(['&&', '&&', '||'])} {self.condition()}"
        return test

    def loop(self, depth):
        choose = self.chance.choice
        self.count += 1
        k, kind = f"k{self.count}", choose(["int", "int", "long", "unsigned"])
        start = choose(["0", "0", "1", "(int)x % 4"])
        head = choose(
            [f"{kind} {k} = {start}; {k} < m; ++{k}"] * 3
            + [f"{kind} {k} = {start}; {k} <= n; {k} += 3"]
            + [
                f"int {k} = m; {k} >= {start}; --{k}",
                f"{kind} {k} = n; {k} > 0; {k} /= 2",
            ]
            + [f"int i{k} = 0, {k} = x; i{k} < m; ++i{k}, {k} -= 2"]
        )
        self.names.append(k)
        body = self.statement(depth - 1)
        if self.chance.random() < 0.2:
            body += f" if ({self.condition()}) {choose(['break', 'return'])};"
        self.names.pop()
        return f"for ({head}) {{ {body} }}"

    def statement(self, depth):
        kind = self.chance.randrange(6) if depth else 0
        if kind == 0:
            cell = f"CELL({self.value(self.chance.randrange(3))})"
            return f"{cell} = 9;" if self.stores else f"ATOMIC {cell} += 9;"
        if kind == 1:
            return f"if ({self.condition()}) return; {self.statement(depth - 1)}"
        if kind == 2:
            return f"{self.statement(depth - 1)} {self.statement(depth - 1)}"
        if kind == 3:
            return f"if ({self.condition()}) {{ {self.statement(depth - 1)} }}"
        return self.loop(depth)


def main():
    first, count = map(int, sys.argv[1:])
    print(PROLOGUE)
    checks = []
    for seed in range(first, first + count):
        chance = random.Random(seed)
        kind = chance.choice(TYPES[:5])
        body = f"{kind} x = ID(0, 0), y = ID(0, 1); {Kernel(chance).statement(3)}"
        print(f"""
#define ID(kind, axis) \\
  (kind == 0 ? nu_global_id(axis) : kind == 1 ? nu_local_id(axis) : nu_group_id(axis))
#define CELL(at) cells[at]
#define ATOMIC _Pragma("nu atomic")
#pragma nu kernel
static void kernel{seed}(int n, int m, const int *keys, int *cells) {{ {body} }}
#undef ID
#undef CELL
#undef ATOMIC
#define ID(kind, axis) ids[kind][axis]
#define CELL(at) (*touch(at))
#define ATOMIC
static void plain{seed}(int n, int m, const int *keys) {{ {body} }}
#undef ID
#undef CELL
#undef ATOMIC""")
        checks.append(f"CHECK(kernel{seed}, plain{seed});")
    print("int main(void) { int checked = 0;")
    print("for (int k = 0; k < 64; ++k) keys[k] = (int)(draw() % 50) - 10;")
    print("for (int round = 0; round < 12; ++round) {", *checks, "}", sep="\n")
    print(f"return checked < {6 * count}; }}")


main()
