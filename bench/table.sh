#!/usr/bin/env bash
# Measures `quern table`: bench/table.sh DEVICE [PART...]
# The parts are one, rates, many and large. STEPS sizes the tables of the first two, MANY_CHAINS that of the third, and
# LARGE_CHAINS and LARGE_LENGTH that of the last, which needs 24 bytes a chain under TMPDIR.
source "$(dirname "$(readlink -f "$0")")/common.sh"
steps=${STEPS:-300000000000}
isolate
fig=04d8b0d72264ac23a02fdafcc5fb364e # starts one of the first million chains, so it takes the longest walk

# whole LABEL ARGUMENT...: the command's time and memory, and what it says of itself.
whole() {
  label "$1"
  {
    cost_of "$quern" table "${@:2}" --device "$device" --json --profile
    tail -n 1 "$work/out" | field solved | sed 's/$/ solved/' | grep . || tail -n 1 "$work/out" | field rate | with_prefix ' steps/s'
    grep -oE 'the longest took .* ms|about [^,]*|\S+% chance' "$work/err" || true
  } | paste -s -d ';' | sed 's/;/; /g'
}

make_table() { rm -rf "$work/tables" && whole "$*" make "$@" --dir "$work/tables" --fresh; }
look_up() { whole "$1" find "$2" "$work/tables" --potfile-disable; }

# make_sized HASH CHARSET LONGEST LENGTH
make_sized() { make_table "$1" "$2" 1 "$3" 0 "$4" $((steps / $4)) 0; }

part_one() {
  make_sized md5 ascii-32-95 8 "${LENGTH:-200000}"
  forget_kernels
  look_up "One target, held, with an empty kernel cache" $fig
  look_up "One target, held" $fig
  look_up "One target, absent" "$(absent md5)"
}

part_rates() {
  for length in 20000 422000 422001; do make_sized md5 ascii-32-95 8 $length; done
  for hash in ntlm sha1; do make_sized $hash ascii-32-95 8 200000; done
  make_sized md5 mixalpha-numeric 9 200000
  make_sized md5 alpha-numeric-symbol32-space 8 200000
}

part_many() {
  make_table md5 loweralpha-numeric 1 7 0 3800 "${MANY_CHAINS:-33554432}" 0
  random_text "${TARGETS:-5000}" 7 a-z0-9 | xargs "$quern" hash -m md5 >"$work/targets"
  look_up "${TARGETS:-5000} random targets" "$work/targets"
}

# Chains of one step are quick to make, and under another name they are as much work to search as long ones.
part_large() {
  local chains=${LARGE_CHAINS:-134217728}
  make_table md5 ascii-32-95 1 8 0 2 "$chains" 0
  mv "$work"/tables/*.rt "$work/tables/md5_ascii-32-95#1-8_0_${LARGE_LENGTH:-200000}x${chains}_0.rt"
  look_up "One target, absent" "$(absent md5)"
}

run_parts ${*:-one rates many large}
