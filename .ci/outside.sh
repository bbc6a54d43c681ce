#!/usr/bin/env bash
# Uses the last commit as someone outside the checkout would: installs it from
# a git URL, runs the demo, and builds a separate module on the library.
set -euo pipefail
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
module=$(cd "$repository" && go list -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

git init -q --bare -b main tenon.git
git -C tenon.git fetch -q --update-shallow "$repository" HEAD:main
GOBIN=$work/bin GOPRIVATE=$module GIT_CONFIG_COUNT=1 \
	GIT_CONFIG_KEY_0="url.file://$work/tenon.git.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
	go install "$module/cmd/tenon@$(git -C tenon.git rev-parse main)"
PATH=$work/bin:$PATH

tenon version
XDG_CACHE_HOME=$work/cache tenon call --demo find_service query=checkout | grep payments

mkdir "my server" && cd "my server"
eval "$(tenon init --go | grep 'go mod edit')"
go test
go build -o server
tenon check --strict -- ./server
