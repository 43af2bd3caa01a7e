#!/usr/bin/env bash
# Checks that each folder of src/ includes only those above it in the table of docs/architecture.md, and that the public
# headers, the examples, quern-flac and the Python module include none.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
mapfile -t layers < <(sed -n '/^| Folder /,/^$/s/^| `\([a-z]*\)` .*/\1/p' docs/architecture.md)
status=0

# forbid PATTERN REASON PATH...
forbid() {
  if grep -rnE --include='*.h' --include='*.cpp' "$1" "${@:3}"; then echo "^ $2" && status=1; fi
}
includes_one_of() { (IFS='|' && echo "^ *# *include *[\"<]($*)/"); }

for folder in src/*/; do
  [[ " ${layers[*]} " == *" $(basename "$folder") "* ]] || { echo "$folder is not in docs/architecture.md" && status=1; }
done
for i in "${!layers[@]}"; do
  forbid "$(includes_one_of '\.\.' src "${layers[@]:i+1}")" "${layers[i]} may include only the folders above it" "src/${layers[i]}"
  [ "${layers[i]}" = cli ] ||
    forbid '\b(fmt::print|std::(cout|cerr|exit)|printf|puts)\b *[(<]' "only cli prints or exits" "src/${layers[i]}"
done
inner=("${layers[@]}")
for i in "${!inner[@]}"; do [[ ${inner[i]} != @(base|cli) ]] || unset 'inner[i]'; done
forbid "$(includes_one_of "${inner[@]}")" "commands use only the public headers and base" \
  --exclude=bench.cpp --exclude=selftest.cpp src/cli
forbid "$(includes_one_of '\.\.' src fmt "${layers[@]}")" "users have only include/quern" include examples
forbid "$(includes_one_of '\.\.' src "${layers[@]}")" "quern-flac and the Python module have only include/quern" flac python
exit $status
