#!/usr/bin/env bash
# Runs clang-tidy on all code: scripts/lint.sh BUILD-FOLDER [FOLDER...]
# Most of its time goes on the standard headers, so it reads each folder as one file, as the build does.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
build=$1
shift
mkdir -p "$build/lint"
flags=(-std=c++20 -w -ferror-limit=5 -fno-caret-diagnostics -I. -Iinclude -Isrc -Itests "-I$build/text" -DASMJIT_STATIC
   '-DQUERN_VERSION="0"' -DOMPI_SKIP_MPICXX $(mpicxx --showme:compile 2>/dev/null || true))
for folder in ${*:-src/* flac flac/input tests/*/ examples cmake cmake/parent}; do
  unit=$build/lint/${folder//\//-}.cpp
  rm -f "$unit"
  compgen -G "$folder/*.cpp" >/dev/null || continue
  if [ "$folder" = examples ]; then # programs, each with its own main
    printf '%s\n' examples/*.cpp
  else
    [[ $folder = @(cmake|flac|python)* ]] || echo '#define QUERN_INSIDE' >"$unit"
    printf '#include "%s"\n' "$folder"/*.cpp >>"$unit"
    echo "$unit"
  fi
done | xargs -P "$(nproc)" -I UNIT clang-tidy --quiet --config-file=.clang-tidy UNIT -- "${flags[@]}"
