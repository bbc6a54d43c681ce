#!/usr/bin/env bash
# Runs its arguments with this example's variables set, on a scratch database that it then drops.
# TENON_TEST_POSTGRES is a superuser's URL. Without it, this starts a server of its own.
set -euo pipefail
here=$(dirname "$0")

secret() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n'; }
sql() { psql -qX -v ON_ERROR_STOP=1 "$@"; }

name=team_$(secret) password=$(secret)
if [[ -n ${TENON_TEST_POSTGRES:-} ]]; then
  trap 'sql -c "DROP DATABASE $name (FORCE)" -c "DROP ROLE $name" "$TENON_TEST_POSTGRES"' EXIT
else
  . "$here/../../.ci/databases.sh"
  trap stop_databases EXIT
  start_databases
fi
sql -c "CREATE ROLE $name LOGIN PASSWORD '$password'" -c "CREATE DATABASE $name OWNER $name" "$TENON_TEST_POSTGRES"

server=${TENON_TEST_POSTGRES##*@}
TEAM_DATABASE_URL=postgres://$name:$password@${server%%/*}/$name ADA_TOKEN=$(secret) BOB_TOKEN=$(secret)
export TEAM_DATABASE_URL ADA_TOKEN BOB_TOKEN
sql -f "$here/schema.sql" "$TEAM_DATABASE_URL"
"$@"
