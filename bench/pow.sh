#!/usr/bin/env bash
# Measures `quern pow` and `quern git`: bench/pow.sh DEVICE [PART...]
# The parts are shallenge, header, commits and whole. NAME_LENGTHS lists those for shallenge.
source "$(dirname "$(readlink -f "$0")")/common.sh"
isolate

part_shallenge() {
  for length in ${NAME_LENGTHS:-$(seq 32)}; do rate "SHAllenge, a name of $length" pow --shallenge "$(printf '%0*d' "$length" 0)"; done
}

part_header() {
  label "The first Bitcoin block, whole command"
  cost_of "$quern" pow --device "$device" --first \
    --header "01$(printf %070d 0)3ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a29ab5f49ffff001d00000000"
  grep -q '1dac2b7c$' "$work/out"
}

part_commits() {
  for kind in "sha1 850" "sha1 1000000" "sha1 20 signed" "sha1 300 signed" "sha1 3000 signed"; do
    commit $kind
    rate "Commit: $kind" git 0123456789abcdef
  done
}

# With the default device, and at first an empty kernel cache.
part_whole() {
  forget_kernels
  for prefix in c0de c0ffee00; do
    [ "$device" != cpu ] || [ $prefix = c0de ] || continue
    label "git $prefix, whole command, seconds"
    for size in 20 40 80 160 320 640 1280; do
      commit sha1 $size
      cost_of "$quern" git $prefix | awk '{ printf "%s ", $1 }'
    done
    echo
  done
}

run_parts ${*:-shallenge header commits whole}
