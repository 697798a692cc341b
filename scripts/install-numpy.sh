#!/bin/bash
# Usage: install-numpy.sh BUILD
# Makes BUILD/python-venv, with what the tests of the Python package need.
set -euo pipefail

requirements=$(dirname "$0")/../test/Python/requirements.txt
venv=$1/python-venv
cmp -s "$requirements" "$venv/requirements.txt" && exit

# The extension fits only the interpreter that CMake has found.
python=$(sed -n 's/^config.python = r"\(.*\)"$/\1/p' "$1/test/lit.site.cfg.py")
"$python" -m venv --clear "$venv"
"$venv/bin/pip" install --quiet --requirement "$requirements"
cp "$requirements" "$venv"
