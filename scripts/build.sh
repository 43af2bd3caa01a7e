# What ./run and ./check share. All it prints goes to standard error, and it reads no input.

build_packages=(g++ cmake ninja-build libasmjit-dev libfmt-dev libgcrypt20-dev libgmp-dev opencl-c-headers
  libarchive-dev nettle-dev zlib1g-dev libargon2-dev libcrypt-dev libsodium-dev libprimesieve-dev libopenmpi-dev
  openmpi-bin scowl python3-zxcvbn john-data libflac-dev libsndfile1-dev libtag1-dev)

install_missing() {
  command -v dpkg-query >/dev/null || return 0 # not Debian's kin: CMake will name what it lacks
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "Installing ${missing[*]}" >&2
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update </dev/null >&2 || true # one dead source must not stop the others
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2 ||
    echo "Could not install ${missing[*]}; trying to build without" >&2
}

# build FOLDER TARGETS [CMAKE OPTION...]
build() (
  local folder=$1 target=$2
  shift 2
  mkdir -p "$folder"
  exec 9>"$folder/.lock" </dev/null # several ranks or shards may start at once
  flock 9
  [ -f "$folder/quern" ] || echo "Building quern, which takes a few minutes the first time" >&2
  {
    { [ -f "$folder/build.ninja" ] || cmake -S "$root" -B "$folder" -G Ninja "$@"; } &&
      cmake --build "$folder" --target $target --parallel "$(nproc)"
  } >"$folder/build.log" 2>&1 || {
    cat "$folder/build.log" >&2
    exit 255
  }
)
