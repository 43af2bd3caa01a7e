#!/usr/bin/env bash
# Measures what a proof adds to a test: bench/proof.sh DEVICE [PART...]
# The parts are whole, keep and make.
source "$(dirname "$(readlink -f "$0")")/common.sh"
source "$bench/forge.sh"
p=${EXPONENT:-136279841}

prime() { may_miss "$quern" prime --device "$device" --dir "$work" "$@"; }

# A test that has just passed its last check.
forge_finished_test() {
  local job points=(0) span=$p
  job=$(forge_checkpoint "$work" "prime 1 2^$p-1 PRP-3" "$p" "$p" $((p - 1)) "1 0 $p $p 1 $p")
  mkdir "$job/residues"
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

# A small test, whose proof has a low power and so costs more.
part_whole() {
  local small=${SMALL:-1257787}
  prime "$small" --iterations 1 --quiet >/dev/null
  for proof in 0 auto; do
    label "p = $small, --proof $proof"
    cost_of "$quern" prime --device "$device" --dir "$work" "$small" --proof $proof
  done
  "$quern" prime verify "$work"/proof/*.proof --device "$device" --dir "$work" --quiet
}

# At power 11, a residue is kept after each p/2048 squarings, and would show as a slow second.
part_keep() {
  prime "$p" --proof 11 --time "${WINDOW:-13}" --status-every 1s 2>&1 | grep -E 'iteration|warning|quern:'
  echo "$(find "$work" -path '*/residues/*' | wc -l) kept"
}

# A proof of power 10 loads 1,023 residues, and its check is p/1024 squarings.
part_make() {
  forge_finished_test
  prime "$p" --proof 10 --time "${WINDOW:-13}" --profile --quiet --json 2>"$work/log" | tail -n 1
  grep -E ', (load|read|square|multiply) |warning|quern:' "$work/log"
}

run_parts ${*:-whole keep make}
