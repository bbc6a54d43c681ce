#!/bin/sh
# Packs one binary as a bundle for Claude Desktop. Needs Node.
#
#   release/mcpb.sh BINARY GOOS VERSION BUNDLE
set -eu

binary=$1 platform=$2 version=$3 bundle=$4
[ "$platform" != windows ] || platform=win32
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/server"
cp "$binary" "$work/server/"
cp "$here/../LICENSE" "$work/"
sed -e "s/@VERSION@/$version/" -e "s/@PROGRAM@/$(basename "$binary")/" -e "s/@PLATFORM@/$platform/" \
  "$here/manifest.json" >"$work/manifest.json"
# pack validates the manifest first.
npx --yes @anthropic-ai/mcpb@2.1.2 pack "$work" "$bundle"
