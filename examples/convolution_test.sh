#!/usr/bin/env bash
# Blurs each kind of PNG file, and compares with ImageMagick: convolution_test.sh PROGRAM [DEVICE]
set -euo pipefail
convert -version 2>/dev/null | grep -q ImageMagick || { echo "ImageMagick is not installed" && exit 1; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Spelled out, since with its own Disk:4 ImageMagick 6 makes a picture that has alpha too bright.
disc=$(for y in {-4..4}; do for x in {-4..4}; do printf '%s ' $((x * x + y * y <= 16)); done; done)
fade='( +clone -sparse-color barycentric 0,0,white,60,40,black -colorspace gray ) -alpha off -compose CopyOpacity -composite'
while read -r kind options; do
  convert rose: $options in.png
  [ "$(od -An -tu1 -j24 -N2 in.png | xargs | tr ' ' /)" = "$kind" ] # its depth and colour type
  "$1" 4 "${2:-}" in.png ours.png >/dev/null
  convert in.png -virtual-pixel edge -define 'convolve:scale=!' -morphology Convolve "9x9: $disc" -depth 16 PNG64:theirs.png
  # The greatest difference, of 65,535. One step of 8 bits is 257.
  worst=$(compare -channel RGBA -metric PAE ours.png theirs.png null: 2>&1 | cut -d' ' -f1 || true)
  echo "$kind: $worst"
  [ "${worst%.*}" -le "$([ "${kind%/*}" = 16 ] && echo 2 || echo 257)" ]
done <<KINDS
8/2 -interlace PNG
16/2 -resize 150% -depth 16
1/0 -monochrome
16/0 -colorspace gray -depth 16
4/3 -colors 12
8/3 -colors 100 -fuzz 25% -transparent red -type PaletteAlpha
8/4 -colorspace gray $fade -depth 8
16/6 $fade -define png:bit-depth=16 -depth 16
KINDS
