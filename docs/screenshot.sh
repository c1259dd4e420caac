#!/usr/bin/env bash
# Makes docs/screenshot.png from the real program. It needs Debian's tmux, xterm,
# xvfb, xauth, x11-apps, netpbm and fonts-dejavu-core.
set -euo pipefail
cd "$(dirname "$0")/.."
export LC_ALL=C.UTF-8

declare -ri columns=160 rows=50
work=$(mktemp -d)
pane() { tmux -S "$work/socket" -f /dev/null "$@"; }
trap 'pane kill-server; rm -rf "$work"' EXIT

go build -o "$work/cfgstep" .
pane new-session -d -x $columns -y $rows "$work/cfgstep sample:two-level-break --step 3"
until pane capture-pane -p | grep -q 'no difference'; do sleep 0.1; done
printf '\e[?25l%s' "$(pane capture-pane -e -p)" >"$work/screen"

xvfb-run -a -s '-screen 0 2400x1600x24' xterm -fa 'DejaVu Sans Mono' -fs 11 -bg black -fg gray90 -geometry ${columns}x$rows \
	-e sh -c 'cat "$0"; sleep 1; xwd -silent -nobdrs -id "$WINDOWID" | xwdtopnm | pnmtopng >docs/screenshot.png' "$work/screen"
