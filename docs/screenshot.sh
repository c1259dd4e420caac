#!/usr/bin/env bash
# Makes docs/screenshot.png from the real program. It needs Debian's tmux, xterm,
# xvfb, xauth, x11-apps, netpbm and fonts-dejavu-core.
set -euo pipefail
cd "$(dirname "$0")/.."
export LC_ALL=C.UTF-8

declare -ri columns=150 rows=36
work=$(mktemp -d)
pane() { tmux -S "$work/socket" -f /dev/null "$@"; }
trap 'pane kill-server; rm -rf "$work"' EXIT

go build -o "$work/cfgstep" .
cp model/peertest/testdata/logs/llc_print-after-all_invalid_output.log "$work/llc.log"
pane new-session -d -c "$work" -x $columns -y $rows './cfgstep llc.log'
until pane capture-pane -p | grep -q 'first bad'; do sleep 0.1; done
pane send-keys '!'
until pane capture-pane -p | grep -q 'behind this problem'; do sleep 0.1; done
sleep 3 # for the verdicts
printf '\e[?25l%s' "$(pane capture-pane -e -p)" >"$work/screen"

xvfb-run -a -s '-screen 0 2400x1600x24' xterm -fa 'DejaVu Sans Mono' -fs 11 -bg black -fg gray90 -geometry ${columns}x$rows \
	-e sh -c 'cat "$0"; sleep 1; xwd -silent -nobdrs -id "$WINDOWID" | xwdtopnm | pnmtopng >docs/screenshot.png' "$work/screen"
