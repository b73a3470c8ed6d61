#!/bin/sh
# Photographs the real program. It needs tmux, freeze, rsvg-convert and the DejaVu fonts.
# Usage: docs/images/screenshot.sh [OUT.png [SCENARIO [COLUMNS ROWS [KEY...]]]]
set -eu
out=${1:-$(dirname "$0")/screenshot.png} scenario=${2:-retry-charges-twice} columns=${3:-104} rows=${4:-28}
if [ $# -gt 4 ]; then shift 4; else set -- lllllll; fi

dir=$(mktemp -d)
term() { env -u CI -u NO_COLOR tmux -u -S "$dir/socket" "$@"; }
trap 'term kill-server; rm -r "$dir"' EXIT
go build -C "$(dirname "$0")/../.." -o "$dir/sagasim" .
term new-session -d -c "$dir" -x "$columns" -y "$rows" ./sagasim -s "$scenario"
sleep 1
term send-keys "$@"
sleep 1
# freeze carries no colour over from one line to the next, knows no code for the default colours, and has too dark a grey.
for row in $(seq 0 $((rows - 1))); do term capture-pane -p -e -S "$row" -E "$row"; done |
  sed 's/\x1b\[39m/\x1b[38;2;196;196;196m/g; s/\x1b\[49m/\x1b[48;2;23;23;23m/g; s/\x1b\[90m/\x1b[38;2;128;128;128m/g' |
  freeze -l ansi --font.family "DejaVu Sans Mono" --line-height 1.16 --border.radius 8 -o "$out"
