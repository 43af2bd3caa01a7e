#!/usr/bin/env bash
# Measures `quern prime`: bench/prime.sh DEVICE [PART...]
# The parts are start, speed, host, whole, steps and stage2. QUERN names the program.
source "$(dirname "$(readlink -f "$0")")/common.sh"
source "$(dirname "$(readlink -f "$0")")/forge.sh"
isolate
record=136279841
TIMEFORMAT='%R s'

prime() { "$quern" prime --device "$device" --fresh "$@"; }
field() { sed -E "s/.*\"$1\":\"?([^,}\"]*).*/\1/"; }
cpu_seconds() { awk -v tick="$(getconf CLK_TCK)" '{ print ($14 + $15) / tick }' "/proc/$1/stat"; }

for part in ${*:-start speed host whole steps stage2}; do
  case $part in
    start) # one squaring and its check, whole command
      rm -rf "$work/quern/kernels"
      for cache in empty full; do
        printf '%-40s' "The first squaring, cache $cache"
        { time prime $record --iterations 1 --quiet >/dev/null; } 2>&1
      done
      prime $record --iterations 36 --quiet --json | tail -n 1 | field seconds |
        awk '{ printf "36 squarings and their check, in which the card mostly waits for the host: %.3f s\n", $1 }'
      ;;
    speed) # with the checks that cover these iterations, which cost more than in a long test
      for p in ${EXPONENTS:-87005279 $record 228000037}; do
        prime "$p" --iterations "${ITERATIONS:-100000}" --json --profile 2>"$work/log" | tail -n 1 >"$work/done"
        printf 'p = %-12s%7.1f us a squaring, res64 %s\n' "$p" "$(field rate <"$work/done" | awk '{ print 1e6 / $1 }')" \
          "$(field res64 <"$work/done")"
        grep -E 'squaring by|, (square|carry|split|join|prepare|multiply) |warning' "$work/log"
      done
      ;;
    host) # over a window of a whole test that holds copies of the state, a checkpoint and a Gerbicz check
      window=${WINDOW:-33}
      : >"$work/events"
      "$quern" prime $record --device "$device" --fresh --json --status-every 1s --time $((window + 3)) >"$work/events" 2>"$work/log" &
      until grep -q '"tested":"[1-9]' "$work/events"; do kill -0 $! && sleep 0.1; done
      before=$(cpu_seconds $!)
      sleep "$window"
      awk -v a="$before" -v b="$(cpu_seconds $!)" -v t="$window" 'BEGIN { printf "%.3f of a host core\n", (b - a) / t }'
      if command -v nvidia-smi >/dev/null; then nvidia-smi --query-gpu=memory.used,power.draw,clocks.sm --format=csv; fi
      wait $! || [ $? = 4 ]
      tail -n 1 "$work/events" | field rate | awk '{ printf "%.1f us a squaring over the run\n", 1e6 / $1 }'
      grep '"status",' "$work/events" | field microseconds | sort -n | awk '{ all[NR] = $1 } END { printf "%.1f in its median second\n", all[int(NR / 2) + 1] }'
      ;;
    whole)
      for p in 1257787 6972593; do prime $p --status-every 1d 2>&1 | tail -n 4; done
      ;;
    steps) # the median second of each kind of step
      for kind in "" --wagstaff "--pm1 --b1 1000000 --b2 30000000"; do
        printf '%-40s' "${kind:-A squaring}"
        # shellcheck disable=SC2086
        { prime $record $kind --json --status-every 1s --time "${WINDOW:-20}" 2>"$work/log" || [ $? = 4 ]; } |
          grep '"status",' | sed 's/.*"devices"//' | field rate | sort -g |
          awk '$1 > 0 { all[++n] = $1 } END { printf "%.1f us\n", 1e6 / all[int(n / 2) + 1] }'
      done
      ;;
    stage2) # from its first word to its last product, beside the GCD of stage 1
      p=${EXPONENT:-$record} b1=1000000 b2=30000000
      pm1=("$quern" prime "$p" --device "$device" --pm1 --b1 $b1 --b2 $b2 --dir "$work")
      size=$({ "${pm1[@]}" --time 1ms --json --quiet || [ $? = 4 ]; } | tail -n 1 | field space)
      steps=$((size - 1 - (b2 - b1)))
      forge_checkpoint "$work" "pm1 1 2^$p-1 / 1 B1 $b1 B2 $b2" "$p" "$size" $steps "1 0 $steps $steps 0 0" >/dev/null
      exec 3< <(exec "${pm1[@]}" --status-every 500ms 2>&1)
      while read -r line <&3 && [[ $line != *"waiting for the GCD"* && $line != finished* ]]; do
        if [[ $line == *"stage 2 from"* ]]; then start=$EPOCHREALTIME; fi
        if [[ $line != "stage 2, "* ]]; then echo "$line"; fi
      done
      awk -v a="$start" -v b="$EPOCHREALTIME" 'BEGIN { printf "%.1f s: %.1f us for each of 1,779,361 primes\n", b - a, (b - a) / 1.779361 }'
      kill $! 2>/dev/null && cat <&3 | tail -n 1
      ;;
    *) echo "There is no part $part" >&2 && exit 1 ;;
  esac
done
