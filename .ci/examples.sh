#!/usr/bin/env bash
# Holds the demo and every example to `tenon check --strict`, each with its tests file.
#
# An example is checked in a copy of its folder, since its tests may write. One that
# needs a service or a variable has a check.sh: it sets them up, then runs its arguments.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/tenon" ./cmd/tenon
failed=()

check() {
  local name=$1
  shift
  echo "== $name"
  "$@" || failed+=("$name")
}

check demo env HOME="$work/home" XDG_CACHE_HOME="$work/cache" "$work/tenon" check --strict --demo

cp -R examples "$work/examples"
for dir in examples/*/; do
  name=$(basename "$dir")
  copy=$work/examples/$name
  server=(-f "$copy/tenon.yaml")
  if [[ -f $dir/main.go ]]; then
    go build -o "$work/bin/$name" "./$dir"
    server=(-- "$work/bin/$name")
  fi
  command=("$work/tenon" check --strict --tests "$copy/tenon.test.yaml" "${server[@]}")
  [[ ! -f $dir/check.sh ]] || command=(bash "$PWD/$dir/check.sh" "${command[@]}")
  check "$name" bash -c 'cd "$0" && exec "$@"' "$copy" "${command[@]}"
done

if ((${#failed[@]})); then
  echo "failed: ${failed[*]}" >&2
  exit 1
fi
