#!/bin/sh
# Starts a leaderboard and fills it, by really running, registering and submitting the examples.
# Everything lives in a temporary folder that goes when you press Ctrl-C.
set -eu
examples=$(cd "$(dirname "$0")" && pwd)
work=$(cd "$(mktemp -d)" && pwd -P)
server=
trap '[ -z "$server" ] || { kill "$server" 2>/dev/null; wait "$server"; }; rm -rf "$work"' EXIT
trap 'exit 0' INT TERM

if ! command -v tp >/dev/null; then
  (cd "$examples/.." && go build -o "$work/bin/tp" ./cmd/tp)
  PATH="$work/bin:$PATH"
fi
cd "$work"

# A board ranks only code that it can fetch, so the examples get a repository of their own.
cp -R "$examples" examples
git -C examples init -q
git -C examples add -A
git -C examples -c user.name=demo -c user.email=demo@example.invalid -c commit.gpgsign=false commit -qm examples
git clone -q --bare examples git/examples.git
git -C examples remote add origin "file://$work/git/examples.git"
git -C examples fetch -q

export TRAPSTREET_DATA="$work/data" TRAPSTREET_DATABASE=
TRAPSTREET_API_KEY=$(echo demo-password | tp admin user add demo --admin --password-stdin)
tp serve --addr "${DEMO_ADDR:-127.0.0.1:8080}" --allow-repo "file://$work/git" >address 2>log &
server=$!
until [ -s address ]; do
  kill -0 "$server" 2>/dev/null || { cat log >&2; server=; exit 1; }
  sleep 0.1
done
TRAPSTREET_URL=$(sed -n 's/^listening on //p' address)
export TRAPSTREET_URL TRAPSTREET_API_KEY

tp task register examples/sum/task --id sum --tag arithmetic >/dev/null
tp task register examples/capitals/task --id capitals --tag geography >/dev/null
for solution in sum/solution sum/float-solution capitals/cmd; do
  tp run "examples/$solution" >/dev/null
  tp submit "examples/$solution" --yes
done
tp leaderboard sum

printf '\nThe board is at %s (sign in as demo, with demo-password). Ctrl-C ends it.\n' "$TRAPSTREET_URL"
[ -n "${DEMO_EXIT:-}" ] || wait "$server"
