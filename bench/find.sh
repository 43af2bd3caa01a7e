#!/usr/bin/env bash
# Measures what `quern bench` and peers.sh leave of `quern find`: bench/find.sh DEVICE RULES [PART...]
# RULES is a folder with hashcat's best66.rule (or best64.rule) and rockyou-30000.rule.
# The parts are shapes, masks, slow, whole, memory, ten and fnv. WORDS and TARGETS size the largest inputs, and UNKNOWN lists
# the numbers of characters for fnv.
source "$(dirname "$(readlink -f "$0")")/common.sh"
rules=$1
shift
most_words=${WORDS:-40000000} most_targets=${TARGETS:-10000000}
isolate

cost() { label "$1" && cost_of "$quern" find --device "$device" --fresh --quiet "${@:2}"; }
solve() { cost "$@" && { [ -s "$work/out" ] || { echo "It found nothing" >&2 && exit 1; }; }; }

part_shapes() {
  rate "MD5, 11 fixed bytes and then 8 of ?a" find -m md5 "$(absent md5)" "quern-test-$eight"
  rate "MD5, 8 of ?a and then 11 fixed bytes" find -m md5 "$(absent md5)" "${eight}quern-test-"
  rate "MD5, $most_targets targets" find -m md5 "$(md5_targets "$most_targets")" "$eight"
  rate "MD5, words and then 5 of ?d" find -m md5 -a 6 "$(absent md5)" "$(words "$most_words")" '?d?d?d?d?d'
  rate "NTLM, words and 30,000 rules" find -m ntlm "$(absent md5)" "$(words "$most_words")" -r "$rules/rockyou-30000.rule"
}

part_masks() {
  random_text 3000 5 ludsludsludsluds | sed 's/./?&/g' >"$work/small.hcmask"
  rate "MD5, 3,000 masks of five positions" find -m md5 "$(absent md5)" "$work/small.hcmask"
}

part_slow() {
  label "PBKDF2 with 262,144 iterations"
  rate_of find --profile -m pbkdf2-sha256 "$(pbkdf2_target sha256 262144)" "$eight" 2>&1 | grep settled || echo "never settled"
}

# The first run has an empty kernel cache.
twice() {
  forget_kernels
  for run in first second; do cost "$1, $run run" -m md5 "$(absent md5)" "${@:2}"; done
}

part_whole() {
  local best=("$rules"/best6[46].rule)
  twice "$most_words words" "$(words "$most_words")"
  twice "The same with ${best[-1]##*/}" "$(words "$most_words")" -r "${best[-1]}"
  twice "?l?l?l?l?l?d" '?l?l?l?l?l?d'
}

part_memory() {
  for count in $((most_words / 10)) "$most_words"; do
    cost "$count words" --time "$seconds" -m md5 "$(absent md5)" "$(words "$count")"
  done
  for count in 1 $((most_targets / 10)); do cost "$count targets" --time "$seconds" -m md5 "$(md5_targets "$count")" "$eight"; done
}

part_ten() {
  echo 'u32 hash(bytes text) { u32 s = 21; for (u8 c : text) s = (s + c) * 10; return s; }' >"$work/ten.c"
  label "Times ten, the slowest of 40 even targets"
  for ((i = 1; i <= 40; ++i)); do
    solve "" --hash-source "$work/ten.c" "$(printf %08x $((i * 107374182)))" -1 '?l?u?d_' '?1?{1,50}'
  done | sort -g | tail -n 1 | sed 's/^ *//'
}

part_fnv() {
  for unknown in ${UNKNOWN:-9}; do
    forget_kernels
    solve "FNV-1a 64, all of $unknown unknown characters" -m fnv1a-64 --all -1 '?l?d_' \
      "$("$quern" hash -m fnv1a-64 "play_$(head -c "$unknown" <<<zq_9x_k2mill7)_loop")" "play_?1?{$unknown}_loop"
  done
}

run_parts ${*:-shapes masks slow whole memory ten fnv}
