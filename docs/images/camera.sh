# Photographs the real program, for the scripts beside it. It needs tmux, perl, freeze, rsvg-convert, ImageMagick and the DejaVu fonts.
# THEME=light gives a light terminal's colours, and NO_COLOR reaches the program.
images=$(cd "$(dirname "$0")" && pwd)
dir=$(mktemp -d)
term() { env -u CI tmux -u -f /dev/null -S "$dir/socket" "$@"; }
trap 'term kill-server; rm -r "$dir"' EXIT
go build -C "$images/../.." -o "$dir/sagasim" .

# The background, the text, and the colours of the codes that the program uses: red to cyan, and faint.
if [ "${THEME:-dark}" = light ]; then
  paper=ffffff text=24292f colours='31=cf222e 32=116329 33=9a6700 34=0969da 35=8250df 36=1b7c83 2=6e7781'
else
  paper=171717 text=d4d4d4 colours='31=f47067 32=6bc46d 33=e3b341 34=6cb6ff 35=dcbdfb 36=56d4dd 2=858585'
fi

# start COLUMNS ROWS [ARGUMENT...] runs the program in an empty folder.
start() {
  columns=$1 rows=$2
  shift 2
  term new-session -d -c "$dir" -x "$columns" -y "$rows" "$dir/sagasim" "$@"
  await sagasim quit
}

# await TEXT... waits for the screen to show one of the texts.
await() {
  for _ in $(seq 300); do
    term capture-pane -p | grep -qF "$(printf '%s\n' "$@")" && return
    sleep 0.1
  done
  echo "The screen never showed: $*" >&2
  exit 1
}

press() {
  term send-keys -- "$@"
  sleep 0.3
}

# shoot OUT.png ZOOM
shoot() {
  # freeze keeps no style from one code or line to the next, so each code is made to say everything.
  # It has no bold, which travels as italics, and no reverse video, which becomes the colour behind text in that of the paper.
  term capture-pane -p -e -N | perl -pe '
    BEGIN { %rgb = map { /(\d+)=(.*)/; $1 => join ";", 38, 2, unpack "C3", pack "H6", $2 } split " ", shift }
    s{((?:\e\[[\d;]*m)+)|^}{
      for (($1 // "") =~ /\d+/g) { $_ == 0 ? (%on = ()) : $_ < 10 ? ($on{$_} = 1) : $_ < 40 ? ($on{colour} = $_) : 0 }
      $ink = $rgb{$on{2} ? 2 : $on{colour} // 39};
      "\e[0m" . ($on{7} ? "\e[" . $ink =~ s/38/48/r . "m" : "") . "\e[" . ($on{1} ? "3;" : "") . ($on{7} ? $rgb{49} : $ink) . "m"
    }ge; chomp if eof' "39=$text 49=$paper $colours" |
    freeze -l ansi --font.family "DejaVu Sans Mono" --line-height 1.16 --padding 12 --background "#$paper" -o "$dir/shot.svg" >/dev/null
  sed 's/font-style="italic"/font-weight="bold"/g' "$dir/shot.svg" | rsvg-convert --zoom "$2" -o "$1"
}
