#!/usr/bin/env bash
# Checks the ways to get quern, from one optimised build: FetchContent from a git URL and `cmake --install`; and with
# the argument "full", the .deb and the examples too. It leaves the installed command at build-package/prefix/bin/quern,
# the package in build-package/deb, and the tests and the Python module in build-package/parent/_deps/quern-build.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..
root=$(readlink -f "$root")
work=$root/build-package
mkdir -p "$work"
cd "$work"
python=$("$root/scripts/install-python-tools.sh")/bin/python
export XDG_CACHE_HOME=$work/cache XDG_STATE_HOME=$work/state XDG_DATA_HOME=$work/state
export GIT_CONFIG_GLOBAL=/dev/null CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

fail() { echo "check-package: $*" >&2 && exit 1; }
quietly() { "$@" >log 2>&1 || { cat log >&2 && fail "$* failed"; }; }

# The build and its copy of the sources are moved away while the installed files are tried.
bring_back() { [ ! -d "$work/away" ] || mv "$work/away" "$work/parent"; }
bring_back
trap bring_back EXIT
rm -rf prefix deb unpacked state

echo "Building quern through FetchContent"
quietly git init --bare -b main quern.git
snapshot=(git --git-dir="$work/quern.git" --work-tree="$root" -c user.name=quern -c user.email=quern@localhost)
"${snapshot[@]}" add --all "$root"
"${snapshot[@]}" commit --quiet --allow-empty --message "The working tree"
quietly cmake -S "$root/cmake/parent" -B parent -DQUERN_URL="file://$work/quern.git" -DQUERN_TAG="$("${snapshot[@]}" rev-parse HEAD)" \
  -DQUERN_FLAC=ON -DQUERN_INSTALL=ON -DQUERN_TESTS=ON -DQUERN_WERROR=ON -DQUERN_PYTHON=ON -DPython_EXECUTABLE="$python"
quietly cmake --build parent
quietly parent/parent
quietly cmake --install parent --prefix "$work/prefix"
trees=("$work/prefix")
if [ "${1:-}" = full ]; then
  quietly cpack --config parent/_deps/quern-build/CPackConfig.cmake -B deb
  dpkg-deb --extract deb/quern_*.deb unpacked
  trees+=("$work/unpacked/usr")
  depends=$(dpkg-deb --field deb/quern_*.deb Depends)
  for needed in libc6 libstdc++6 libarchive libargon2 libcrypt1 libsodium libfmt libgcrypt20 libgmp10 libnettle zlib1g git \
    libprimesieve libflac libsndfile1 libtag; do
    [[ ", $depends" = *", $needed"* ]] || fail "the package does not depend on $needed: $depends"
  done
  [[ $depends != *mpi* && $depends != *opencl* ]] || fail "the package depends on what is optional: $depends"
fi
mv parent away

for tree in "${trees[@]}"; do
  echo "Trying $tree"
  diff -r "$root/include" "$tree/include" || fail "other headers than include/quern are installed"
  library=$(find "$tree" -name libquern.so)
  ! nm -DC --defined-only "$library" | grep -vE '^\S+ \S (\w+ (name )?for )?quern::v1::' || fail "inner names are exported"
  # Nothing names the checkout, so no file of it can be opened.
  ! grep -rlF "$root/" "$tree" || fail "these files name the checkout"
  for extra in 'quern.1*' 'quern-flac.1*' quern.fish _quern; do [ -s "$(find "$tree" -name "$extra")" ] || fail "$extra is missing"; done
  bash -n "$tree/share/bash-completion/completions/quern"
  (
    cd /
    near=(near --phrase fig --words "$tree/share/quern/words.txt" --within 60 --quiet)
    entry=$("$tree/bin/quern" "${near[@]}" | tail -n 1)
    [ "$(printf %s "$entry" | cut -f3 | tr -d '\n' | sha1sum)" = "$(cut -f2 <<<"$entry")  -" ] || fail "near gave: $entry"
    digest=$(printf fig | md5sum | cut -c-32)
    [ "$("$tree/bin/quern" find -m md5 "$digest" '?l?{1,3}' --quiet)" = "$digest:fig" ] || fail "find missed its target"
    [[ $("$tree/bin/quern-flac" --version) = "quern-flac "* ]] || fail "quern-flac does not find its library"
    if command -v mpicxx >/dev/null; then
      OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun -n 1 "$tree/bin/quern" "${near[@]}" --mpi >/dev/null
    else
      echo "Skipped --mpi: MPI is not installed"
    fi
  )
done

echo "Running the programs of docs/library.md"
rm -rf page && mkdir page
awk '/^```/ { file = /cpp/ ? "page/" ++count ".cpp" : ""; next } file { print >file }' "$root/docs/library.md"
folder=$(dirname "$(find "$work/prefix" -name libquern.so)")
for program in page/*.cpp; do
  quietly g++ -std=c++20 "$program" -Iprefix/include -L"$folder" -Wl,-rpath,"$folder" -lquern -o page/program
  if ! printed=$(cd page && ./program 2>&1); then
    [[ $printed = *"no CUDA or OpenCL device"* ]] && echo "Skipped $program: there is no device" || fail "$printed"
  elif ! grep -qF "// prints: $printed" "$program"; then
    fail "$program printed: $printed"
  fi
done

[ "${1:-}" = full ] || exit 0
echo "Building the examples through find_package"
quietly cmake -S "$root/examples" -B examples -DCMAKE_PREFIX_PATH="$work/prefix" -DDEVICE=opencl \
  -DCMAKE_CXX_FLAGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-restrict -Werror"
quietly cmake --build examples
ctest --test-dir examples --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" --output-on-failure
