#!/usr/bin/env bash
# How many entries of a list of passwords are found within so many guesses: by `quern audit`, by John the Ripper's default
# order, and by hashcat's rules on audit's own list of common passwords. The peers only give their candidates.
# Usage: bench/audit.sh DEVICE LIST RULES [GUESSES...]
source "$(dirname "$(readlink -f "$0")")/common.sh"
list=$1 rules=$2
shift 2
[ $# != 0 ] || set -- 1000 1000000 1000000000
isolate

"$quern" hash -m md5 --lines "$list" | sort -u >"$work/targets"
# Both lists, merged by the weights that audit gives their ranks.
{
  sed -n 's/^ *"passwords": "\(.*\)".split.*/\1/p' /usr/lib/python3/dist-packages/zxcvbn/frequency_lists.py | tr , '\n' |
    awk '{ print 0.0031 * NR ^ -0.78, $0 }'
  grep -v '^#!\|^$' /usr/share/john/password.lst | awk '{ print 0.0021 * NR ^ -0.78, $0 }'
} | awk '{ weight[substr($0, length($1) + 2)] += $1 } END { for (word in weight) print weight[word], word }' |
  sort -gr | cut -d' ' -f2- >"$work/base"

john_order() { HOME=$work john --wordlist=/usr/share/john/password.lst --rules --stdout && HOME=$work john --incremental --stdout; }
word_by_word() { hashcat --stdout "$work/base" -r "$rules"; }
rule_by_rule() { grep -v '^#\|^\s*$' "$rules" | while IFS= read -r rule; do "$quern" list "$work/base" -r <(echo "$rule") || exit 0; done; }

share() { awk -v all="$(wc -l <"$work/targets")" '{ printf "%8.2f%%", 100 * $1 / all }'; }
found_in() {
  { "$1" 2>/dev/null || true; } | head -n "$2" |
    may_miss "$quern" find -m md5 "$work/targets" --device "$device" --potfile-disable --quiet | wc -l | share
}

printf '%12s %8s %8s %8s %8s\n' guesses quern john hashcat 'by rule'
for guesses; do
  printf '%12s' "$guesses"
  may_miss "$quern" audit -m md5 "$work/targets" --device "$device" --limit "$guesses" --json --quiet | tail -1 | field weak | share
  for order in john_order word_by_word rule_by_rule; do found_in $order "$guesses"; done
  echo
done
