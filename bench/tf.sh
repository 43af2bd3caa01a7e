#!/usr/bin/env bash
# Measures trial factoring: bench/tf.sh DEVICE [PART...]
# The parts are forms, levels and whole. EXPONENT and BITS name the level that ends at 2^BITS.
source "$(dirname "$(readlink -f "$0")")/common.sh"
isolate
exponent=${EXPONENT:-136279841} bits=${BITS:-75}

# daily BITS OPTION...
daily() {
  label "2^$(($1 - 1)) to 2^$1 ${*:2}"
  factoring_rate "$exponent" "$@" | awk '{ printf "%.0f GHz-days a day\n", $1 }'
}

part_forms() { for form in fp64 integer; do daily "$bits" --arithmetic $form; done; }
part_levels() { for level in 87 92; do for form in fp64 integer; do daily $level --arithmetic $form; done; done; }

# By the wall clock, from an empty kernel cache, with default options; and then the check of its witnesses.
part_whole() {
  forget_kernels
  local start=$EPOCHREALTIME peak=0 now
  "$quern" prime "$exponent" --tf "$bits" --factored $((bits - 1)) --device "$device" --dir "$work" --fresh 2>"$work/log" &
  while now=$(awk '/^VmHWM/ { print $2 }' /proc/$!/status 2>/dev/null) && [ -n "$now" ]; do
    peak=$now && read -ra stat </proc/$!/stat && sleep 0.1
  done
  wait $!
  tail -n 3 "$work/log"
  awk -v start="$start" -v end="$EPOCHREALTIME" -v p="$exponent" -v bits="$bits" -v peak="$peak" \
    -v ticks=$((stat[13] + stat[14])) -v tick="$(getconf CLK_TCK)" 'BEGIN {
      printf "%.1f s: %.0f GHz-days a day, %.3f host cores, %d MiB\n", end - start,
        0.016968 * 2 ^ (bits - 48) * 1680 / p * 86400 / (end - start), ticks / tick / (end - start), peak / 1024 }'
  start=$EPOCHREALTIME
  "$quern" prime verify "$work"/proof/*.tf --device "$device" --quiet
  awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "Its check takes %.1f s\n", end - start }'
  if [ -n "${INPUTS:-}" ]; then cp "$work"/proof/*.tf "$inputs"; fi
}

run_parts ${*:-forms levels whole}
