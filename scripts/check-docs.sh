#!/usr/bin/env bash
# Runs the examples of the manual and of every --help, and checks the manual's links.
#
#   scripts/check-docs.sh QUERN [PAGE...]
#
# A page's blocks run in order, in a folder of its own that looks like a checkout, and each command must end with 0.
# What follows a block's opening fence says what to do:
#
#   sh                Run it. Any --time in it is cut short.
#   console           Run the lines that start with "$ ". The others are their standard output; "..." is any text.
#   sh long           Give each search a short --time, which it may reach.
#   sh needs PROGRAM  Skip it where that program is missing.
#   sh skip: REASON   Check only its syntax.
#   ANY file NAME     Save it under that name.
set -euo pipefail
[ $# -ge 1 ] || { echo "usage: $0 QUERN [PAGE...]" >&2 && exit 2; }
root=$(dirname "$(readlink -f "$0")")/..
QUERN=$(readlink -e "$1") || { echo "there is no program $1" >&2 && exit 2; }
encoder=$(readlink -f "$(dirname "$1")")/quern-flac
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export QUERN SHORT_TIME=200ms CUT_LOG=$scratch/cut
declare -A count=([ok]=0 [cut]=0 [skipped]=0 [FAILED]=0)

mkdir "$scratch/bin"
cat >"$scratch/bin/quern" <<'END'
#!/usr/bin/env bash
arguments=("$@")
for i in "${!arguments[@]}"; do
  [ "${arguments[i]}" = --time ] && arguments[i + 1]=$SHORT_TIME && touch "$CUT_LOG"
done
[[ $BLOCK_MARK == long && $("$QUERN" "$@" --help) == *"  --time "* ]] || exec "$QUERN" "${arguments[@]}"
touch "$CUT_LOG"
"$QUERN" "${arguments[@]}" --time "$SHORT_TIME"
exit $(($? == 4 ? 0 : $?))
END
chmod +x "$scratch/bin/quern"
[ ! -x "$encoder" ] || ln -s "$encoder" "$scratch/bin"
export PATH=$scratch/bin:$PATH

# The scratch folder is the home too, so nothing of the user's is read or changed.
unset "${!GIT_@}"
export GIT_CONFIG_NOSYSTEM=1 HOME=$scratch/home
export XDG_CONFIG_HOME=$HOME/.config XDG_STATE_HOME=$HOME/.local/state XDG_DATA_HOME=$HOME/.local/share
export XDG_CACHE_HOME=$scratch/cache
# What a cluster would set, and what Open MPI asks for in a small container.
export SLURM_ARRAY_TASK_ID=0 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1

checkout=$HOME/quern
start_afresh() {
  rm -rf "$HOME"
  mkdir -p "$checkout"
  cp -r "$root/data" "$checkout"
  ln -s "$scratch/bin/quern" "$checkout/run"
  printf '[user]\nname = Ann Miller\nemail = miller@example.org\n[init]\ndefaultBranch = main\n' >"$HOME/.gitconfig"
  git -C "$checkout" init --quiet
  git -C "$checkout" commit --quiet --allow-empty --message Start
}

# report VERDICT PLACE [NOTE [DETAILS]]
report() {
  count[$1]=$((count[$1] + 1))
  printf '%-8s%s%s\n' "$1" "$2" "${3:+: $3}"
  [ -z "${4:-}" ] || sed 's/^/        | /' <<<"$4"
}

# A script that prints each command before it runs it, so that its output should be the block itself.
replay_of() {
  local line
  while IFS= read -r line; do
    [[ $line != '$ '* ]] || printf 'echo %q\n%s\n' "$line" "${line:2}"
  done <<<"$1"
}

fits() {
  local pattern
  pattern=$(sed 's/[][\\*?+@!(|)]/\\&/g; s/\.\.\./*/g' <<<"$1")
  # shellcheck disable=SC2053
  [[ $2 == $pattern ]]
}

# check_block PLACE LANGUAGE MARK TEXT
check_block() {
  local place=$1 language=$2 mark=$3 text=${4%$'\n'} script output code=0
  [[ $mark != 'file '* ]] || { printf '%s\n' "$text" >"$checkout/${mark#file }" && return; }
  case $language in
    sh | bash | shell) script=$text ;;
    console) script=$(replay_of "$text") ;;
    *) return ;;
  esac
  output=$(bash -n <<<"$script" 2>&1) || { report FAILED "$place" "bad syntax" "$output" && return; }
  case $mark in
    'skip: '*) report skipped "$place" "${mark#skip: }" && return ;;
    'needs '*) command -v "${mark#needs }" >/dev/null || { report skipped "$place" "it $mark" && return; } ;;
    '' | long) ;;
    *) report FAILED "$place" "unknown mark '$mark'" && return ;;
  esac

  ! grep -qE '(quern|run) .*&&' <<<"$text" || { report FAILED "$place" "a failure before && would go unseen" && return; }

  rm -f "$CUT_LOG"
  output=$(env -C "$checkout" BLOCK_MARK="$mark" timeout --kill-after 5 120 bash -eo pipefail -c "$script" \
    </dev/null 2>"$scratch/errors") || code=$?
  if [ $code != 0 ]; then
    report FAILED "$place" "exit code $code" "$text"$'\n'"$(tail -n 20 "$scratch/errors")"
  elif [ "$language" = console ] && ! fits "$text" "$output"; then
    report FAILED "$place" "other output" "$(diff <(echo "$text") <(echo "$output") | head -n 40)"
  elif [ -e "$CUT_LOG" ]; then
    report cut "$place" "ran with --time $SHORT_TIME"
  else
    report ok "$place"
  fi
}

