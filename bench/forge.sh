# Forges the checkpoint of a prime job, so that its last part can be timed without the hours before it.
# Its residues are random, which costs the same.

sha() { sha256sum | cut -c1-64; }
record_field() { printf '%s %s %s\n' "$1" ${#2} "$2"; }

# forge_checkpoint JOBS-FOLDER IDENTITY EXPONENT SIZE DONE STATE-LINE prints the job's folder.
forge_checkpoint() {
  local identity job words=$((($3 + 63) / 64 * 8))
  identity=$(printf %s "$2" | sha)
  job=$1/${identity:0:12}
  rm -rf "$job" && mkdir -p "$job"
  {
    echo 'quern checkpoint 1'
    record_field job "$identity" && record_field folder / && record_field seed 0 && record_field microseconds 0
    record_field size "$4" && record_field done "0-$5"
    record_field hits-bytes 0 && record_field hits-fnv1a 14695981039346656037
    printf 'state %s %-63s\n' $((64 + 3 * words)) "$6"
    head -c $((3 * words)) /dev/urandom && echo
  } >"$job/body"
  { cat "$job/body" && sha <"$job/body"; } >"$job/checkpoint"
  rm "$job/body"
  echo "$job"
}
