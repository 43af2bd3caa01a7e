#!/usr/bin/env bash
# Measures `quern near` end to end, for the figures in docs/performance.md.
#
#   bench/near.sh DEVICE WORDS [PART...]     parts: start rate manners sharing growth peer
set -euo pipefail
quern=${QUERN:-$(dirname "$0")/../build/quern}
device=$1 words=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_STATE_HOME=$work/state XDG_CACHE_HOME=$work/cache CUDA_CACHE_DISABLE=1
near=("$quern" near --phrase 'I would much rather hear more about your whittling project' --words "$words"
  --device "$device" --fresh)

field() { sed -n "s/.*\"$1\":\([^,}]*\).*/\1/p"; }

# The processor time of all a process's threads, in nanoseconds.
busy() { cat /proc/"$1"/task/*/schedstat | awk '{ sum += $1 } END { printf "%.0f", sum }'; }

# measure SECONDS [OPTION...]: the rate of the whole run, and the host's load once it is under way.
measure() {
  local seconds=$1
  shift
  rm -rf "$work/out" "$work/state"
  "${near[@]}" --json --quiet --time "${seconds}s" "$@" >"$work/out" 2>"$work/err" &
  local pid=$! before start
  until [ -s "$work/out" ] || ! kill -0 $pid; do sleep 0.05; done
  before=$(busy $pid) start=$(date +%s%N)
  sleep $((seconds - 1))
  local load=$((1000 * ($(busy $pid) - before) / ($(date +%s%N) - start))) peak
  peak=$(awk '/VmHWM/ { print int($2 / 1024) }' /proc/$pid/status)
  wait $pid
  printf '%-36s %.4g H/s, %d.%03d cores, %d MiB, checkpoint %d B\n' "${seconds}s $*" \
    "$(tail -1 "$work/out" | field rate)" $((load / 1000)) $((load % 1000)) "$peak" \
    "$(cat "$work"/state/quern/jobs/*/checkpoint | wc -c)"
  grep settled "$work/err" || true
}

start() {
  for _ in 1 2 3; do
    rm -rf "$work/cache"
    local began
    began=$(date +%s%N)
    "${near[@]}" --within 70 --quiet | {
      read -r _
      echo "first result with an empty cache: $((($(date +%s%N) - began) / 1000000)) ms"
    }
  done
}

rate() { measure 10; }

manners() {
  measure 10 --profile
  measure 10 --slice 10ms --profile
  measure 10 --checkpoint-every 1s
}

# Launch lengths, in ms and ten a second, while a second process runs for three seconds.
sharing() {
  (sleep 2 && "${near[@]}" --seed 1 --time 3s --quiet >/dev/null) &
  "${near[@]}" --time 7s --json --quiet --profile --status-every 100ms | field launch_seconds | awk '{ printf "%.0f ", 1000 * $1 }'
  echo
  wait
}

growth() { measure 6 && measure 60; }

peer() {
  command -v hashcat >/dev/null || { echo "hashcat is not installed" && return; }
  hashcat -b -m 100 --force --quiet | grep Speed
}

[ $# -gt 0 ] || set -- start rate manners
for part in "$@"; do "$part"; done
