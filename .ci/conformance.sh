#!/usr/bin/env bash
# Runs the official MCP conformance suite against test/conformance, and requires
# every scored scenario of both protocol eras to pass on one endpoint.
#
# The suite needs Node 22 or newer. Without one on the PATH, this installs
# conda-forge's into a cache folder with micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

suite=0.2.0-alpha.12
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tenon-ci

fail() {
  echo "conformance: $*" >&2
  exit 1
}

has_node() {
  command -v npm >/dev/null && node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null
}

if ! has_node; then
  PATH=$cache/node/bin:$PATH
  if ! has_node; then
    command -v micromamba >/dev/null ||
      fail "the suite needs Node 22 or newer, with npm. Put it on the PATH, or install micromamba so that this script can fetch it."
    micromamba create -q -y -p "$cache/node" --override-channels -c conda-forge 'nodejs=22' >/dev/null ||
      fail "micromamba could not install nodejs=22 from conda-forge"
    hash -r
  fi
fi

runner=$cache/conformance-$suite/node_modules/.bin/conformance
if [[ ! -x $runner ]]; then
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$cache/conformance-$suite" "@modelcontextprotocol/conformance@$suite" ||
    fail "npm could not install @modelcontextprotocol/conformance@$suite"
fi

work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server" 2>/dev/null; rm -rf "$work"' EXIT
go build -o "$work/server" ./test/conformance
"$work/server" --http 0 --no-auth 2>"$work/server.log" &
server=$!
for _ in {1..200}; do
  url=$(grep -so 'http://[^ ]*/mcp' "$work/server.log") && break
  sleep 0.05
done
[[ -n $url ]] || fail "the server did not start: $(<"$work/server.log")"

# require REVISION COUNT: the summary lists the scored scenarios and then, again, those that are not.
require() {
  local revision=$1 wanted=$2 status=0 passed
  (cd "$work" && "$runner" server --url "$url" --requirements "$revision") >"$work/$revision.log" 2>&1 || status=$?
  passed=$(awk '/^=== SUMMARY/ { sign = 1 } /^Not scored/ { sign = -1 } /^ *✓/ { n += sign } END { print n + 0 }' "$work/$revision.log")
  echo "conformance $revision: $passed/$wanted"
  if ((status != 0 || passed != wanted)); then
    sed -n '/^=== SUMMARY/,$p' "$work/$revision.log" | grep -v '✓' >&2 || tail -n 20 "$work/$revision.log" >&2
    fail "$revision does not pass"
  fi
}

require 2025-11-25 30
require 2026-07-28 37
