"""The compiler, through its C API. It is loaded only when the cache misses."""

import ctypes
import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._errors import CompileError, NuError, Place

LIBRARY = (Path(__file__).parent / "lib" / "libNu.so.1").resolve()
_SEVERITIES = ("note", "remark", "warning", "error")
_REFUSALS = (2, 3)  # NuBadArgument and NuCompileError


class _Module(ctypes.Structure):
    _fields_ = (("id", ctypes.c_uint64),)


class _Diagnostic(ctypes.Structure):
    _fields_ = (
        ("severity", ctypes.c_int),
        ("file", ctypes.c_char_p),
        ("line", ctypes.c_uint),
        ("column", ctypes.c_uint),
        ("message", ctypes.c_char_p),
    )


_Handler = ctypes.CFUNCTYPE(None, ctypes.POINTER(_Diagnostic), ctypes.c_void_p)


@functools.cache
def _load() -> ctypes.CDLL:
    library = ctypes.CDLL(str(LIBRARY))
    library.nuGetLastError.restype = ctypes.c_char_p
    return library


def compile_to_library(text: str, options: Mapping[str, str], path: Path) -> str:
    """Writes a shared library to `path`, and gives the report."""
    library, module = _load(), _Module()
    lines: list[str] = []
    errors: list[Place] = []

    def receive(pointer: Any, _: Any) -> None:
        found = pointer.contents
        place = Place(os.fsdecode(found.file), found.line, found.column)
        severity = _SEVERITIES[found.severity]
        message = found.message.decode(errors="replace")
        lines.append(f"{place.file}:{place.line}:{place.column}: {severity}: {message}")
        if severity == "error":
            errors.append(place)

    def check(status: int) -> None:
        if status:
            message = os.fsdecode(library.nuGetLastError())
            shown = [place.show() for place in errors[:1]]
            kind = CompileError if status in _REFUSALS else NuError
            raise kind("\n".join([message, *shown]))

    handler, source = _Handler(receive), text.encode()
    check(library.nuModuleCreate(ctypes.byref(module)))
    try:
        check(library.nuModuleSetHandler(module, handler, None))
        for name, value in {**options, "report": "on"}.items():
            check(library.nuModuleSetOption(module, name.encode(), os.fsencode(value)))
        check(
            library.nuModuleParse(module, source, ctypes.c_size_t(len(source)), b"<nu>")
        )
        check(library.nuModuleEmit(module, b"shared", os.fsencode(path)))
    finally:
        library.nuModuleDestroy(module)
    return "\n".join(lines)


@functools.cache
def load_runtime() -> ctypes.CDLL:
    runtime = ctypes.CDLL(str(LIBRARY.with_name("libnurt.so")))
    address, size = ctypes.c_void_p, ctypes.c_size_t
    runtime.nu_target_problem.restype = ctypes.c_char_p
    runtime.nu_buffer_create.argtypes = [size]
    runtime.nu_buffer_destroy.argtypes = runtime.nu_buffer_data.argtypes = [address]
    runtime.nu_buffer_write.argtypes = [address, size, size]
    runtime.nu_buffer_create.restype = runtime.nu_buffer_data.restype = address
    return runtime


def check_target(targets: str) -> None:
    """The runtime would end the process if it found no device."""
    names = targets.split(",")
    if "cpu" in names:
        return
    problems = []
    for name in names:
        problem = load_runtime().nu_target_problem(name.encode())
        if problem is None:
            return
        problems.append(f"{name}: {os.fsdecode(problem)}")
    raise NuError(f"no device: {'; '.join(problems)}")
