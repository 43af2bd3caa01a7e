#!/usr/bin/env bash
# Runs clang-tidy on all code, or on some folders: scripts/lint.sh BUILD-FOLDER [FOLDER...]
# Most of its time goes on the standard headers, so it reads the library as one file, and the tests as another.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
work=$1/lint
flags=(-std=c++20 -w -ferror-limit=5 -fno-caret-diagnostics -I. -Iinclude -Isrc -Itests "-I$1/text" -DASMJIT_STATIC
   '-DQUERN_VERSION="0"' -DOMPI_SKIP_MPICXX $(mpicxx --showme:compile 2>/dev/null || true))
shift
rm -rf "$work" && mkdir -p "$work"

programs=()
for file in $(find ${*:-src flac tests examples cmake} -name '*.cpp' | sort); do
  folder=${file%/*}
  case $file in
    src/*) unit=src ;;
    tests/*_test.cpp) # a copy, in which each folder has a namespace for its private names
      unit=tests
      mkdir -p "$work/$folder"
      sed "s/^namespace quern::test {/namespace quern::test::of_${folder##*/} {/" "$file" >"$work/$file"
      file=$work/$file
      ;;
    examples/*) programs+=("$file") && continue ;; # each has its own main
    *) unit=${folder//\//-} ;;
  esac
  [[ -f $work/$unit.cpp || $unit != @(src|tests*) ]] || echo '#define QUERN_INSIDE' >"$work/$unit.cpp"
  echo "#include \"$file\"" >>"$work/$unit.cpp"
done

shopt -s nullglob
printf '%s\n' "$work"/*.cpp "${programs[@]}" |
  xargs -P "$(nproc)" -I UNIT clang-tidy --quiet --config-file=.clang-tidy UNIT -- "${flags[@]}" |
  sed -E 's,^[^:]*/lint/tests/,tests/,'
