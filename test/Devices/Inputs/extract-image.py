"""Prints the PTX or SPIR-V that the LLVM IR on the standard input embeds."""

import re
import sys

(escaped,) = re.findall(
    rb'c"([^"]*\.entry [^"]*|\\03\\02#\\07[^"]*)"', sys.stdin.buffer.read()
)
sys.stdout.buffer.write(
    re.sub(
        rb"\\([0-9A-F]{2}|\\)",
        lambda code: code[1] if code[1] == b"\\" else bytes([int(code[1], 16)]),
        escaped,
    )
)
