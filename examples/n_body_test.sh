#!/usr/bin/env bash
# Kills the simulation in mid-run, resumes it, and compares with an unbroken run: n_body_test.sh PROGRAM [DEVICE]
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# A fast device may finish before it has saved a state, and then gets more steps.
for ((steps = 200, status = 0; status != 137; steps *= 3)); do
  command=("$1" 600 "${2:-}" "$steps")
  "${command[@]}" killed.png >/dev/null &
  until grep -qs 'quern buffers' n_body.checkpoints/*/checkpoint || ! kill -0 $! 2>/dev/null; do sleep 0.02; done
  kill -KILL $! 2>/dev/null || true
  wait $! && status=0 || status=$?
  [ $status = 0 ] || [ $status = 137 ]
  grep -qs 'quern buffers' n_body.checkpoints/*/checkpoint || status=0
done

"${command[@]}" resumed.png | tee resumed.txt
"${command[@]}" unbroken.png | tee unbroken.txt
grep -q 'the chain, resumed' resumed.txt
grep -q 'the chain  ' unbroken.txt
[ "$(grep MD5 resumed.txt)" = "$(grep MD5 unbroken.txt)" ]
cmp resumed.png unbroken.png
