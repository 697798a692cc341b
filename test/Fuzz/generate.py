"""Turns a seed into a C kernel free of undefined behaviour, and calls to it."""

import re
from dataclasses import dataclass
from random import Random

import families
import recurrences
from builder import INDICES, SCALARS, Builder
from freeform import freeform
from layout import FIELDS, choose_cases, choose_layout, choose_leading_dimension

FAMILIES = families.FAMILIES | recurrences.FAMILIES
FREEFORM_SHARE = 0.4
FILLS = {"double": "Doubles", "float": "Floats", "int": "Subscripts"}
FILLS |= {"int32_t": "SmallInt32s", "int64_t": "SmallInt64s"}

PRELUDE = """\
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include "driver.h"
"""


@dataclass(frozen=True)
class Program:
    seed: int
    family: str
    head: str
    body: tuple  # lines; any statement or block may be deleted
    calls: tuple  # a line for each case; any may be deleted

    def lines(self):
        run = f"static void run{self.seed}(void) {{"
        return [*self.head.splitlines(), *self.body, "}", run, *self.calls, "}", ""]


def source(programs):
    """A file that holds all the programs, and the program on each of its lines."""
    lines = PRELUDE.splitlines()
    owners = [None] * len(lines)
    for program in programs:
        lines += program.lines()
        owners += [program] * (len(lines) - len(owners))
    table = "".join(f"{{{p.seed}, run{p.seed}}}, " for p in programs)
    lines.append(f"const struct Program programs[] = {{{table}{{0, 0}}}};\n")
    return "\n".join(lines), owners


def call(b, kernel, case, layouts, overlap):
    """Allocates exactly what a case may touch, and calls the kernel on it."""
    # Each array's buffer is named after an array, and it starts at an offset there.
    homes = {layout.array: (layout, 0) for layout in layouts}
    if overlap:
        host, guest = overlap
        row = case.value(host.widths[-1]) if host.widths else 5
        far = host.span(case)[1] - guest.span(case)[0]
        homes[guest.array] = host, b.pick(0, 0, 1, -1, 3, -9, row, -row, far, far + 1)
    spans = {}
    for layout in layouts:
        home, offset = homes[layout.array]
        spans.setdefault(home.array, []).extend(
            end + offset for end in layout.span(case)
        )

    code = ""
    for array, ends in spans.items():
        element = homes[array][0].element
        fill = FILLS.get(array.element, "Bytes")
        size = f"{max(ends) - min(ends) + 1} * sizeof({element})"
        code += f"{element} *{array.name} = fresh({fill}, {size}); "
    pointers = [
        f"(void *)({home.array.name} + {offset - min(spans[home.array])})"
        for home, offset in homes.values()
    ]
    alpha = b.literal(0.6) if b.is_float else "1"
    arguments = ", ".join([*map(str, case.sizes.values()), alpha, *pointers])
    return f"  {{ {code}{kernel}({arguments}); printHash(); }}"


def calls(b, kernel, cases, layouts):
    lines = [call(b, kernel, case, layouts, None) for case in cases]
    pairs = [
        (host, guest)
        for host in layouts
        for guest in layouts
        if host is not guest and host.array.written and host.element == guest.element
    ]
    if pairs:
        lines += [call(b, kernel, case, layouts, b.pick(*pairs)) for case in cases[1:3]]
    return lines


def keep_scalars(b):
    """Stores some scalars and indices, so that they outlive the loops."""
    text = "\n".join(b.lines)
    names = [name for name in SCALARS if name in text]
    if b.declares_indices_first:
        names += [f"(ELEMENT){index}" for index in INDICES]
    if b.chance(0.5):
        out = b.array(1)
        out.written = True
        for position, name in enumerate(name for name in names if b.chance(0.6)):
            b.emit(f"{b.at(out, position)} = {name};")


def choose_index_type(b, cases):
    """Unsigned indices suit only the cases where no limit or subscript is negative."""
    if b.wants_unsigned and all(case.is_natural for case in cases[1:]):
        if not cases[0].is_natural:
            cases[0] = cases[1]
        unsigned = b.pick("unsigned", "size_t")
        return unsigned, unsigned
    return b.pick(
        *[("int", "int")] * 7, ("long", "long"), ("long", "int"), ("short", "int")
    )


def generate(seed):
    b = Builder(Random(seed))
    family = freeform
    if not b.chance(FREEFORM_SHARE):
        (family,) = b.random.choices(list(FAMILIES), list(FAMILIES.values()))
    family(b)
    keep_scalars(b)

    cases = choose_cases(b)
    index_type, size_type = choose_index_type(b, cases)
    layouts = [choose_layout(b, cases, array) for array in b.arrays if array.accesses]
    passed = [layout for layout in layouts if layout.kind != "local"]
    for case in cases:
        choose_leading_dimension(b, case, passed)

    names = {
        "INDEX": index_type,
        "ELEMENT": b.element,
        "RECORD": f"struct Record{seed}",
    }
    for layout in layouts:
        for access in layout.array.accesses:
            names[access.token] = layout.text(access.subscripts, b.random)

    def resolve(text):
        return re.sub(
            r"@\w+@|INDEX|ELEMENT|RECORD", lambda m: resolve(names[m[0]]), text
        )

    kernel = f"kernel{seed}"
    parameters = [f"{size_type} {name}" for name in cases[0].sizes]
    parameters += ["ELEMENT alpha", *(layout.declaration() for layout in passed)]
    head = [
        f"// Seed {seed}: {family.__name__}",
        f"RECORD {{ ELEMENT {', '.join(FIELDS)}; }};",
        f"__attribute__((noinline)) void {kernel}({', '.join(parameters)}) {{",
        f"  ELEMENT {', '.join(f'{name} = alpha' for name in SCALARS)};",
        *(f"  {layout.declaration()}" for layout in layouts if layout not in passed),
    ]
    if b.declares_indices_first:
        head.append(f"  INDEX {', '.join(f'{index} = 0' for index in INDICES)};")
    return Program(
        seed,
        family.__name__,
        resolve("\n".join(head)),
        tuple(map(resolve, b.lines)),
        tuple(map(resolve, calls(b, kernel, cases, passed))),
    )
