#!/usr/bin/env bash
# Runs quern and then each peer that is installed, on the same work: bench/peers.sh DEVICE RULES [PART...]
# RULES is a folder with hashcat's rockyou-30000.rule. The parts are md5, ntlm, sha1, sha256, sha512, pbkdf2, targets,
# rules, words, stored, commit, squaring and factoring. Figures go into the file FIGURES, by default bench/figures.tsv,
# for chart.sh. HASHCAT, LUCKY_COMMIT, PRPLL and MFAKTC name peers that are not on the PATH. PRPLL is worth tuning, with
# PRPLL_OPTIONS.
source "$(dirname "$(readlink -f "$0")")/common.sh"
rules=$(readlink -f "$1")
shift
figures=$(readlink -f "${FIGURES:-$bench/figures.tsv}")
most_words=${WORDS:-40000000}
peer_cache=${XDG_CACHE_HOME:-$HOME/.cache} # where hashcat keeps its kernels
isolate
: >"$work/err"
[[ $device = cpu || $device = *:* ]] || device+=:0 # one device against one
number=${device#*:}

run=$(date -u +%Y-%m-%dT%H:%M:%S.%3NZ)
hardware=$("$quern" devices --json 2>/dev/null | sed -nE "s/.*\"id\":\"$device\",\"name\":\"([^\"]*).*/\1/p")
[ -n "$hardware" ] || { echo "There is no device $device; \`quern devices\` lists them" >&2 && exit 1; }
system=$(sed -n 's/^model name\s*: //p;T;q' /proc/cpuinfo)
driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null | sed -n 1p) && system+=", driver $driver"

# record WORK PROGRAM VERSION UNIT VALUE: in place of any earlier figure for that on this hardware.
record() {
  label "$1: $2"
  awk -v value="$5" 'BEGIN { exit !(value > 0) }' || { echo "it gave no figure" && tail "$work/err" >&2; return 0; }
  if [[ $4 = " "* ]]; then printf '%.0f%s\n' "$5" "$4"; else with_prefix "$4" <<<"$5"; fi
  [ -s "$figures" ] || printf 'work\tprogram\tversion\tunit\tvalue\thardware\tsystem\trun\n' >"$figures"
  ROW=$(printf '%s\t%s\t%s\t%s\t%.6g\t%s\t%s\t%s' "$@" "$hardware" "${device%:*}, $system" "$run") awk -F '\t' '
    BEGIN { split(row = ENVIRON["ROW"], new) }
    $1 == new[1] && $2 == new[2] && $6 == new[6] { $0 = row; row = "" }
    { print }
    END { if (row) print row }' "$figures" >"$work/figures"
  cp "$work/figures" "$figures"
}

ours() { record "$1" quern "$("$quern" --version | cut -d ' ' -f 2)" "${@:2}"; }

# find_peer WORK NAME COMMAND...: sets $peer to the first of the commands that is installed.
find_peer() {
  for peer in "${@:3}"; do peer=$(command -v "$peer") && peer=$(readlink -f "$peer") && return; done
  label "$1: $2" && echo "not found" && return 1
}

hashcat_options=(--force -O -w 3 --potfile-disable --restore-disable --logfile-disable --quiet)
case $device in
  cpu) hashcat_options+=(-D 1) ;;
  cuda*) hashcat_options+=(--backend-ignore-opencl -d $((number + 1))) ;;
  *) hashcat_options+=(--backend-ignore-cuda -d $((number + 1))) ;;
esac

# beside_hashcat WORK ARGUMENT...: both take the same arguments. A device's speed is a count and then its milliseconds.
beside_hashcat() {
  ours "$1" H/s "$(rate_of find "${@:2}")"
  find_peer "$1" hashcat "${HASHCAT:-hashcat}" || return 0
  record "$1" hashcat "$("$peer" --version)" H/s "$(
    XDG_CACHE_HOME=$peer_cache may_miss "$peer" "${hashcat_options[@]}" --status --status-timer 1 --machine-readable \
      --runtime $((${seconds%.*} + 2)) "${@:2}" </dev/null 2>"$work/err" |
      awk '{ for (i = 1; i < NF; ++i) if ($i == "SPEED" && $(i + 1) > 0) rate = $(i + 1) * 1000 / $(i + 2) } END { print rate }'
  )"
}

mask() { beside_hashcat "$1, a mask" -m "$2" -a 3 "$(absent "$2")" "$eight"; }
part_md5() { mask MD5 0; }
part_ntlm() { mask NTLM 1000; }
part_sha1() { mask SHA-1 100; }
part_sha256() { mask SHA-256 1400; }
part_sha512() { mask SHA-512 1700; }
part_pbkdf2() { beside_hashcat "PBKDF2-SHA256, 1,000 iterations" -m 10900 -a 3 "$(pbkdf2_target sha256 1000)" "$eight"; }
part_targets() { beside_hashcat "MD5, a million targets" -m 0 -a 3 "$(md5_targets 1000000)" "$eight"; }
part_rules() { beside_hashcat "MD5, 30,000 rules" -m 0 "$(absent 0)" "$(words "$most_words")" -r "$rules/rockyou-30000.rule"; }

