#!/bin/sh
# Usage: docs/images/screenshot.sh [OUT.png [SCENARIO [COLUMNS ROWS [KEY...]]]]
# The other picture of the manual is: screenshot.sh docs/images/two-runs.png paid-then-refunded 130 30 c Right b G
set -eu
. "$(dirname "$0")/camera.sh"
out=${1:-$images/screenshot.png}
start "${3:-104}" "${4:-28}" -s "${2:-retry-charges-twice}"
if [ $# -gt 4 ]; then shift 4; else set -- lllllll; fi
await paused
for key; do press "$key"; done
shoot "$dir/shot.png" 1.6
convert "$dir/shot.png" -strip +dither -colors 128 "PNG8:$out"
