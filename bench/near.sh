#!/usr/bin/env bash
# Measures `quern near` on the Engine Yard contest: bench/near.sh DEVICE WORDS [PART...]
# The parts are start, rate, pacing, sharing and growth. LONG is the seconds of growth's second run.
source "$(dirname "$(readlink -f "$0")")/common.sh"
near=("$quern" near --phrase 'I would much rather hear more about your whittling project' --words "$1" --device "$device" --fresh)
shift
isolate

# measure SECONDS [OPTION...]: the rate of the whole run, and the host's load once it is under way.
measure() {
  rm -rf "$work/out" "$work/quern/jobs"
  label "$1 s ${*:2}"
  "${near[@]}" --json --quiet --time "$@" >"$work/out" 2>"$work/err" &
  local pid=$! cores peak
  until [ -s "$work/out" ]; do kill -0 $pid && sleep 0.05 || exit; done
  cores=$(cores_of $pid $(($1 - 1)))
  peak=$(awk '/VmHWM/ { print int($2 / 1024) }' /proc/$pid/status)
  wait $pid
  printf '%.4g H/s, %s cores, %d MiB, checkpoint %d B\n' "$(tail -n 1 "$work/out" | field rate)" "$cores" "$peak" \
    "$(cat "$work"/quern/jobs/*/checkpoint | wc -c)"
  grep settled "$work/err" || true
}

part_start() {
  for _ in 1 2 3; do
    forget_kernels
    label "First result, with an empty kernel cache"
    local began=${EPOCHREALTIME/./}
    "${near[@]}" --within 70 --quiet | { read -r _ && echo "$(((${EPOCHREALTIME/./} - began) / 1000)) ms" && cat >/dev/null; }
  done
}

part_rate() { measure "$seconds"; }

part_pacing() {
  measure "$seconds" --profile
  measure "$seconds" --slice 10ms --profile
  measure "$seconds" --checkpoint-every 1s
}

# Launch lengths, in ms and ten a second, while a second process runs for three seconds.
part_sharing() {
  (sleep 2 && "${near[@]}" --seed 1 --time 3s --quiet >/dev/null) &
  "${near[@]}" --time 7s --json --quiet --profile --status-every 100ms | field launch_seconds | awk '{ printf "%.0f ", 1000 * $1 }'
  echo
  wait
}

part_growth() { measure 6 && measure "${LONG:-60}"; }

run_parts ${*:-start rate pacing}
