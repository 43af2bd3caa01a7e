# What the scripts that take a DEVICE first share. It takes that argument away.
set -euo pipefail
device=$1
shift
quern=${QUERN:-$(dirname "$(readlink -f "$0")")/../build/quern}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Starts with no kernels, checkpoints or potfile.
isolate() {
  export CUDA_CACHE_DISABLE=1 # or NVIDIA would keep kernels that we have thrown away
  export XDG_STATE_HOME=$work XDG_CACHE_HOME=$work XDG_DATA_HOME=$work
}
