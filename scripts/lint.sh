#!/usr/bin/env bash
# Runs clang-tidy on all code: scripts/lint.sh BUILD-FOLDER [FOLDER...]
# Most of its time goes on the standard headers, so each folder is read as one file. That makes it four times as
# fast, and means that names private to one file must differ within a folder.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
build=$1
shift
mkdir -p "$build/lint"
flags=(-std=c++20 -w -ferror-limit=5 -fno-caret-diagnostics -I. -Iinclude -Isrc -Itests "-I$build/text" -DASMJIT_STATIC '-DQUERN_VERSION="0"'
  -DOMPI_SKIP_MPICXX $(mpicxx --showme:compile 2>/dev/null || true))
# Each of these has a twin with the same private names.
twins=(src/device/opencl.cpp src/emit/neon_assembler.cpp src/search/pbkdf2_worker.cpp tests/runner_test.cpp)
unit() {
  printf '#include "%s"\n' "${@:2}" >"$build/lint/$1.cpp"
  echo "$build/lint/$1.cpp"
}
{
  for folder in ${*:-tests src/* tests/neon}; do
    unit "${folder//\//-}" $(printf '%s\n' "$folder"/*.cpp | grep -vxF "$(printf '%s\n' "${twins[@]}")")
  done
  unit twins "${twins[@]}"
} | xargs -P "$(nproc)" -I UNIT clang-tidy --quiet --config-file=.clang-tidy UNIT -- "${flags[@]}"
