#!/usr/bin/env bash
# Measures `quern pow` and `quern git`: bench/pow.sh DEVICE [PART...]
# The parts are shallenge, forms, commits and whole. QUERN names the program.
source "$(dirname "$(readlink -f "$0")")/common.sh"
seconds=${SECONDS_EACH:-5}
isolate
export GIT_CONFIG_GLOBAL=$work/config
printf '[user]\nname = Miller\nemail = miller@example.org\n' >"$work/config"
TIMEFORMAT='%R'

rate() {
  printf '%-48s' "$1"
  { "$quern" "${@:2}" --device "$device" --fresh --quiet --json --time "$seconds" || [ $? = 4 ]; } | tail -n 1 |
    sed -E 's/.*"rate":([^,}]*).*/\1/' | awk '{ printf "%.3f GH/s\n", $1 / 1e9 }'
}

# commit FORMAT MESSAGE-BYTES [signed]. The signature has the size of an Ed25519 one by SSH, and signs nothing.
commit() {
  rm -rf "$work/repository"
  git init -q -b main --object-format="$1" "$work/repository"
  cd "$work/repository"
  local person="Miller <miller@example.org> $RANDOM$RANDOM +0000" header=gpgsig
  [ "$1" = sha1 ] || header=gpgsig-sha256
  git update-ref HEAD "$({
    printf 'tree %s\nauthor %s\ncommitter %s\n' "$(git write-tree)" "$person" "$person"
    [ $# = 2 ] || printf '%s -----BEGIN SSH SIGNATURE-----\n%s\n -----END SSH SIGNATURE-----\n' $header "$(printf ' %070d\n' 1 2 3 4)"
    printf '\n%0*d\n' $(($2 - 1)) 0
  } | git hash-object -t commit -w --literally --stdin)"
}

for part in ${*:-shallenge forms commits whole}; do
  case $part in
    shallenge)
      for length in ${NAME_LENGTHS:-$(seq 32)}; do rate "SHAllenge, a name of $length" pow --shallenge "$(printf '%0*d' "$length" 0)"; done
      ;;
    forms)
      rate "A hashcash stamp" pow --hashcash miller@example.org --bits 60
      printf '%-48s' "The first Bitcoin block, whole command, seconds"
      time "$quern" pow --device "$device" --quiet --first --header "01$(printf %070d 0)3ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a29ab5f49ffff001d00000000" |
        grep -q '1dac2b7c$'
      ;;
    commits)
      for kind in "sha1 20" "sha1 850" "sha1 1000000" "sha256 20" "sha1 20 signed" "sha1 300 signed" "sha1 3000 signed"; do
        commit $kind
        rate "Commit: $kind" git 0123456789abcdef
      done
      ;;
    whole) # with the default device, and at first an empty kernel cache
      rm -rf "$work/quern/kernels"
      for prefix in c0de c0ffee00; do
        [ "$device" != cpu ] || [ $prefix = c0de ] || continue
        printf '%-48s' "git $prefix, whole command, seconds"
        for size in 20 40 80 160 320 640 1280; do
          commit sha1 $size
          { time "$quern" git $prefix --quiet >/dev/null; } 2>&1 | tr '\n' ' '
        done
        echo
      done
      ;;
    *) echo "There is no part $part" >&2 && exit 1 ;;
  esac
done
