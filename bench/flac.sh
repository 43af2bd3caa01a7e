#!/usr/bin/env bash
# Measures quern-flac beside flac: bench/flac.sh DEVICE MUSIC [PART...]
# MUSIC is a FLAC file of CD audio, which is repeated to MINUTES (60). FLAC names the peer, which from version 1.5 on
# gets all threads. The part "sizes" takes each FLAC file in the folder CORPUS, such as the IETF's flac-test-files/subset.
source "$(dirname "$(readlink -f "$0")")/common.sh"
music=${1:?name a FLAC file of CD audio}
shift
encoder=${QUERN_FLAC:-$(dirname "$quern")/quern-flac} flac=${FLAC:-flac} minutes=${MINUTES:-60}
threads=()
[[ $("$flac" --help) != *--threads* ]] || threads=(-j "$(nproc)")
raw=(--force-raw-format --endian little --sign signed)
isolate

long_wav() {
  local bytes=$((minutes * 60 * 44100 * 4))
  [ ! -f "$work/long.wav" ] || return 0
  "$flac" -sd "${raw[@]}" "$music" -o "$work/once"
  { while cat "$work/once"; do :; done || true; } | head -c $bytes |
    "$flac" -s0 "${raw[@]}" --channels 2 --bps 16 --sample-rate 44100 - -o "$work/long.flac"
  "$flac" -sd "$work/long.flac" && sync
}

# timed LABEL COMMAND...
timed() {
  long_wav
  label "$1"
  rm -f "$work/out.flac"
  cost_of "${@:2}" -s -o "$work/out.flac" |
    awk -v audio=$((60 * minutes)) '{ printf "%s, %.0f times real time, ", $0, audio / $1 }'
  echo "$(stat -c %s "$work/out.flac") bytes"
}

part_default() {
  forget_kernels
  timed "quern-flac, cold" "$encoder" --device "$device" "$work/long.wav"
  timed "quern-flac" "$encoder" --device "$device" "$work/long.wav"
  timed "quern-flac, from FLAC" "$encoder" --device "$device" "$work/long.flac"
}

part_best() { timed "quern-flac --best" "$encoder" --device "$device" --best "$work/long.wav"; }

part_peer() {
  timed "$("$flac" --version) -8 -V ${threads[*]}" "$flac" -8 -V "${threads[@]}" "$work/long.wav"
  timed "$("$flac" --version) -8ep -V ${threads[*]}" "$flac" -8ep -V "${threads[@]}" "$work/long.wav"
}

# Whole files, from the decoded WAV. It fails if an output is larger than flac's, or decodes to other samples.
part_sizes() {
  local file way
  mkdir "$work"/{flac,default,best}
  for file in "${CORPUS:?name a folder of FLAC files}"/*.flac; do
    "$flac" -sd "$file" -o "$work/flac/$(basename "$file" .flac).wav" 2>/dev/null
  done
  for way in default best; do cp -l "$work"/flac/*.wav "$work/$way"; done
  printf '%s\0' "$work"/flac/*.wav | xargs -0 -P "$(nproc)" -n 1 "$flac" -s -8ep 2>/dev/null
  "$encoder" --device "$device" -s "$work"/default/*.wav
  "$encoder" --device "$device" -s --best "$work"/best/*.wav
  "$flac" -st "$work"/{default,best}/*.flac
  for file in "$work"/flac/*.flac; do
    file=$(basename "$file")
    for way in default best; do cmp -i 18 -n 24 "$work/flac/$file" "$work/$way/$file" >&2; done # format, length and MD5
    echo $(stat -c %s "$work"/{flac,default,best}/"$file") "$file"
  done | awk '{ print; flac += $1; plain += $2; best += $3; larger += $2 > $1 }
    END { printf "Of flac -8ep: %.2f%% by default, %.2f%% with --best; larger in %d of %d files\n",
          100 * plain / flac, 100 * best / flac, larger, NR; exit larger > 0 }'
}

run_parts ${*:-default best peer}
