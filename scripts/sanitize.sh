#!/usr/bin/env bash
# Builds the tests with a sanitizer and runs them: scripts/sanitize.sh (asan | asan-parsers | tsan) TARGETS [CTEST OPTION...]
# TARGETS is "all", or some test programs, such as "ir_tests lang_tests".
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..
source "$root/scripts/build.sh"
folder=$(readlink -f "$root")/build-$1
build "$folder" "$2" --preset "$1"

# Reports go to files, so that one from a command is seen even where its test expects that command to fail.
rm -rf "$folder/reports" && mkdir "$folder/reports"
options=log_path=$folder/reports/report:print_suppressions=0
export ASAN_OPTIONS=$options:malloc_context_size=8:quarantine_size_mb=32 UBSAN_OPTIONS=$options:print_stacktrace=1
export LSAN_OPTIONS=suppressions=$root/tests/others-leaks.txt TSAN_OPTIONS=$options
# Open MPI leaks from components that it has unloaded, which no suppression can name. This is for its ranks alone.
export OMPI_MCA_mca_base_env_list=LSAN_OPTIONS=detect_leaks=0

# Older sanitizers cannot start under the address randomisation of newer kernels.
fixed_addresses=(setarch -R)
setarch -R true 2>/dev/null || fixed_addresses=()

status=0
"${fixed_addresses[@]}" ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:3}" || status=$?
if grep -rq SUMMARY "$folder/reports"; then
  grep -rl SUMMARY "$folder/reports" | head -n 5 | xargs cat
  status=1
fi
exit $status
