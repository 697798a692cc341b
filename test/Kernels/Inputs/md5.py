"""Prints what examples/md5.c should, for the given number of messages."""

import hashlib
import sys

for number in range(int(sys.argv[1])):
    print(hashlib.md5(str(number).rjust(number % 120).encode()).hexdigest())
