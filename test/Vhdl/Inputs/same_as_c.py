"""Usage: same_as_c.py KERNELS.c FOLDER [FLAGS]

Runs each function of the file in C and as a circuit in GHDL, on random data, and
synthesises the circuit. `n` is a count, `k` a small offset, and each pointer leads
to the middle of an array.
"""

import ctypes
import random
import re
import struct
import subprocess
import sys
from pathlib import Path

TYPES = {
    "int8_t": ctypes.c_int8,
    "uint8_t": ctypes.c_uint8,
    "int16_t": ctypes.c_int16,
    "int": ctypes.c_int,
    "unsigned": ctypes.c_uint,
    "long": ctypes.c_long,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
}
REALS = {ctypes.c_float: ("f", 23), ctypes.c_double: ("d", 52)}
REACH = 130


def run(*command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode or "warning" in done.stdout + done.stderr:
        sys.exit(f"{command}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def draw_real(kind, is_wild):
    """Wild numbers crowd around zero, infinity, and where sums cancel or tie."""
    if not is_wild:
        return kind(random.uniform(-1, 1))
    width, fraction = 8 * ctypes.sizeof(kind), REALS[kind][1]
    top = 2 ** (width - 1 - fraction) - 1
    exponent = random.choice([0, 1, top - 1, top, top // 4] + [top // 2] * 5)
    if exponent == top // 2:
        exponent += random.choice([0, 0, 1, -1, random.randint(-fraction - 3, 3)])
    digits = random.choice([0, 1, 2**fraction - 1] + [random.getrandbits(fraction)] * 3)
    bits = (random.getrandbits(1) << width - 1) | exponent << fraction | digits
    return kind.from_buffer_copy(bits.to_bytes(width // 8, "little"))


def draw(kind, is_wild):
    if kind in REALS:
        return draw_real(kind, is_wild)
    bits = random.randint(1, 8 * ctypes.sizeof(kind)) if is_wild else 12
    return kind(random.getrandbits(bits) - 2 ** (bits - 1))


def get_bits(cell):
    return int.from_bytes(bytes(cell), "little")


def settle(kind, bits):
    """A NaN's sign and payload are unspecified."""
    raw = bits.to_bytes(ctypes.sizeof(kind), "little")
    value = struct.unpack(REALS[kind][0], raw)[0] if kind in REALS else 0
    return "nan" if value != value else bits


def compare(result, name, parameters, count):
    is_wild = name.startswith("wild")
    arguments, arrays, lines = [], {}, []
    for word, star, variable in parameters:
        kind = TYPES[word]
        if star:
            cells = (kind * (2 * REACH))(
                *(draw(kind, is_wild) for _ in range(2 * REACH))
            )
            given = [get_bits(kind(cell)) for cell in cells]
            lines += [f"{variable} {at - REACH} {b:x}" for at, b in enumerate(given)]
            arrays[variable] = kind, cells, given
            arguments.append(ctypes.byref(cells, REACH * ctypes.sizeof(kind)))
            continue
        fixed = {"n": count, "k": random.randint(-3, 3)}.get(variable)
        arguments.append(draw(kind, is_wild) if fixed is None else kind(fixed))
        lines.append(f"{variable} 0 {get_bits(arguments[-1]):x}")
    (folder / "data").write_text("\n".join(lines) + "\n")
    function = getattr(library, name)
    function.restype = TYPES.get(result)
    returned = function(*arguments)

    outputs = []
    *changes, verdict = run(
        "ghdl", "-r", f"{name}_tb", "-gdata_file=data", f"-gmemory_size={REACH}"
    ).splitlines()
    for variable, index, bits in map(str.split, changes):
        if variable in arrays:
            arrays[variable][2][int(index) + REACH] = int(bits, 16)
        elif variable == "invalid":
            assert bits == "0", name
        else:
            outputs.append(settle(TYPES[result], int(bits, 16)))
    for variable, (kind, cells, simulated) in arrays.items():
        for at, (cell, bits) in enumerate(zip(cells, simulated, strict=True)):
            wanted = settle(kind, get_bits(kind(cell)))
            assert wanted == settle(kind, bits), (name, variable, at - REACH, count)
    if result in TYPES:
        assert outputs == [settle(TYPES[result], get_bits(TYPES[result](returned)))]
    return [int(n) for n in re.search(r"passed: (\d+) \w+ in (\d+)", verdict).groups()]


source, folder, *flags = Path(sys.argv[1]).resolve(), Path(sys.argv[2]), *sys.argv[3:]
folder.mkdir(parents=True, exist_ok=True)
random.seed(1)
run("clang", "-O1", "-fwrapv", "-shared", *flags, source, "-lm", "-o", "loops.so")
library = ctypes.CDLL(folder.resolve() / "loops.so")
run("nu-cc", *flags, "--emit=vhdl", source, "-o", "loops.vhd")
run("ghdl", "-a", "loops.vhd")
heading = re.compile(r"^(\w+) (\w+)\(([^)]*)\) {", re.MULTILINE)
for result, name, text in heading.findall(source.read_text()):
    parameters = re.findall(r"(\w+) (\*?)(\w+)(?:,|$)", text)
    (few, early), (many, late) = (compare(result, name, parameters, n) for n in (0, 60))
    if not name.startswith("wild"):
        compare(result, name, parameters, 4)
    run("ghdl", "--synth", name)
    print(f"{name}: as in C, {(late - early) / (many - few):g} cycles each")
