#!/usr/bin/env bash
# Measures `quern prime`: bench/prime.sh DEVICE [PART...]
# The parts are start, sizes, host, whole, steps, gcd, stage2 and integer. EXPONENT is the P of most, EXPONENTS those of
# sizes, gcd and integer, WINDOW the seconds of host, and ARITHMETIC the --arithmetic of all but integer.
source "$(dirname "$(readlink -f "$0")")/common.sh"
source "$bench/forge.sh"
isolate
record=${EXPONENT:-136279841}

prime=("$quern" prime --device "$device" --fresh --dir "$work" --arithmetic "${ARITHMETIC:-fp64}")
microseconds() { awk '{ printf "%.1f us a step\n", 1e6 / $1 }'; }

# One squaring and its check, whole command.
part_start() {
  forget_kernels
  for cache in empty full; do
    label "The first squaring, cache $cache"
    cost_of "${prime[@]}" "$record" --iterations 1
  done
  label "36 squarings and their check, mostly waiting, seconds"
  "${prime[@]}" "$record" --iterations 36 --quiet --json | tail -n 1 | field seconds
}

median_second() {
  label "P = $*"
  may_miss "${prime[@]}" "$@" --json --quiet --status-every 1s --time "$seconds" | grep '"status",' | field rate |
    median | microseconds
}

part_sizes() { for p in ${EXPONENTS:-87005279 228000037}; do median_second "$p"; done; }
part_steps() { for kind in "" --wagstaff "--pm1 --b1 1000000 --b2 30000000"; do median_second "$record" $kind; done; }

part_integer() {
  local prime=("${prime[@]:0:${#prime[@]}-1}" integer)
  for p in ${EXPONENTS:-87005279 $record 228000037}; do median_second "$p"; done
  echo "With the shared memory of a GeForce card, if the device is CUDA's:"
  QUERN_CUDA_SHARED_KIB=99 median_second "$record"
}

# Over a window of a whole test that holds copies of the state, a checkpoint and a Gerbicz check.
part_host() {
  local window=${WINDOW:-33}
  : >"$work/events"
  "${prime[@]}" "$record" --json --profile --status-every 1s --time $((window + 3)) >"$work/events" 2>"$work/log" &
  until grep -q '"rate":[1-9]' "$work/events"; do kill -0 $! && sleep 0.1 || exit; done
  label "Host cores, over $window s" && cores_of $! "$window" && echo
  if command -v nvidia-smi >/dev/null; then nvidia-smi --query-gpu=memory.used,power.draw,clocks.sm --format=csv,noheader; fi
  may_miss wait $!
  label "Over the run" && tail -n 1 "$work/events" | field rate | microseconds
  grep -E ', (square|carry|split|join) |warning' "$work/log"
}

part_whole() {
  for number in "${MERSENNE:-1257787}" "${WAGSTAFF:-986191} --wagstaff"; do
    label "The whole test of $number, seconds"
    "${prime[@]}" $number --quiet --json | tail -n 1 | field seconds
  done
}

# With such bounds, nearly all the time goes on the GCDs.
part_gcd() {
  for p in ${EXPONENTS:-86005021 $record}; do
    label "All of a P-1 with tiny bounds, P = $p"
    cost_of "${prime[@]}" "$p" --pm1 --b1 100 --b2 200
  done
}

# From its first word to its last product, beside the GCD of stage 1.
part_stage2() {
  local p=$record b1=1000000 b2=30000000
  pm1=("$quern" prime "$p" --device "$device" --pm1 --b1 $b1 --b2 $b2 --dir "$work" --arithmetic "${ARITHMETIC:-fp64}")
  size=$(may_miss "${pm1[@]}" --time 1ms --json --quiet | tail -n 1 | field space)
  steps=$((size - 1 - (b2 - b1)))
  forge_checkpoint "$work" "pm1 1 2^$p-1 / 1 B1 $b1 B2 $b2" "$p" "$size" $steps "1 0 $steps $steps 0 0" >/dev/null
  exec 3< <(exec "${pm1[@]}" --status-every 500ms 2>&1)
  while read -r line <&3 && [[ $line != *"waiting for the GCD"* && $line != finished* ]]; do
    if [[ $line == *"stage 2 from"* ]]; then start=$EPOCHREALTIME; fi
    if [[ $line != "stage 2, "* ]]; then echo "$line"; fi
  done
  awk -v a="$start" -v b="$EPOCHREALTIME" 'BEGIN { printf "%.1f s: %.1f us for each of 1,779,361 primes\n", b - a, (b - a) / 1.779361 }'
  kill $! 2>/dev/null && cat <&3 | tail -n 1
}

run_parts ${*:-start sizes host whole steps gcd stage2 integer}
