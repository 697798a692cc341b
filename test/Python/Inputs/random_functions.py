"""Writes random functions. Run it with a range of seeds for a longer search."""

import importlib.util
import random
import sys
import tempfile
from pathlib import Path

import nu
import numpy as np
from compare import agree, numbers

MATRICES, VECTORS = ("a", "b"), ("u", "v")


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.indices = []
        self.lines = [
            "import numpy as np",
            "def f(a, b, u, v, n, k):",
            " s = u[0] * a[0, 0] * b[0, 0] * v[0]",
            " t = 1",
        ]

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def index(self):
        i = self.pick(*self.indices * 3, "k", "1")
        return self.pick(
            *[i] * 8,
            f"{i} - 1",
            f"{i} + 1",
            f"-{i} - 1",
            f"n - 1 - {i}",
            f"({i} + 2) % n",
            f"{i} // 2",
            "t % 5",
        )

    def cell(self):
        return self.pick(
            lambda: f"{self.pick(*VECTORS)}[{self.index()}]",
            lambda: f"{self.pick(*MATRICES)}[{self.index()}, {self.index()}]",
        )

    def row(self, cuts):
        cut = self.pick(*cuts)
        return self.pick(
            lambda: f"{self.pick(*VECTORS)}[{cut}]",
            lambda: f"{self.pick(*MATRICES)}[{self.index()}, {cut}]",
            lambda: f"{self.pick(*MATRICES)}[{cut}, {self.index()}]",
        )

    def expression(self, leaf, depth=2):
        if depth == 0:
            return leaf()
        x, y = (self.expression(leaf, self.random.randrange(depth)) for _ in "xy")
        return self.pick(
            f"({x} + {y})",
            f"({x} - {y})",
            f"({x} * 3 - {y})",
            f"({x} // 3 + {y} % 7)",
            f"np.maximum({x}, {y})",
            f"abs({x})",
            f"({x} + {self.pick('s', 'k', *self.indices)})",
        )

    def condition(self):
        return self.pick(
            lambda: f"{self.cell()} > {self.cell()}",
            lambda: f"{self.index()} < {self.index()}",
            lambda: f"{self.index()} > 0 and {self.cell()} > 0",
        )

    def update(self):
        return self.pick("=", "=", "+=", "-=")

    def on_rows(self):
        i = self.index()
        cuts = self.pick(
            (":", "::-1"),
            ("1:", ":-1"),
            (f":{i}",),
            (f"{i}:",),
            ("::2", "::-2"),
            (f"{i}:{i} + 3", "1:4", "2:3"),
        )
        value = self.expression(lambda: self.row(cuts))
        target = self.row(cuts)
        return self.pick(
            f"{target} {self.update()} {value}",
            f"{target} {self.update()} {value}",
            f"w = {value}; {self.cell()} = s; {target} = w",
            f"{target}[{value} > 0] = s",
            f"t += int(({value} > 0).sum())",
        )

    def on_matrices(self):
        cuts = self.pick((":, :", "::-1, :"), ("1:, :-1", ":-1, 1:", "1:, 1:"))

        def block():
            return f"{self.pick(*MATRICES)}[{self.pick(*cuts)}]"

        value = self.expression(lambda: block() + self.pick("", "", ".T"))
        return self.pick(
            f"{block()} {self.update()} {value}", "a, b = b, a", "u = u + v"
        )

    def block(self, depth):
        for _ in range(self.random.randint(1, 3)):
            choice, indent = self.random.random(), " " * depth
            if choice < 0.7 - 0.25 * len(self.indices) and len(self.indices) < 2:
                i = self.pick("n", "n - 1", *self.indices)
                bounds = self.pick(
                    "n", "1, n - 1", f"{i}", f"{i} - 1, -1, -1", "k, n, 3"
                )
                self.indices.append("ij"[len(self.indices)])
                self.lines.append(f"{indent}for {self.indices[-1]} in range({bounds}):")
                self.block(depth + 1)
                self.indices.pop()
            elif choice > 0.85 and depth < 4:
                self.lines.append(f"{indent}if {self.condition()}:")
                self.block(depth + 1)
                if self.indices and self.random.random() < 0.4:
                    self.lines.append(
                        f"{indent} {self.pick('break', 'continue', 'return s, t, u')}"
                    )
                elif self.random.random() < 0.4:
                    self.lines.append(f"{indent}else:")
                    self.block(depth + 1)
            else:
                statement = self.pick(
                    lambda: (
                        f"{self.cell()} {self.update()} {self.expression(self.cell)}"
                    ),
                    lambda: f"s += {self.expression(self.cell, 1)}",
                    self.on_rows,
                    self.on_rows if self.indices else self.on_matrices,
                )
                self.lines.append(indent + statement)


def check(seed, folder):
    writer = Writer(seed)
    writer.block(1)
    path = Path(folder, f"seed{seed}.py")
    path.write_text("\n".join([*writer.lines, " return s, t, u\n"]))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)

    dtype = writer.pick(*[np.dtype(name) for name in ("f8", "f8", "f4", "i8", "i4")])
    views = writer.random.choice(
        [
            lambda a, b, u, v, *rest: (a, b, u, v, *rest),
            lambda a, b, u, v, *rest: (a, b, u, v, *rest),
            lambda a, b, u, v, *rest: (a.T, b[::-1], u[::-1], v, *rest),
            lambda a, b, u, v, *rest: (a, a.T, u, a[2], *rest),
        ]
    )
    compiled = nu.jit(cache=False)(module.f)
    for size, n, k in [(40, 39, 1), (40, 40, 2), (6, 5, -1)]:
        shapes = enumerate([(size, size)] * 2 + [(size,)] * 2)
        arrays = [numbers(*shape, dtype=dtype, seed=at) for at, shape in shapes]
        try:
            agree(compiled, *arrays, n, k, views=views)
        except Exception as error:
            error.add_note(f"seed {seed}, {dtype}, n={n}:\n{path.read_text()}")
            raise


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(int(sys.argv[1]), int(sys.argv[2])):
            check(number, scratch)
