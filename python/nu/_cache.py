"""Compiled code on disk.

The key is a hash of the IR, so it covers whatever went into that. An entry is a
shared library followed by its report and a checksum. It appears by a rename, so
processes need no lock.
"""

import ctypes
import hashlib
import os
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

from . import _capi, _host
from ._capi import Job
from ._dispatch import VERSION
from ._errors import CacheWarning, NuError

_CHECKSUM_BYTES = 32


class Program(NamedTuple):
    # Its library stays loaded until the process ends.
    entry: int
    report: str


_loaded: dict[str, Program] = {}


def _find_folder() -> Path:
    if chosen := os.environ.get("NU_CACHE_DIR"):
        return Path(chosen).absolute()
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(base, "nu").absolute()


def _make_key(job: Job) -> str | None:
    """None if the user's own code takes part, which may depend on anything."""
    paths = [*job.loaded, *filter(None, [job.options.get("schedule")])]
    if any(x.function for x in job.definitions) or any(
        path.endswith((".py", ".so")) for path in job.loaded
    ):
        return None
    compiler = _capi.LIBRARY.with_name("libNuCompiler.so").stat()
    identity = VERSION, str(_capi.LIBRARY), compiler.st_size, compiler.st_mtime_ns
    files = [Path(path).read_bytes() for path in paths]
    request = job.text, sorted(job.options.items()), job.definitions, files
    facts = identity, _host.describe_cpu(), request
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _checksum(key: str, contents: bytes) -> bytes:
    return hashlib.sha256(key.encode() + contents).digest()


def _open(path: Path, report: str) -> Program:
    try:
        library = ctypes.CDLL(str(path), mode=os.RTLD_LOCAL)
    except OSError as error:
        raise NuError(f"cannot load compiled code: {error}") from None
    return Program(ctypes.cast(library.nu_entry, ctypes.c_void_p).value or 0, report)


def _read(key: str, path: Path) -> Program | None:
    try:
        entry = path.read_bytes()
    except OSError:
        return None
    contents, checksum = entry[:-_CHECKSUM_BYTES], entry[-_CHECKSUM_BYTES:]
    if checksum != _checksum(key, contents):
        message = f"the cache entry {path} is damaged; compiling it again"
        warnings.warn(message, CacheWarning, stacklevel=5)
        return None
    return _open(path, contents.rpartition(b"\0")[2].decode(errors="replace"))


def _build(key: str, job: Job, folder: Path | None) -> Program:
    """Leaves an entry in `folder`, if there is one."""
    with tempfile.TemporaryDirectory(prefix="nu-", dir=folder) as scratch:
        path = Path(scratch, f"{key}.so")
        report = _capi.compile_to_library(job, path)
        contents = path.read_bytes() + b"\0" + report.encode(errors="replace")
        path.write_bytes(contents + _checksum(key, contents))
        program = _open(path, report)
        if folder:
            path.replace(folder / path.name)
    return program


def _fetch(key: str, job: Job) -> Program:
    folder = _find_folder()
    if program := _read(key, folder / f"{key}.so"):
        return program
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return _build(key, job, folder)
    except OSError as error:
        warnings.warn(f"cannot write to the cache: {error}", CacheWarning, stacklevel=4)
        return _build(key, job, None)


def get_program(job: Job, uses_disk: bool) -> Program:
    key = _make_key(job)
    if key is None:
        # The loader would take a second library of one path for the first.
        return _build(os.urandom(16).hex(), job, None)
    if key not in _loaded:
        if uses_disk and "write-schedule" not in job.options:
            _loaded[key] = _fetch(key, job)
        else:
            _loaded[key] = _build(key, job, None)
    return _loaded[key]
