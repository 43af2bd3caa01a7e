#!/usr/bin/env bash
# Makes a virtual environment with what builds and checks the Python package, and prints its folder.
set -euo pipefail
tools=(nanobind==3.1.0 mypy==2.5.0 ruff==0.17.8 pytest==9.2.0)
folder=${XDG_CACHE_HOME:-$HOME/.cache}/quern-tests/python-$({ echo "${tools[*]}" && python3 -VV; } | md5sum | cut -c-8)
if [ ! -f "$folder/is-whole" ]; then
  python3 -m venv --clear --without-pip "$folder"
  python3 -m pip --python "$folder/bin/python" install --quiet --disable-pip-version-check --no-compile "${tools[@]}"
  touch "$folder/is-whole"
fi >&2 </dev/null
echo "$folder"
