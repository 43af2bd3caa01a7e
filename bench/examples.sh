#!/usr/bin/env bash
# Measures the examples, each beside one CPU core: bench/examples.sh DEVICE [PART...]
# The parts are their names, and EXAMPLES is the folder in which they were built. The sizes suit a large card.
source "$(dirname "$(readlink -f "$0")")/common.sh"
examples=$(readlink -f "${EXAMPLES:-$bench/../build-examples}")
isolate
cd "$work"

example() { echo "== $*" && "$examples/$1" "$2" "$device" "${@:3}"; }

part_own_hash() { example own_hash 9; }
part_vector_add() { example vector_add $((1 << 27)); }
part_matrix_product() { example matrix_product 8192; }
part_n_body() { example n_body 262144 50; }

# Of n_body's picture, which has 4096 by 4096 pixels.
part_convolution() {
  [ -f n_body.png ] || example n_body 262144 1 >/dev/null
  example convolution 7
}

run_parts ${*:-own_hash vector_add matrix_product n_body convolution}
