#!/usr/bin/env bash
# Measures the examples, each beside one CPU core: bench/examples.sh DEVICE [EXAMPLE...]
# EXAMPLES names the folder in which they were built. The sizes suit a large card.
source "$(dirname "$(readlink -f "$0")")/common.sh"
examples=$(readlink -f "${EXAMPLES:-$(dirname "$(readlink -f "$0")")/../build-examples}")
isolate
cd "$work"

for example in ${*:-own_hash vector_add matrix_product n_body convolution}; do
  case $example in
    own_hash) arguments=(9 "$device") ;;
    vector_add) arguments=($((1 << 27)) "$device") ;;
    matrix_product) arguments=(8192 "$device") ;;
    n_body) arguments=(262144 "$device" 50) ;;
    convolution) # of n_body's picture, which has 4096 by 4096 pixels
      [ -f n_body.png ] || "$examples/n_body" 262144 "$device" 1 >/dev/null
      arguments=(7 "$device")
      ;;
    *) echo "There is no example $example" >&2 && exit 1 ;;
  esac
  echo "== $example ${arguments[*]}"
  "$examples/$example" "${arguments[@]}"
done
