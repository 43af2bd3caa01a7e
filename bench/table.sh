#!/usr/bin/env bash
# Measures `quern table`: bench/table.sh DEVICE [PART...]
# The parts are rates, one, many and large. QUERN names the program. STEPS sizes each table of `rates`, and
# LARGE_CHAINS that of `large`, which needs 24 bytes a chain under TMPDIR.
source "$(dirname "$(readlink -f "$0")")/common.sh"
steps=${STEPS:-300000000000}
isolate
TIMEFORMAT='in %R s'
absent=00000000000000000000000000000000
fig=04d8b0d72264ac23a02fdafcc5fb364e # starts one of the first million chains, so it takes the longest walk

# whole LABEL ARGUMENT...: the command's wall time and peak memory, and what it says of itself
whole() {
  python3 - "$1" "$quern" table "${@:2}" --device "$device" --json --profile <<'END'
import json, re, resource, subprocess, sys, time
start = time.time()
run = subprocess.run(sys.argv[2:], capture_output=True, text=True)
seconds, usage = time.time() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
if run.returncode not in (0, 1):
    sys.exit(run.stderr)
done = json.loads(run.stdout.splitlines()[-1])
longest = re.search(r"the longest took (.* ms)", run.stderr)
notes = [f"{done['solved']} of {done['targets']} solved" if "solved" in done else f"{done['rate'] / 1e9:.3g} G steps/s"]
notes += [f"longest launch {longest[1]}"] if longest else []
notes += re.findall(r"about [^,]*|\S+% chance", run.stderr)
print(f"{sys.argv[1]:<48}{seconds:6.2f} s, host {usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss >> 10} MiB,",
      ", ".join(notes), flush=True)
END
}

make_table() { whole "$*" make "$@" --dir "$work/tables" --fresh; }
look_up() { whole "$1" find "$2" "$work/tables" --potfile-disable; }

for part in ${*:-rates one many large}; do
  rm -rf "$work/tables"
  case $part in
    rates)
      for kind in "md5 200000" "md5 422000" "md5 422001" "md5 20000" "ntlm 200000" "sha1 200000"; do
        read -r hash length <<<"$kind"
        make_table "$hash" ascii-32-95 1 8 0 "$length" $((steps / length)) 0
      done
      make_table md5 mixalpha-numeric 1 9 0 200000 $((steps / 200000)) 0
      make_table md5 alpha-numeric-symbol32-space 1 8 0 200000 $((steps / 200000)) 0
      ;;
    one)
      make_table md5 ascii-32-95 1 8 0 200000 $((steps / 200000)) 0
      rm -rf "$work/quern/kernels"
      look_up "One target, held, with an empty kernel cache" $fig
      look_up "One target, held" $fig
      look_up "One target, absent" $absent
      ;;
    many)
      make_table md5 loweralpha-numeric 1 7 0 3800 33554432 0
      python3 -c '
import hashlib, random
random.seed(1)
for _ in range(5000):
    print(hashlib.md5(bytes(random.choices(b"abcdefghijklmnopqrstuvwxyz0123456789", k=7))).hexdigest())' >"$work/targets"
      look_up "5,000 random targets" "$work/targets"
      time "$quern" table check "$work/tables" | sed 's/.*: good/Checked/'
      ;;
    large) # Chains of one step are quick to make, and under another name they are as much work to search as long ones.
      chains=${LARGE_CHAINS:-134217728}
      make_table md5 ascii-32-95 1 8 0 2 "$chains" 0
      mv "$work"/tables/*.rt "$work/tables/md5_ascii-32-95#1-8_0_${LARGE_LENGTH:-200000}x${chains}_0.rt"
      look_up "One target, absent" $absent
      ;;
    *) echo "There is no part $part" >&2 && exit 1 ;;
  esac
done
