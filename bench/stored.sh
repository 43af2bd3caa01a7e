#!/usr/bin/env bash
# Stored password hashes: bench/stored.sh DEVICE [PART...]
#   rates     each scheme beside its ceiling
#   small     the memory-hard ones within 8 GiB
#   accounts  2,000 bcrypt accounts of cost 8 and 50 words, cold and warm
#   memory    100,000 accounts
#   large     Argon2id of 1 GiB a hash
#   library   the system's crypt(3) on one core, through Perl
source "$(dirname "$(readlink -f "$0")")/common.sh"
isolate
find=("$quern" find --device "$device" --fresh --potfile-disable)

# accounts COUNT START SALT-LENGTH SEPARATOR DIGEST-LENGTH: with hashes that no password has.
accounts() {
  random_text "$1" $(($3 + $5 - 1)) a-zA-Z0-9 |
    awk -v start="$2" -v salt="$3" -v middle="$4" 'NF { print "user" NR ":" start substr($0, 1, salt) middle substr($0, salt + 1) "." }' >"$work/accounts"
}

part_rates() { "$quern" bench -m auto --device "$device" --time "$seconds" --quiet; }

part_small() {
  for scheme in argon2 scrypt yescrypt; do
    "$quern" bench -m $scheme --device "$device" --time "$seconds" --max-memory 8G --quiet
  done
}

part_accounts() {
  accounts 2000 '$2b$08$' 22 '' 31
  random_text 50 7 a-z >"$work/words"
  forget_kernels
  for cache in cold warm; do
    label "2,000 bcrypt accounts and 50 words, $cache" && cost_of "${find[@]}" "$work/accounts" "$work/words"
  done
}

part_memory() {
  for form in '$2b$05$ 22 - 31' '$6$ 16 $ 86' '$1$ 8 $ 22'; do
    set -- $form
    accounts 100000 "$1" "$2" "${3#-}" "$4"
    for cache in cold warm; do
      label "100,000 accounts of $1, $cache" && cost_of "${find[@]}" "$work/accounts" '?a?{7}' --time 2s
    done
  done
}

part_large() {
  may_miss "${find[@]}" '$argon2id$v=19$m=1048576,t=1,p=1$c2FsdHNhbHQ$c2FsdHNhbHRzYWx0' '?a?{7}' --time "$seconds" --profile 2>&1 |
    grep -E 'tested|longest|CPU'
}

part_library() {
  for setting in '$2b$05$abcdefghijklmnopqrstuu' '$1$saltsalt' '$5$saltsaltsaltsalt' '$6$saltsaltsaltsalt' \
    '$7$C6..../....saltsalt' '$y$j9T$saltsaltsaltsalt'; do
    label "crypt(3) with $setting"
    perl -e '($setting, $end) = @ARGV; ++$n, crypt("passwor", $setting) while (times)[0] + (times)[1] < $end; print $n / $end' \
      "$setting" "$seconds" | with_prefix H/s
  done
}

run_parts ${*:-rates small accounts memory large library}
