#!/usr/bin/env bash
# Measures what a proof adds to a test: bench/proof.sh DEVICE [PART...]
# The parts are whole, keep and make. QUERN names the program.
source "$(dirname "$(readlink -f "$0")")/common.sh"
p=${EXPONENT:-136279841}
TIMEFORMAT='%R s'

prime() { "$quern" prime --device "$device" --dir "$work" "$@" || [ $? = 4 ]; }
sha() { sha256sum | cut -c1-64; }
field() { printf '%s %s %s\n' "$1" ${#2} "$2"; }

# A test that has just passed its last check. Its residues are random, which costs the same.
forge_finished_test() {
  local identity job line words=$(((p + 63) / 64 * 8)) points=(0) span=$p
  identity=$(printf 'prime 1 2^%s-1 PRP-3' "$p" | sha)
  job=$work/${identity:0:12}
  rm -rf "$job" && mkdir -p "$job/residues"
  line=$(printf '%-63s' "1 0 $p $p 1 $p")
  {
    echo 'quern checkpoint 1'
    field job "$identity" && field folder / && field seed 0 && field microseconds 0 && field size "$p"
    field done "0-$((p - 1))" && field hits-bytes 0 && field hits-fnv1a 14695981039346656037
    echo "state $((64 + 3 * words)) $line"
    head -c $((3 * words)) /dev/urandom && echo
  } >"$work/body"
  { cat "$work/body" && sha <"$work/body"; } >"$job/checkpoint"
  { head -c $(((p - 1) / 8)) /dev/urandom && printf '\1'; } >"$work/body"
  { echo 'quern residue 1' && printf %b "$(sha <"$work/body" | sed 's/../\\x&/g')" && cat "$work/body"; } >"$work/residue"
  for _ in $(seq 10); do
    span=$(((span + 1) / 2))
    for point in "${points[@]}"; do
      points+=($((point + span)))
      ln "$work/residue" "$job/residues/$((point + span))"
    done
  done
}

for part in ${*:-whole keep make}; do
  case $part in
    whole) # a small test, whose proof has a low power and so costs more
      small=${SMALL:-1257787}
      prime "$small" --iterations 1 --quiet >/dev/null
      for proof in 0 auto; do
        printf '%-40s' "p = $small, --proof $proof"
        { time prime "$small" --proof $proof --quiet >/dev/null; } 2>&1
      done
      prime verify "$work"/proof/*.proof --quiet
      ;;
    keep) # at power 11, a residue is kept after each p/2048 squarings, and would show as a slow second
      prime "$p" --proof 11 --time "${WINDOW:-13}" --status-every 1s 2>&1 | grep -E 'iteration|warning|quern:'
      echo "$(find "$work" -path '*/residues/*' | wc -l) kept"
      ;;
    make) # a proof of power 10 loads 1,023 residues, and its check is p/1024 squarings
      forge_finished_test
      prime "$p" --proof 10 --time "${WINDOW:-13}" --profile --quiet --json 2>"$work/log" | tail -n 1
      grep -E ', (load|read|square|multiply) |warning|quern:' "$work/log"
      ;;
    *) echo "There is no part $part" >&2 && exit 1 ;;
  esac
done
