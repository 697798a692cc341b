#!/bin/bash
# Usage: install.sh build|check|fuzz|bench|lint
# Installs the Debian packages that the task needs, if any is missing.
set -euo pipefail

case ${1-} in
build)
  packages=(
    ccache cmake ninja-build python3 python3-dev clang-22 lld-22 llvm-22-dev llvm-22-tools
    libmlir-22-dev mlir-22-tools libpolly-22-dev libomp-22-dev
    flang-22 libclang-22-dev libclang-cpp22-dev libzstd-dev zlib1g-dev opencl-c-headers
    rocm-device-libs
  )
  ;;
check)
  packages=(
    chromium-headless-shell gcc gfortran ghdl graphviz libclang-rt-22-dev
    libopenmpi-dev ocl-icd-libopencl1 openmpi-bin pkgconf python3-venv spirv-tools
  )
  ;;
fuzz) packages=(csmith libcsmith-dev libclang-rt-22-dev) ;;
bench) packages=(gcc libopenblas-dev) ;;
lint) packages=(clang-format-22 clang-tidy-22 git libopenmpi-dev python3-venv) ;;
*)
  echo "usage: $0 build|check|fuzz|bench|lint" >&2
  exit 2
  ;;
esac

if ! command -v dpkg-query >/dev/null; then
  echo "Not a Debian system; assuming the equivalents of: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing ${missing[*]}"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
((EUID == 0)) || apt=(sudo "${apt[@]}")
"${apt[@]}" update
"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