check_blocks() {
  local page=$1 line number=0 start='' language mark text
  start_afresh
  while IFS= read -r line || [ -n "$line" ]; do
    number=$((number + 1))
    if ! [[ $line =~ ^\ *'```'(.*) ]]; then
      [ -z "$start" ] || text+=$line$'\n'
    elif [ -z "$start" ]; then
      start=$number text=
      read -r language mark <<<"${BASH_REMATCH[1]}"
    else
      check_block "$page:$start" "$language" "$mark" "$text"
      start=
    fi
  done <"$page"
  [ -z "$start" ] || report FAILED "$page:$start" "the block is not closed"
}

prose_of() { sed '/^ *```/,/^ *```/d' "$1"; }
# As GitHub makes them.
anchors_of() { prose_of "$1" | sed -nE '/^#+ / { s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p }'; }

check_links() {
  local page=$1 link file
  for link in $(prose_of "$page" | sed 's/`[^`]*`//g' | grep -oP '\]\(\K[^) ]+' | grep -v '^[a-z]*:'); do
    file=$(dirname "$page")/${link%%#*}
    [[ $link != '#'* ]] || file=$page
    if [ ! -e "$file" ]; then
      report FAILED "$page" "the link $link leads nowhere"
    elif [[ $link == *'#'* ]] && ! grep -qxF -- "${link#*#}" <<<"$(anchors_of "$file")"; then
      report FAILED "$page" "the link $link names no heading"
    fi
  done
}

# The example of `quern COMMAND... --help`, and then those of the commands or actions that it lists.
check_help() {
  local help example place="quern $*${*:+ }--help" name
  help=$("$QUERN" "$@" --help)
  example=$(sed '1,/^Example:/d; s/^  //' <<<"$help")
  start_afresh
  if [ -n "$example" ]; then check_block "$place" sh '' "$example"; else report FAILED "$place" "it has no example"; fi
  for name in $(sed -nE "/^(Commands|Actions)/,/^$/ s/^  $*${*:+ }([a-z]+) .*/\1/p" <<<"$help" | uniq); do
    check_help "$@" "$name"
  done
}

if [ $# = 0 ]; then
  cd "$root"
  check_help
  set -- README.md CHANGELOG.md docs/*.md
fi
for page; do
  check_blocks "$page"
  check_links "$page"
done
echo "Examples: ${count[ok]} ran whole, ${count[cut]} were cut short, ${count[skipped]} were skipped. Failures: ${count[FAILED]}."
[ "${count[FAILED]}" = 0 ]
