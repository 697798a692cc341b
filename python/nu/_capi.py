"""The compiler, through its C API. It is loaded only when the cache misses."""

import ctypes
import functools
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ._errors import CompileError, NuError, Place
from ._extend import Definition, Ending

LIBRARY = (Path(__file__).parent / "lib" / "libNu.so.1").resolve()
_SEVERITIES = ("note", "remark", "warning", "error")
_OK, _BAD_ARGUMENT, _COMPILE_ERROR = 0, 2, 3


class _Handle(ctypes.Structure):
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
_Directive = ctypes.CFUNCTYPE(
    ctypes.c_int,
    _Handle,
    ctypes.POINTER(ctypes.c_char_p),
    ctypes.c_size_t,
    ctypes.POINTER(ctypes.c_int64),
    ctypes.c_size_t,
    ctypes.c_void_p,
)


class Job(NamedTuple):
    """All that the compiler is given."""

    text: str
    options: Mapping[str, str]
    loaded: Sequence[str]
    definitions: Sequence[Definition]


@functools.cache
def _load() -> ctypes.CDLL:
    library = ctypes.CDLL(str(LIBRARY))
    library.nuGetLastError.restype = ctypes.c_char_p
    return library


class _Nest(NamedTuple):
    handle: _Handle

    def describe(self) -> dict[str, Any]:
        text = ctypes.c_char_p()
        if _load().nuNestDescribe(self.handle, ctypes.byref(text)):
            raise NuError(os.fsdecode(_load().nuGetLastError()))
        facts: dict[str, Any] = json.loads(text.value or b"")
        return facts

    def apply(self, steps: str, place: Place) -> tuple[Ending, str]:
        status = _load().nuNestApply(self.handle, *_locate(steps, place))
        if status == _OK:
            return "done", ""
        reason = os.fsdecode(_load().nuGetLastError())
        return "refused" if status == _COMPILE_ERROR else "stopped", reason

    def set_reason(self, reason: str, place: Place) -> None:
        _load().nuNestSetReason(self.handle, *_locate(reason, place))


def _locate(text: str, place: Place) -> tuple[bytes, bytes, int]:
    return text.encode(errors="replace"), os.fsencode(place.file), place.line


def _run_directive(definition: Definition, nest: _Handle, *given: Any) -> int:
    arrays, array_count, numbers, number_count, _ = given
    names = [os.fsdecode(name) for name in arrays[:array_count]]
    ending = definition.run(_Nest(nest), names, numbers[:number_count])
    return {"done": _OK, "refused": _COMPILE_ERROR, "stopped": _BAD_ARGUMENT}[ending]


class _Module:
    def __init__(self) -> None:
        self.handle = _Handle()
        self.lines: list[str] = []
        self.errors: list[Place] = []
        # These must outlive the module.
        self.callbacks: list[Any] = [_Handler(self.receive)]
        self.check(_load().nuModuleCreate(ctypes.byref(self.handle)))

    def receive(self, pointer: Any, _: Any) -> None:
        found = pointer.contents
        place = Place(os.fsdecode(found.file), found.line, found.column)
        severity = _SEVERITIES[found.severity]
        message = found.message.decode(errors="replace")
        where = f"{place.file}:{place.line}:{place.column}"
        self.lines.append(f"{where}: {severity}: {message}")
        if severity == "error":
            self.errors.append(place)

    def check(self, status: int) -> None:
        if status:
            message = os.fsdecode(_load().nuGetLastError())
            shown = [place.show() for place in self.errors[:1]]
            is_refused = status in (_BAD_ARGUMENT, _COMPILE_ERROR)
            kind = CompileError if is_refused else NuError
            raise kind("\n".join([message, *shown]))

    def call(self, name: str, *arguments: Any) -> None:
        self.check(getattr(_load(), f"nuModule{name}")(self.handle, *arguments))

    def define(self, definition: Definition) -> None:
        text, *place = _locate(definition.text, definition.place)
        if not definition.function:
            self.call("Define", text, *place)
            return
        self.callbacks.append(_Directive(functools.partial(_run_directive, definition)))
        self.call("DefineDirective", text, self.callbacks[-1], None, *place)


@contextmanager
def _open(job: Job) -> Iterator[_Module]:
    module, source = _Module(), job.text.encode()
    try:
        module.call("SetHandler", module.callbacks[0], None)
        for definition in job.definitions:
            module.define(definition)
        loads = [("load", path) for path in job.loaded]
        for name, value in [*loads, *job.options.items(), ("report", "on")]:
            module.call("SetOption", name.encode(), os.fsencode(value))
        module.call("Parse", source, ctypes.c_size_t(len(source)), b"<nu>")
        yield module
    finally:
        _load().nuModuleDestroy(module.handle)


def compile_to_library(job: Job, path: Path) -> str:
    """Writes a shared library to `path`, and gives the report."""
    with _open(job) as module:
        module.call("Emit", b"shared", os.fsencode(path))
        return "\n".join(module.lines)


def analyze(job: Job, *request: str) -> tuple[str, list[str]]:
    """The analysis, and the remarks on what it leaves out."""
    with _open(job) as module:
        text = ctypes.c_char_p()
        module.call("Analyze", *map(str.encode, request), ctypes.byref(text))
        return (text.value or b"").decode(errors="replace"), module.lines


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
