#!/usr/bin/env bash
# Checks the Python package: scripts/check-python.sh BUILD-FOLDER [full]
# The folder is that of a build with QUERN_PYTHON. "full" adds the long tests and the three ways to install.
set -euo pipefail
root=$(readlink -f "$(dirname "$(readlink -f "$0")")/..")
build=$(readlink -f "$1")
tools=$("$root/scripts/install-python-tools.sh")/bin
cd "$root"
fail() { echo "check-python: $*" >&2 && exit 1; }

"$tools/ruff" check --quiet --no-cache
"$tools/ruff" format --quiet --no-cache --diff
"$tools/mypy" --cache-dir "$build/mypy" --no-error-summary
PYTHONPATH=$build/python "$tools/python" -m pytest --quiet -p no:cacheprovider ${2:+--long}
CPLUS_INCLUDE_PATH=$("$tools/python" -c 'import nanobind, sysconfig
print(nanobind.include_dir(), sysconfig.get_path("include"), sep=":")') scripts/lint.sh "$build" python/binding
[ "${2:-}" = full ] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
quietly() { "$@" >log 2>&1 || { cat log >&2 && fail "$* failed"; }; }
mkdir checkout tmp
git -C "$root" ls-files -z --cached --others --exclude-standard | tar -C "$root" --null --ignore-failed-read -cT - | tar -xC checkout
git=(env GIT_CONFIG_GLOBAL=/dev/null git -C checkout -c user.name=quern -c user.email=quern@localhost)
quietly "${git[@]}" init
quietly "${git[@]}" add --all
quietly "${git[@]}" commit --message "The working tree"

# With ccache, the three builds cost little more than one. It needs the same relative paths in each.
export TMPDIR=$work/tmp SKBUILD_BUILD_DIR=build
! command -v ccache >/dev/null || export CCACHE_BASEDIR=$work CMAKE_CXX_COMPILER_LAUNCHER=ccache \
  CMAKE_ARGS=-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
install_into() {
  echo "Installing $2"
  python3 -m venv --without-pip "$1"
  quietly python3 -m pip --python "$1/bin/python" install --no-cache-dir "$2"
}
install_into from-git "git+file://$work/checkout"
install_into from-checkout "./checkout[cuda]"
rm -rf checkout/build
quietly python3 -m pip wheel --no-cache-dir --wheel-dir wheels ./checkout
install_into from-wheel wheels/quern-*.whl
rm -rf checkout wheels

for venv in "$work"/from-*; do
  echo "Trying $venv"
  package=$(echo "$venv"/lib/python*/site-packages/quern)
  [ -f "$package/py.typed" ] || fail "py.typed is missing"
  ! find "$package" | grep -iE 'cuda|libnvrtc|opencl' || fail "the package carries part of a GPU toolkit"
  ! ldd "$package"/_core.*.so "$package/bin/quern" | grep '=>' | grep -vE "=> $package/|^\slib(c|m|gcc_s|stdc\+\+)\.so" ||
    fail "the package does not carry these libraries"
  digest=$(printf fig | md5sum | cut -c-32)
  [ "$("$venv/bin/quern" find -m md5 "$digest" '?l?{1,3}' --quiet --potfile-disable)" = "$digest:fig" ] ||
    fail "the command missed its target"
  quietly python3 -m pip --python "$venv/bin/python" install pytest
  "$venv/bin/python" -m pytest --quiet -p no:cacheprovider "$root/tests/python"
done
from-checkout/bin/python -c 'import ctypes, os, quern
ctypes.CDLL(os.environ["QUERN_LIBNVRTC"].split(":")[0]).nvrtcVersion' || fail "the NVRTC of quern[cuda] is not found"
