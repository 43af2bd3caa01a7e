#!/usr/bin/env bash
# Hides a random tenth of each list of `hash,name` rows, and counts how many of those names `quern guess` ranks first.
# Usage: bench/guess.sh DEVICE HASH LIST [SEED] [OPTION...]
source "$(dirname "$(readlink -f "$0")")/common.sh"
hash=$1 list=$2 seed=${3:-1}

awk -F, -v seed="$seed" -v work="$work" '
  BEGIN { srand(seed) }
  $2 == "" { next }
  rand() < 0.1 { print > (work "/hidden"); print $1 > (work "/targets"); next }
  { print > (work "/known") }' "$list"
start=$EPOCHREALTIME
XDG_STATE_HOME=$work may_miss "$quern" guess -m "$hash" "$work/targets" --known "$work/known" --device "$device" \
  --chances --min-chance 0 "${@:4}" >"$work/answers"

awk -F, -v start="$start" -v end="$EPOCHREALTIME" '
  NR == FNR { sub(/^0x/, "", $1); truth[tolower($1)] = tolower($2); ++hidden; next }
  { answer[$1] = tolower($2); chance[$1] = $NF }
  END {
    for (digest in answer) {
      right = answer[digest] == truth[digest]
      band = chance[digest] < 0.1 ? 0 : chance[digest] < 0.5 ? 1 : chance[digest] < 0.9 ? 2 : chance[digest] < 0.99 ? 3 : 4
      ++answers[band]; promised[band] += chance[digest]; true[band] += right
      ++all; all_true += right
      if (band >= 2) { ++likely; likely_true += right }
    }
    printf "%d hidden, %.0f s: true name first %.1f%%, a wrong one first %.1f%%\n", hidden, end - start,
      100 * all_true / hidden, 100 * (all - all_true) / hidden
    printf "with a chance of 50%% or more: true %.1f%%, wrong %.1f%%\n", 100 * likely_true / hidden,
      100 * (likely - likely_true) / hidden
    for (band = 0; band <= 4; ++band)
      if (answers[band])
        printf "  %5d answers were given %5.1f%%, and %5.1f%% were true\n", answers[band],
          100 * promised[band] / answers[band], 100 * true[band] / answers[band]
  }' "$work/hidden" "$work/answers"