# stored WORK MODE SETTING
stored() { beside_hashcat "$1" -m "$2" -a 3 "$("$quern" hash -m "$2" --salt "$3" 'not in the space')" '?a?a?a?a?a?a?a'; }
part_stored() {
  stored "bcrypt, cost 5" 3200 '$2b$05$abcdefghijklmnopqrstuu'
  stored md5crypt 500 saltsalt
  stored "phpass, 2,048 rounds" 400 saltsalt
  stored sha256crypt 7400 saltsaltsaltsalt
  stored sha512crypt 1800 saltsaltsaltsalt
  stored "scrypt, N = 16,384, r = 8" 8900 saltsalt
  stored "Argon2id, 64 MiB, 3 passes" 34000 saltsalt
}

# Start-up counts, and quern's kernel cache is empty.
part_words() {
  local name="MD5, $(with_prefix '' <<<"$most_words") words, whole command" arguments=(-m 0 "$(absent 0)" "$(words "$most_words")")
  forget_kernels
  ours "$name" s "$(cost_of "$quern" find --device "$device" "${arguments[@]}" | cut -d ' ' -f 1)"
  find_peer "$name" hashcat "${HASHCAT:-hashcat}" || return 0
  record "$name" hashcat "$("$peer" --version)" s \
    "$(XDG_CACHE_HOME=$peer_cache cost_of "$peer" "${hashcat_options[@]}" "${arguments[@]}" </dev/null | cut -d ' ' -f 1)"
}

# lucky-commit prints no rate. On a CPU, its benchmark has 2^28 tries. A GPU needs more, and there it counts up from
# zero in the last 48 blanks of the message: tabs are ones, and the lowest byte comes first.
lucky_rate() {
  [ "$device" != cpu ] || { cost_of "$peer" --benchmark | awk '{ print 2 ^ 28 / $1 }' && return; }
  local zeros
  zeros=$(printf '%0*d' "$(awk -v tries="$1" -v seconds="$seconds" 'BEGIN { print int(log(tries * seconds / 4) / log(16)) }')" 0)
  for prefix in a a $(seq -f "%g${zeros:1}" 1 8); do
    echo "$(cost_of "$peer" "$prefix" | cut -d ' ' -f 1) $(git cat-file commit HEAD | tail -c 49 | tr ' \t' 01)"
  done | awk 'NR == 2 { start = $1 }
    NR > 2 { seconds += $1 - start; for (i = 0; i < 48; ++i) tries += substr($2, i + 1, 1) * 2 ^ (i + 7 - i % 8 * 2) }
    END { if (seconds > 0) print tries / seconds }'
}

part_commit() {
  local name="A vanity commit" rate
  commit sha1 20
  rate=$(rate_of git 0123456789abcdef)
  ours "$name" H/s "$rate"
  find_peer "$name" lucky-commit "${LUCKY_COMMIT:-lucky_commit}" || return 0
  record "$name" lucky-commit - H/s "$(lucky_rate "$rate")"
}

# Both rates leave out the start, and the rare Gerbicz check. The log has microseconds after a residue, or before "us/it".
part_squaring() {
  local event p
  event=$("$quern" bench prime-test --device "$device" --time "$seconds" --quiet --json)
  p=$(field hash <<<"$event" | sed 's/2^//; s/-1$//')
  ours "Squarings modulo 2^$p-1" /s "$(field rate <<<"$event")"
  [ "$device" != cpu ] && find_peer "Squarings modulo 2^$p-1" PRPLL ${PRPLL:-prpll gpuowl} || return 0
  mkdir -p "$work/prpll"
  "$peer" -dir "$work/prpll" -device "$number" -prp "$p" -iters 30000 -log 10000 ${PRPLL_OPTIONS:-} >"$work/err" 2>&1 || true
  record "Squarings modulo 2^$p-1" PRPLL "$(awk '{ print $(NF - ($NF == "starting")); exit }' "$work/err")${PRPLL_OPTIONS:+ $PRPLL_OPTIONS}" /s "$(
    awk '{ for (i = 2; i <= NF; ++i) {
             us = $i == "us/it" ? $(i - 1) : length($(i - 1)) == 16 && $(i - 1) ~ /^[0-9a-f]+$/ ? $i + 0 : 0
             if (us > 0 && 1e6 / us > best) best = 1e6 / us } }
         END { print best }' "$work/err"
  )"
}

# mfaktc gets the largest sieve, which is its fastest on a large card. Its figure is the median of its classes.
part_factoring() {
  local p=136279841 unit=" GHz-days a day"
  local name="Trial factoring of 2^$p-1"
  ours "$name" "$unit" "$(factoring_rate $p 75)"
  [[ $device = cuda* ]] && find_peer "$name" mfaktc "${MFAKTC:-mfaktc}" || return 0
  cd "$(mktemp -d -p "$work")"
  printf '%s\n' SieveOnGPU=1 GPUSieveSize=2047 GPUSievePrimes=82486 GPUSieveProcessSize=16 Checkpoints=0 PrintMode=0 \
    'ProgressFormat=rate %g' >mfaktc.ini
  timeout -s INT $((${seconds%.*} + 5)) "$peer" -d "$number" -tf $p 74 75 >"$work/err" 2>&1 || true
  record "$name" mfaktc "$(awk '{ print $2; exit }' "$work/err")" "$unit" "$(awk '$1 == "rate" { print $2 }' "$work/err" | median)"
}

run_parts ${*:-md5 ntlm sha1 sha256 sha512 pbkdf2 targets rules words stored commit squaring factoring}
