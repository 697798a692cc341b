"""What this process and its machine are like."""

import functools
import itertools
import linecache
import sys
from pathlib import Path
from types import CodeType, FunctionType
from weakref import WeakKeyDictionary

# The lines of each decorated function's file, in case it is edited later.
remembered_sources: WeakKeyDictionary[CodeType, list[str]] = WeakKeyDictionary()
_CPU_FIELDS = ("model name", "flags", "cache size", "Features", "CPU part")


@functools.cache
def describe_cpu() -> str:
    with Path("/proc/cpuinfo").open() as file:
        first = itertools.takewhile(str.strip, file)
        return "".join(line for line in first if line.startswith(_CPU_FIELDS))


@functools.cache
def has_fma() -> bool:
    return not {"fma", "asimd"}.isdisjoint(describe_cpu().split())


def read_source(function: FunctionType) -> list[str]:
    file = function.__code__.co_filename
    if file == "<string>" and "-c" in sys.orig_argv[:-1]:
        return sys.orig_argv[sys.orig_argv.index("-c") + 1].splitlines(keepends=True)
    linecache.checkcache(file)
    return linecache.getlines(file, function.__globals__)
