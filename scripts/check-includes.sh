#!/usr/bin/env bash
# Checks that each file of the library and the programs compiles by itself: scripts/check-includes.sh BUILD-FOLDER
# The builds would hide a missing #include, since they join files and precompile headers.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
flags=(-std=c++20 -fsyntax-only -w -I. -Iinclude -Isrc "-I$1/text" -DASMJIT_STATIC '-DQUERN_VERSION="0"'
  -DOMPI_SKIP_MPICXX $(mpicxx --showme:compile 2>/dev/null || true))
# A header that comes first in its own source file is checked with that.
for file in $(find include src -name '*.h' -o -name '*.cpp'); do
  [[ $file == *.h && -f ${file%.h}.cpp && $(grep -m1 '^#include' "${file%.h}.cpp") == *"${file#src/}"* ]] || echo "$file"
done | xargs -P "$(nproc)" -n 1 clang++ "${flags[@]}" -DQUERN_INSIDE -x c++
find flac -name '*.cpp' | xargs -P "$(nproc)" -n 1 clang++ "${flags[@]}"
