# What the scripts share. Each takes a DEVICE first, which this takes away, and then the names of some of its parts.
# QUERN names the program, SECONDS_EACH the length of a run, and INPUTS a folder that keeps large inputs between runs.
set -euo pipefail
export LC_ALL=C
device=${1:?name a device first, such as cpu or cuda}
shift
bench=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
quern=${QUERN:-$bench/../build/quern}
seconds=${SECONDS_EACH:-5}
work=$(mktemp -d)
inputs=${INPUTS:-$work}
trap 'rm -rf "$work"' EXIT
eight='?a?a?a?a?a?a?a?a'

# Starts with no kernels, checkpoints or potfile.
isolate() {
  export CUDA_CACHE_DISABLE=1 # or NVIDIA would keep kernels that we have thrown away
  export XDG_STATE_HOME=$work XDG_CACHE_HOME=$work XDG_DATA_HOME=$work
}

forget_kernels() { rm -rf "$work/quern/kernels"; }

# run_parts PART...: calls the function part_PART for each.
run_parts() {
  local part
  for part; do
    declare -F "part_$part" >/dev/null || { echo "There is no part $part" >&2 && exit 1; }
  done
  for part; do "part_$part"; done
}

label() { printf '%-56s' "$1 "; }

# A key's last value in each line of JSON that has it.
field() { sed -nE "s/.*\"$1\":\"?([^,}\"]*).*/\1/p"; }

with_prefix() {
  awk -v unit="$1" '{ for (k = 1; $1 >= 999.5; ++k) $1 /= 1000; printf "%.3g %s%s\n", $1, substr(" kMGTP", k, k > 1), unit }'
}

median() { sort -g | awk '$1 > 0 { all[++n] = $1 } END { print all[int(n / 2) + 1] }'; }

# Neither finding nothing nor running out of time is a failure.
may_miss() { "$@" || [[ $? = [14] ]]; }

# rate_of ARGUMENT...: of a quern command that runs for $seconds.
rate_of() { may_miss "$quern" "$@" --device "$device" --fresh --quiet --json --time "$seconds" | tail -n 1 | field rate; }

# rate LABEL ARGUMENT...
rate() { label "$1" && rate_of "${@:2}" | with_prefix H/s; }

# factoring_rate EXPONENT BITS OPTION...: in GHz-days a day, on the level that ends at 2^BITS.
factoring_rate() {
  may_miss "$quern" prime "$1" --tf "$2" --factored $(($2 - 1)) --device "$device" --dir "$work" --fresh --quiet --json \
    --time "$seconds" "${@:3}" | tail -n 1 | field ghz_days_a_day
}

# The time and peak memory of a whole command, by GNU time. Its output is left in $work/out and $work/err.
cost_of() {
  may_miss env time -q -o "$work/cost" -f '%e %M' "$@" >"$work/out" 2>"$work/err" || { cat "$work/err" >&2 && exit 1; }
  awk '{ printf "%.2f s, %d MiB\n", $1, $2 / 1024 }' "$work/cost"
}

# cores_of PID SECONDS: how many cores all its threads use in that time.
cores_of() {
  { cat /proc/"$1"/stat && sleep "$2" && cat /proc/"$1"/stat; } |
    awk -v seconds="$2" -v tick="$(getconf CLK_TCK)" '{ used = $14 + $15 - used } END { printf "%.3f", used / tick / seconds }'
}

absent() { "$quern" hash -m "$1" 'not in the space'; }
pbkdf2_target() { echo "$1:$2:cGVwcGVy:bm90IGluIHRoZSBzcGFjZQ=="; }

# random_text COUNT LENGTH CHARACTERS: one a line. Some characters are a little likelier than others.
random_text() {
  head -c $(($1 * $2)) /dev/urandom | tr '\000-\377' "$(printf "$3%.0s" {1..16})" | fold -w "$2" && echo
}

# These two print a file's name. The words have 6 to 12 letters, and the lengths take turns.
words() {
  local file=$inputs/words$1 length
  if [ ! -f "$file" ]; then
    for length in 6 7 8 9 10 11 12; do random_text $(($1 / 7 + 1)) $length a-z >"$file.$length" & done
    wait
    { paste -d '\n' "$file".{6..12} || true; } | head -n "$1" >"$file.0"
    mv "$file.0" "$file" && rm "$file".*
  fi
  echo "$file"
}

md5_targets() {
  local file=$inputs/targets$1
  [ -f "$file" ] || { random_text "$1" 32 0-9a-f >"$file.0" && mv "$file.0" "$file"; }
  echo "$file"
}

# commit FORMAT MESSAGE-BYTES [signed]: makes a repository with one commit, and goes there.
# The signature has the size of an Ed25519 one by SSH, and signs nothing.
commit() {
  export GIT_CONFIG_GLOBAL=$work/config
  printf '[user]\nname = Miller\nemail = miller@example.org\n' >"$work/config"
  cd "$(mktemp -d -p "$work")"
  git init -q -b main --template= --object-format="$1"
  local person="Miller <miller@example.org> $RANDOM$RANDOM +0000" header=gpgsig
  [ "$1" = sha1 ] || header=gpgsig-sha256
  git update-ref HEAD "$({
    printf 'tree %s\nauthor %s\ncommitter %s\n' "$(git write-tree)" "$person" "$person"
    [ $# = 2 ] || printf '%s -----BEGIN SSH SIGNATURE-----\n%s\n -----END SSH SIGNATURE-----\n' $header "$(printf ' %070d\n' 1 2 3 4)"
    printf '\n%0*d\n' $(($2 - 1)) 0
  } | git hash-object -t commit -w --literally --stdin)"
}
