"""Usage: idioms.py SEED COUNT. Prints a C program in the frame of the hazard tests."""

import random
import sys

ARRAYS = ("a", "b", "c", "d")
# Subscripts and helpers stay this close to the cells 0 to n * n.
MARGIN = 8


class Function:
    def __init__(self, rng, number):
        self.rng = rng
        self.name = f"nests{number}"
        self.is_flat = rng.random() < 0.6
        self.outputs = rng.sample(ARRAYS, rng.choice([1, 1, 2]))
        self.helpers = []

    def subscript(self):
        at = "j" if self.is_flat else "i * n + j"
        first, second = self.rng.choices([-1, 0, 1], k=2)
        chosen = f"{self.rng.choice(ARRAYS)}[{at}] > 0 ? {first} : {second}"
        options = [at, f"{at} + {first}", f"{at} + ({chosen})"]
        return self.rng.choices(options, [12, 1, 2])[0]

    def value(self, more=()):
        reads = [f"{self.rng.choice(ARRAYS)}[{self.subscript()}]" for _ in range(2)]
        x, y = self.rng.sample([*reads, *more], 2)
        forms = [f"0.5 * {x}", f"({x} - {y}) / 3", f"{x} / (2 + fabs({y}))"]
        return self.rng.choice(forms)

    def update(self, more=()):
        at = "j" if self.is_flat else "i * n + j"
        return f"{self.rng.choice(self.outputs)}[{at}] = {self.value(more)};"

    def nest(self):
        if self.is_flat:
            body = " ".join(self.update() for _ in range(self.rng.randint(1, 2)))
            return f"for (int j = 0; j < n * n; j++) {{ {body} }}"
        row = "for (int j = 0; j < n; j++)"
        start, end = self.rng.choice(
            [
                ("double *t = calloc(n, sizeof *t);", "free(t);"),
                ("double t[n]; memset(t, 0, sizeof t);", ""),
                ("double *t = s;", ""),
                (f"double *t = s; {row} t[j] = 0;", ""),
            ]
        )
        fill = f"t[j] = {self.value()};"
        test = f"if ({self.value()} > 0)"
        other = f"{{ t[j] = {self.value(['t[j]'])}; {self.update()} }}"
        fill = self.rng.choice([fill, f"{test} {fill}", f"{test} {fill} else {other}"])
        use = self.update(["t[j]", "t[n - 1 - j]"] * 2)
        body = f"{start} {row} {{ {fill} }} {row} {use} {end}"
        return f"for (int i = 0; i < n; i++) {{ {body} }}"

    def call(self):
        name = f"{self.name}Helper{len(self.helpers)}"
        low, high = sorted(self.rng.sample(range(-3, 3), 2))
        loop = self.rng.choice(
            [
                f"for (int k = {low}; k < {high}; k++)",
                f"for (int k = {high}; k >= {low}; k--)",
                f"for (long k = {low}; k <= {high}; k += 2)",
                f"for (size_t k = 0; k < {high + 3}; k++)",
            ]
        )
        target, source = self.rng.choices(["k", "m + k", "m - k", "-k", "m / 2"], k=2)
        self.helpers.append(
            f"static NEST {name}(int m, double *p, const double *q) "
            f"{{ {loop} p[{target}] += q[{source}] / 3; }}"
        )
        p, q = self.rng.choices([*ARRAYS, "u"], [1, 1, 1, 1, 12], k=2)
        condition = self.rng.choice(["", "", "if (n & 1) "])
        return f"{condition}{name}(n * n, {p}, {q});"

    def define(self):
        parts = [self.nest()]
        for _ in range(self.rng.randint(0, 2)):
            parts += [self.call()] * (self.rng.random() < 0.7) + [self.nest()]
        arrays = ", ".join(f"double *{name}" for name in (*ARRAYS, "u", "s"))
        head = f"NEST {self.name}(int n, {arrays}) {{"
        return "\n".join([*self.helpers, head, *parts, "}"])

    def trial(self):
        """Most arrays have memory of their own, and the others share some."""
        places = [f"{k} * span" for k in range(5)]
        for _ in range(self.rng.randint(0, 2)):
            shift = self.rng.choice(["0", "0", "0", "1", "n * n", "n * n + 2"])
            places[self.rng.randrange(5)] = f"{self.rng.randrange(5)} * span + {shift}"
        arrays = ", ".join(f"p + {place}" for place in places)
        call = f"{self.name}(n, {arrays}, doubles(n))"
        return f"TRY(double *p = doubles(7 * span) + {MARGIN}; {call});"


def main(seed, count):
    rng = random.Random(seed)
    functions = [Function(rng, number) for number in range(count)]
    print('#include "hazard.h"\n#include <string.h>')
    for function in functions:
        print(function.define())
    print("void test(int n) {\nif (n > 101) return;")
    print(f"int span = n * n + {2 * MARGIN};")
    for function in functions:
        print("\n".join(function.trial() for _ in range(8)))
    print("}")


main(int(sys.argv[1]), int(sys.argv[2]))
