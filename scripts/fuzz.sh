#!/usr/bin/env bash
# Fuzzes the parsers under AddressSanitizer and UBSan: scripts/fuzz.sh [CPU-SECONDS-EACH [TARGET...]]
# With 0 it only builds, which needs clang-14 and libclang-rt-14-dev. Logs, corpora and inputs that break a parser stay
# in build-fuzz. Once such a bug is mended, its input goes into tests/fuzz/seeds, where the tests replay it.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
seconds=${1:-180} targets=${*:2} build=build-fuzz
flags="-gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"

[ -f $build/build.ninja ] ||
  cmake -S . -B $build -G Ninja -DCMAKE_CXX_COMPILER=clang++-14 -DCMAKE_BUILD_TYPE=None -DQUERN_QUICK=ON -DQUERN_TESTS=ON \
    "-DCMAKE_CXX_FLAGS=$flags" >&2
cmake --build $build --target fuzz >&2

((seconds > 0)) || exit 0

QUERN_FUZZ_SCRATCH=$(mktemp -d -p /dev/shm) # in memory, since the targets sync their files
export QUERN_FUZZ_SCRATCH UBSAN_OPTIONS=print_stacktrace=1 ASAN_OPTIONS=malloc_context_size=2:quarantine_size_mb=32
export LSAN_OPTIONS=suppressions=tests/others-leaks.txt
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$QUERN_FUZZ_SCRATCH"' EXIT
status=0
for target in ${targets:-$(ls tests/fuzz/seeds)}; do
  mkdir -p "$build/corpus/$target"
  log=$build/$target.log used=0
  # The seeds' words, and numbers at which something overflows, go into inputs whole.
  LC_ALL=C grep -ahoE '[A-Za-z_][A-Za-z0-9_]+' "tests/fuzz/seeds/$target"/* | cut -c-60 | sort -u |
    cat - <(printf '%s\n' 256 1024 16384 2147483648 4294967295 18446744073709551615) | sed 's/.*/"&"/' >$build/words
  QUERN_FUZZ_TARGET=$target $build/tests/fuzz -dict=$build/words -max_len=1024 -timeout=100 -rss_limit_mb=3072 \
    -malloc_limit_mb=512 -print_final_stats=1 "-artifact_prefix=$build/$target-" \
    "$build/corpus/$target" "tests/fuzz/seeds/$target" 2>"$log" &
  # libFuzzer's own limit is by the wall clock, which says little on a busy machine.
  while now=$(ps -o cputimes= -p $!) && ((used = now, used < seconds)); do sleep 1; done
  kill -USR1 $! 2>/dev/null || true
  verdict=ok
  wait $! || verdict="FAILED, see $log" status=1
  echo "$target: $(awk '/number_of_executed_units/ {print $2}' "$log") inputs in $used s of CPU time: $verdict"
done
exit $status
