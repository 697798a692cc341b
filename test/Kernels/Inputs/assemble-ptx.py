"""Assembles and prints each PTX image in the LLVM IR on the standard input."""

import re
import subprocess
import sys
from pathlib import Path

strings = re.findall(r'c"([^"]*\.target sm_[^"]*)"', sys.stdin.read())
assert strings
for string in strings:
    ptx = re.sub(r"\\(..)", lambda code: chr(int(code[1], 16)), string)
    file = Path(sys.argv[1] + ".ptx")
    file.write_text(ptx)
    subprocess.run(["ptxas", "-arch=sm_90", file, "-o", f"{file}.cubin"], check=True)
    print(ptx)
