#!/usr/bin/env bash
# Measures `quern find` where the host's work is what counts: bench/scale.sh DEVICE [PART...]
# The parts are targets, potfile, words, flood, salts and small. LINES_EACH sizes the first two, and WORDS the third.
source "$(dirname "$(readlink -f "$0")")/common.sh"
lines=${LINES_EACH:-10000000} most_words=${WORDS:-40000000}
isolate

# With the time of all its threads.
cost() {
  label "$1"
  may_miss env time -q -o "$work/cost" -f '%e %U %S %M' "$quern" find ${device:+--device "$device"} --fresh --quiet "${@:2}" \
    >"$work/out" 2>"$work/err" || { cat "$work/err" >&2 && exit 1; }
  awk '{ printf "%.2f s, %.2f s of processor time, %d MiB\n", $1, $2 + $3, $4 / 1024 }' "$work/cost"
}

twice() { for run in first second; do cost "$1, $run run" "${@:2}"; done; }

part_targets() { twice "$lines MD5 targets" -m md5 "$(md5_targets "$lines")" '?l?l?l'; }

part_potfile() {
  sed 's/$/:made-up-42/' "$(md5_targets "$lines")" >"$work/potfile"
  twice "No potfile" -m md5 "$(absent md5)" '?l?l?l'
  cost "A potfile of $lines lines" -m md5 "$(absent md5)" '?l?l?l' --potfile-path "$work/potfile"
}

part_words() { twice "$most_words words" -m md5 "$(absent md5)" "$(words "$most_words")"; }

part_flood() {
  twice "--all, where one MD5 in 16 is a hit" -m md5 --all "0$(printf '_%.0s' {1..31})" '?l?l?l?l?l?d'
  label "Its hits" && wc -l <"$work/out"
}

# Both files have the same bytes, to a part in a thousand.
part_salts() {
  local mode mask
  paste -d : "$(md5_targets 100000)" <(random_text 100000 1000 a-z) >"$work/salted"
  cut -c -533 "$work/salted" >"$work/one"
  awk '{ print substr($0, 1, 34 + NR % 1000) }' "$work/salted" >"$work/many"
  for mode in 'md5(x + salt)' 'md5(salt + x)'; do
    for mask in '?d' '?d?d?d'; do
      cost "$mode, $mask, 100,000 salts of one length" -m "$mode" "$work/one" "$mask"
      cost "The same in 1,000 lengths" -m "$mode" "$work/many" "$mask"
    done
  done
}

# On the device that quern chooses, and with an empty kernel cache.
part_small() {
  local device='' mode
  random_text 100000 256 a-z | awk '{ print substr($0, 1, 1 + NR % 256) }' >"$work/lengths"
  for mode in joaat djb2 fnv1a-64 xxh64 cityhash64 'sha512(md5(sha1(x)) + x)'; do
    forget_kernels
    cost "$mode, 100,000 words in 256 lengths" -m "$mode" "$(absent "$mode")" "$work/lengths"
  done
  forget_kernels
  cost "PBKDF2-SHA512, 1,000 iterations, 1,000 candidates" -m 12100 "$(pbkdf2_target sha512 1000)" '?d?d?d'
}

run_parts ${*:-targets potfile words flood salts small}
