#!/usr/bin/env bash
# Installs the versions of NVRTC that the tests compile with, from NVIDIA's packages on PyPI, and prints their folder.
# The tests look in $QUERN_TEST_NVRTC, and skip each version that is not there.
set -uo pipefail
folder=${XDG_CACHE_HOME:-$HOME/.cache}/quern-tests/nvrtc
mkdir -p "$folder"

for package in nvidia-cuda-nvrtc-cu11==11.8.89 nvidia-cuda-nvrtc-cu12==12.0.140 nvidia-cuda-nvrtc-cu12==12.9.86 \
  nvidia-cuda-nvrtc==13.0.88; do
  version=${package#*==}
  version=${version%.*}
  [ ! -d "$folder/$version" ] || continue
  draft=$(mktemp -d -p "$folder")
  python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: --dest "$draft" "$package" &&
    unzip -qj "$draft"/*.whl '*/libnvrtc*.so.*' -x '*.alt.*' -d "$draft/lib" 2>/dev/null &&
    mv -T "$draft/lib" "$folder/$version" || echo "Could not install NVRTC $version, so its tests will be skipped"
  rm -rf "$draft"
done >&2 </dev/null
echo "$folder"
