#!/bin/sh
# Usage: docs/images/demo.sh [OUT.gif]
set -eu
. "$(dirname "$0")/camera.sh"
out=${1:-$images/demo.gif} frames=

# frame HUNDREDTHS CAPTION keeps the screen for so long.
frame() {
  png=$(mktemp "$dir/XXXXXX.png")
  shoot "$png" 1.2
  convert "$png" -gravity south -fill "#$text" -font DejaVu-Sans-Bold -pointsize 21 \
    -background "#$paper" -splice 0x22 -annotate +0+18 "$2" "$png"
  frames="$frames -delay $1 $png"
}

# steps N CAPTION
steps() {
  for _ in $(seq "$1"); do
    press Right
    frame 55 "$2"
  done
}

cat >"$dir/shop.toml" <<'END'
[[scenario]]
name   = "checkout"
about  = "A bookshop reserves a book, charges the card and creates the order. It retries a step that does not answer."
model  = "shop"
design = { dedup = "none" }
END
start 100 26 shop.toml -s checkout
await paused
steps 4 "Step through a saga."
press Enter
await "UPDATE cards"
frame 260 "Enter shows the SQL of an event, and the rows that it changed."
press Escape
press f
frame 220 "f breaks it: lose the payment's answer."
press d
await "Added a fault"
frame 130 "The answer is lost, so the orchestrator asks again."
steps 1 "The answer is lost, so the orchestrator asks again."
press Right
await duplicate-effect
frame 400 "The customer has paid twice."
press d
frame 110 "d changes the design: give each service an inbox."
press Right
frame 150 "d changes the design: give each service an inbox."
press Enter
await "seen before"
frame 200 "The same fault, and now one charge."
press b
frame 400 "b shows both runs, and where they part."
press b
press e
await Proved
frame 400 "e tries every order of messages, with up to two faults."
# shellcheck disable=SC2086 # The list is meant to be split.
convert -loop 0 $frames +dither -colors 128 -layers Optimize "$out"
