#!/usr/bin/env bash
# Hides a tenth of a list of `hash,name` rows, and counts how many of those names `quern guess` ranks first.
# Usage: [HIDE=families|steered] bench/guess.sh DEVICE HASH LIST [SEED] [OPTION...]
# By default the names are random ones. A family is all the names with one prefix: the shortest that ends in a separator
# and that at most 2% of the list have, if five or more do. With `steered`, guess gets those prefixes as patterns.
source "$(dirname "$(readlink -f "$0")")/common.sh"
hash=$1 list=$2 seed=${3:-1}

: >"$work/patterns"
awk -F, -v seed="$seed" -v work="$work" -v hide="${HIDE:-}" '
  function family_of(name,    i, prefix) {
    for (i = 1; i < length(name); ++i)
      if (substr(name, i, 1) ~ /[^[:alnum:]]/ && count[prefix = tolower(substr(name, 1, i))] <= 0.02 * names)
        return count[prefix] >= 5 ? prefix : ""
  }
  function is_hidden(name,    family, pattern) {
    if (hide == "") return rand() < 0.1
    if ((family = family_of(name)) == "") return 0
    if (!(family in hides) && (hides[family] = rand() < 0.125) && hide == "steered") {
      pattern = substr(name, 1, length(family))
      gsub(/\?/, "??", pattern)
      print pattern "?w" > (work "/patterns")
    }
    return hides[family]
  }
  BEGIN { srand(seed + 0) }
  $2 == "" { next }
  NR == FNR {
    ++names
    for (i = 1; hide != "" && i < length($2); ++i)
      if (substr($2, i, 1) ~ /[^[:alnum:]]/) ++count[tolower(substr($2, 1, i))]
    next
  }
  is_hidden($2) { print > (work "/hidden"); print $1 > (work "/targets"); next }
  { print > (work "/known") }' "$list" "$list"
mapfile -t patterns <"$work/patterns"
start=$EPOCHREALTIME
XDG_STATE_HOME=$work may_miss "$quern" guess -m "$hash" "$work/targets" --known "$work/known" --device "$device" \
  --chances --min-chance 0 "${@:4}" -- "${patterns[@]}" >"$work/answers"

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
