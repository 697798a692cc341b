# ruff: noqa: F821
import os
import shutil
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent

config.name = "Nu"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".c", ".cpp", ".f", ".f90", ".F90", ".ll", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = os.path.join(config.nu_binary_dir, "test")
config.environment["PATH"] = os.pathsep.join(
    [
        os.path.join(config.nu_binary_dir, "bin"),
        config.llvm_tools_dir,
        os.environ["PATH"],
    ]
)
# Tests run side by side, often with more threads than cores.
config.environment["OMP_WAIT_POLICY"] = "passive"

# `UNSUPPORTED: sanitized` marks the tests that `make check-sanitized` skips.
if config.sanitizer_library:
    config.available_features.add("sanitized")
    config.environment["LD_PRELOAD"] = config.sanitizer_library
    # Clang leaks on purpose. LLVM's allocators poison memory that its
    # uninstrumented code then reuses. Tests fault and exhaust memory on purpose.
    config.environment["ASAN_OPTIONS"] = (
        "abort_on_error=1:detect_leaks=0:allow_user_poisoning=0:"
        "handle_segv=0:handle_sigfpe=0:allocator_may_return_null=1"
    )
    config.environment["UBSAN_OPTIONS"] = "abort_on_error=1:print_stacktrace=1"

# `--param cc=PATH` runs the tests that compare bits on another compiler.
compiler = lit_config.params.get("cc", "nu-cc")
config.substitutions += [
    ("%same-as-clang", f"bash {tests}/Inputs/same-as-clang.sh {compiler} %s %t"),
    ("%same-as-cxx", f"bash {tests}/Inputs/same-as-clang.sh nu-c++ %s %t"),
    ("%same-as-flang", f"bash {tests}/Inputs/same-as-clang.sh nu-fc %s %t"),
    ("%nu-cc", compiler),
    ("%nu-tools", os.path.join(config.nu_binary_dir, "bin")),
    ("%python", sys.executable),
    ("%root", str(tests.parent)),
    ("%binary-dir", config.nu_binary_dir),
]

# With `REQUIRES: avx512`, a host that lacks it reports the test as skipped.
cpu_flags = set(Path("/proc/cpuinfo").read_text().split())
cpu_features = {
    "avx2": {"avx2", "fma", "bmi2"},
    "avx512": {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"},
}
config.available_features.add(os.uname().machine)
config.available_features.update(
    feature for feature, flags in cpu_features.items() if flags <= cpu_flags
)

# With `REQUIRES: opencl`, a test runs on the PoCL that `make check` installs:
# on one device, or on two under `%two-devices`.
pocl = Path(config.nu_binary_dir, "pocl")
config.environment["OCL_ICD_VENDORS"] = str(pocl / "etc/OpenCL/vendors")
config.environment["POCL_CACHE_DIR"] = os.path.join(config.test_exec_root, "pocl")
config.substitutions.append(
    ("%two-devices", "env POCL_DEVICES='cpu cpu' NU_DEVICE=opencl:0,opencl:1")
)
if any(pocl.glob("installed-*")):
    config.available_features.add("opencl")
config.substitutions.append(
    ("%same-on-device", f"bash {tests}/Devices/Inputs/same-on-device.sh %s %t")
)

# With `REQUIRES: numpy`, a test runs in the environment that `make check` makes.
venv = Path(config.nu_binary_dir, "python-venv")
if (venv / "requirements.txt").exists():
    config.available_features.add("numpy")
with_nu = (
    f"env NU_CACHE_DIR=%t.cache  "
    f"PYTHONPATH={config.nu_binary_dir}/python:{tests}/Python/Inputs {venv}/bin/python"
)
config.substitutions += [
    ("%with-nu", with_nu),
    ("%pytest", f"{with_nu} -m pytest -q -p no:cacheprovider --basetemp=%t.tmp"),
    ("%venv", str(venv)),
]

# It hangs if the sanitizers are preloaded.
if shutil.which("chromium-headless-shell") and not config.sanitizer_library:
    config.available_features.add("browser")

# Optional parts of the vendors' toolkits.
if shutil.which("ptxas"):
    config.available_features.add("ptxas")
config.available_features.update(
    name for name, file in config.math_libraries.items() if Path(file).is_file()
)
