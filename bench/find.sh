#!/usr/bin/env bash
# Measures `quern find`: bench/find.sh DEVICE RULES [PART...]
# RULES is a folder with hashcat's best66.rule (or best64.rule) and rockyou-30000.rule.
# The parts are masks, pbkdf2, shapes, whole, memory, rules, small, algebra and peer.
# HASHCAT names the peer, QUERN the program, and UNKNOWN the numbers of characters for algebra.
source "$(dirname "$(readlink -f "$0")")/common.sh"
rules=$1
shift
hashcat=${HASHCAT:-hashcat}
seconds=${SECONDS_EACH:-5}
isolate
eight='?a?a?a?a?a?a?a?a'

search() { "$quern" find --device "$device" --fresh --quiet "$@" || [ $? -lt 255 ]; }
absent() { "$quern" hash -m "$1" 'not in the space'; }

rate() {
  printf '%-44s' "$1"
  search --time "$seconds" --json "${@:2}" | tail -n 1 | sed -E 's/.*"rate":([^,}]*).*/\1/' | with_unit
}

with_unit() { awk '{ if ($1 >= 1e9) printf "%.2f GH/s\n", $1 / 1e9; else printf "%.2f MH/s\n", $1 / 1e6 }'; }

# The first run has an empty kernel cache.
whole_command() {
  local TIMEFORMAT='%R s'
  rm -rf "$work/quern/kernels"
  for run in first second; do
    printf '%-44s' "$1, $run run"
    { time search -m md5 "$(absent md5)" "${@:2}"; } 2>&1
  done
}

peak_memory() {
  printf '%-44s' "$1"
  python3 -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024, "MiB")' \
    "$quern" find --device "$device" --fresh --quiet --time 3 -m md5 "${@:2}"
}

# Of a whole command, which must find its target.
cost() {
  printf '%-44s' "$1"
  python3 -c 'import resource, subprocess, sys, time
start = time.time()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(f"{time.time() - start:.2f} s,", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024, "MiB")' \
    "$quern" find --device "$device" --fresh "${@:2}"
}

peer_rate() {
  printf '%-44s' "hashcat, $1"
  command -v "$hashcat" >/dev/null || { echo "not installed" && return; }
  # Each device's speed is a count and then its milliseconds.
  { XDG_CACHE_HOME=${TMPDIR:-/tmp}/quern-bench-peer "$hashcat" --force -O -w 3 --potfile-disable --restore-disable --quiet \
    --status --status-timer 1 --machine-readable --runtime $((seconds + 3)) "${@:2}" </dev/null || true; } |
    awk '{ for (i = 1; i < NF; ++i) if ($i == "SPEED" && $(i + 1) > 0) rate = $(i + 1) * 1000 / $(i + 2) } END { print rate + 0 }' | with_unit
}

# Random words of 6 to 12 letters, the lengths taking turns.
words() {
  local count=$1 length
  if [ ! -f "$work/words$count" ]; then
    for length in 6 7 8 9 10 11 12; do
      head -c $(((count / 7 + 1) * length)) /dev/urandom | tr '\000-\377' "$(printf 'a-z%.0s' {1..10})" | fold -w $length >"$work/part$length" &
    done
    wait
    { paste -d '\n' "$work"/part{6..12} || true; } | head -n "$count" >"$work/words$count"
    rm "$work"/part*
  fi
  echo "$work/words$count"
}

targets() {
  [ -f "$work/targets$1" ] || head -c $((16 * $1)) /dev/urandom | basenc --base16 -w 32 >"$work/targets$1"
  echo "$work/targets$1"
}

for part in ${*:-masks pbkdf2 shapes whole memory rules}; do
  case $part in
    masks)
      for hash in md5 ntlm sha1 sha256 sha512 keccak-256; do rate "$hash, 8 of ?a" -m $hash "$(absent $hash)" "$eight"; done
      ;;
    pbkdf2)
      for hash in sha1 sha256 sha512; do
        rate "PBKDF2 with $hash, 1,000 iterations" -m pbkdf2-$hash "$hash:1000:cGVwcGVy:bm90IGluIHRoZSBzcGFjZQ==" "$eight"
      done
      search --time "$seconds" --profile -m pbkdf2-sha256 sha256:262144:cGVwcGVy:bm90IGluIHRoZSBzcGFjZQ== "$eight" 2>&1 | tail -n 1
      ;;
    shapes)
      rate "MD5, 11 fixed bytes and then 8 of ?a" -m md5 "$(absent md5)" "quern-test-$eight"
      rate "MD5, 8 of ?a and then 11 fixed bytes" -m md5 "$(absent md5)" "${eight}quern-test-"
      rate "MD5, a million targets" -m md5 "$(targets 1000000)" "$eight"
      rate "MD5, ten million targets" -m md5 "$(targets 10000000)" "$eight"
      rate "MD5, 40 million words and then 5 of ?d" -m md5 -a 6 "$(absent md5)" "$(words 40000000)" '?d?d?d?d?d'
      ;;
    whole)
      best=$(ls "$rules"/best6[46].rule | tail -n 1)
      whole_command "40 million words" "$(words 40000000)"
      whole_command "The same with ${best##*/}" "$(words 40000000)" -r "$best"
      whole_command "?l?l?l?l?l?d" '?l?l?l?l?l?d'
      ;;
    memory)
      peak_memory "4 million words" "$(absent md5)" "$(words 4000000)"
      peak_memory "40 million words" "$(absent md5)" "$(words 40000000)"
      peak_memory "One target" "$(targets 1)" "$eight"
      peak_memory "A million targets" "$(targets 1000000)" "$eight"
      ;;
    rules)
      for hash in 0 1000; do
        rate "Mode $hash, 30,000 rules" -m $hash "$(absent md5)" "$(words 40000000)" -r "$rules/rockyou-30000.rule"
      done
      peer_rate "mode 0, 30,000 rules" -m 0 "$(absent md5)" "$(words 40000000)" -r "$rules/rockyou-30000.rule"
      ;;
    small)
      for hash in java crc32 joaat fnv1a-64; do
        rate "$hash, 8 of ?a" -m $hash "$(absent $hash)" "$eight" --brute-force --all 2>/dev/null
      done
      ;;
    algebra)
      echo 'u32 hash(bytes text) { u32 s = 21; for (u8 c : text) s = (s + c) * 10; return s; }' >"$work/ten.c"
      for ((i = 1; i <= 40; ++i)); do
        cost "Times ten, the slowest of 40 even targets" --hash-source "$work/ten.c" "$(printf %08x $((i * 107374182)))" \
          -1 '?l?u?d_' '?1?{1,50}'
      done | sort -k 9 -g | tail -n 1
      for unknown in ${UNKNOWN:-9}; do
        target=$("$quern" hash -m fnv1a-64 "play_$(head -c "$unknown" <<<zq_9x_k2mill7)_loop")
        rm -rf "$work/quern/kernels"
        cost "FNV-1a 64, all of $unknown unknown characters" -m fnv1a-64 "$target" --all -1 '?l?d_' "play_?1?{$unknown}_loop"
      done
      ;;
    peer)
      for hash in 0 1400 0 1400; do
        rate "Mode $hash, 8 of ?a" -m $hash "$(absent $hash)" "$eight"
        peer_rate "mode $hash" -m $hash -a 3 "$(absent $hash)" "$eight"
      done
      ;;
    *) echo "There is no part $part" >&2 && exit 1 ;;
  esac
done
