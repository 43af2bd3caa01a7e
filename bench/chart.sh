#!/usr/bin/env bash
# Draws the figures of peers.sh for the hardware that was measured last: bench/chart.sh [FIGURES [SVG]]
# It prints them too, as the table of docs/performance.md.
set -euo pipefail
bench=$(dirname "$(readlink -f "$0")")
figures=${1:-$bench/figures.tsv}
export LC_ALL=C
hardware=$(awk -F '\t' '$2 == "quern" && $8 >= latest { latest = $8; name = $6 } END { print name }' "$figures")
[ -n "$hardware" ] || { echo "$figures has no figure of quern's; run peers.sh first" >&2 && exit 1; }
awk -F '\t' -v svg="${2:-$bench/../docs/speed.svg}" -v hardware="$hardware" '
  function spelled(value, unit,  k) {
    if (unit ~ /^ /) return sprintf("%.0f%s", value, unit)
    for (k = 1; value >= 999.5; ++k) value /= 1000
    if (unit == "/s" && k == 2) return sprintf("%.0f us", 1000 / value)
    return sprintf("%.3g %s%s", value, substr(" kMGTP", k, k > 1), unit)
  }
  function text(x, y, style, words) {
    gsub(/&/, "\\&amp;", words); gsub(/</, "\\&lt;", words)
    printf "<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, style, words >svg
  }
  function bar(y, share, colour, words) {
    printf "<rect x=\"290\" y=\"%d\" width=\"%.0f\" height=\"14\" rx=\"2\" fill=\"%s\"/>\n", y, 300 * share, colour >svg
    text(296 + 300 * share, y + 12, "", words)
  }

  NR > 1 && $6 == hardware && $2 == "quern" { order[++count] = $1; ours[$1] = $5; unit[$1] = $4; run[$1] = $8 }
  NR > 1 && $6 == hardware && $2 != "quern" { peer[$1] = $2 ($2 == "hashcat" ? " " $3 : ""); theirs[$1] = $5; their_run[$1] = $8 }

  END {
    # The card brings its own background, so that it reads the same on light and dark pages.
    height = 78 + 42 * count
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 820 %d\" width=\"820\" role=\"img\"", height >svg
    print " font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" fill=\"#1f2328\">" >svg
    printf "<title>quern beside its peers</title>\n<rect width=\"820\" height=\"%d\" rx=\"8\" fill=\"#f6f8fa\"/>\n", height >svg
    text(16, 28, " font-size=\"16\" font-weight=\"bold\"", "Speed on " hardware ": longer is faster")
    print "| Work | quern | Its peer | Ratio |\n|---|---|---|---|"
    for (row = 1; row <= count; ++row) {
      work = order[row]; y = 6 + 42 * row
      ratio = !(work in peer) ? 1 : unit[work] == "s" ? theirs[work] / ours[work] : ours[work] / theirs[work]
      other = factor = ""
      if (work in peer) {
        other = peer[work] " " spelled(theirs[work], unit[work]) (their_run[work] == run[work] ? "" : " †")
        factor = sprintf("%.2f×", ratio)
        apart += their_run[work] != run[work]
        bar(y + 16, ratio > 1 ? 1 / ratio : 1, "#8c959f", other)
      }
      text(16, y + 20, "", work)
      bar(y, ratio < 1 ? ratio : 1, "#0969da", "quern " spelled(ours[work], unit[work]))
      text(804, y + 20, " text-anchor=\"end\" font-weight=\"bold\"", factor)
      print "| " work " | " spelled(ours[work], unit[work]) " | " other " | " factor " |"
    }
    text(16, height - 14, " font-size=\"12\"", "Each pair has its own scale." (apart ? " † From a separate run on the same kind of device." : ""))
    print "</svg>" >svg
  }' "$figures"
