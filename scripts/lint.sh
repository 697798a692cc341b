#!/bin/bash
# Usage: lint.sh check|format
# Runs every linter, even after one has failed; or reformats all code in place.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install.sh lint
venv=build/venv
if ! cmp -s scripts/requirements.txt $venv/requirements.txt; then
  /usr/bin/python3 -m venv $venv
  $venv/bin/pip install --quiet --requirement scripts/requirements.txt
  cp scripts/requirements.txt $venv
fi

# The project's files that match the patterns, committed or not.
files() {
  git ls-files --cached --others --exclude-standard -- "$@" |
    while read -r file; do [[ ! -f $file ]] || echo "$file"; done
}
mapfile -t sources < <(files '*.c' '*.cpp')
mapfile -t headers < <(files '*.h')
mapfile -t typed < <(files '*.py' '*.pyi' ':!test/')

if [[ ${1-} == format ]]; then
  clang-format-22 -i "${sources[@]}" "${headers[@]}"
  $venv/bin/ruff check --quiet --select I --fix
  $venv/bin/ruff format --quiet
  exit
fi

failed=()
clang-format-22 --dry-run --Werror "${sources[@]}" "${headers[@]}" ||
  failed+=(clang-format)
$venv/bin/ruff format --quiet --check || failed+=("ruff format")
$venv/bin/ruff check --quiet || failed+=("ruff check")
$venv/bin/mypy --no-error-summary "${typed[@]}" || failed+=(mypy)
scripts/tidy.py build "${sources[@]}" || failed+=(clang-tidy)

if ((${#failed[@]})); then
  printf 'lint: %s failed\n' "${failed[@]}"
  exit 1
fi
echo "lint: clean"
