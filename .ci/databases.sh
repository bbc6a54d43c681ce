# Private PostgreSQL and MariaDB servers for the tests of source/database.
# Source this file from bash:
#
#   . .ci/databases.sh
#   trap stop_databases EXIT
#   start_databases
#   go test ./source/database/...
#
# start_databases installs Debian's packages if they are missing, starts both
# servers on free loopback ports in a scratch folder, and exports
# TENON_TEST_POSTGRES and TENON_TEST_MYSQL, each a superuser's URL, and
# TENON_TEST_CA, the file that vouches for both servers' TLS certificate.
# From then on, a test that lacks one of them fails instead of skipping.
# stop_databases ends those two servers and removes the folder.

start_databases() {
	_db_install || return
	TENON_TEST_DATABASES=$(mktemp -d) || return
	chmod 755 "$TENON_TEST_DATABASES"
	local password
	password=$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')
	if ! _db_certificate || ! _db_start_postgres "$password" || ! _db_start_mariadb "$password"; then
		echo "A test database did not start:" >&2
		tail -n 20 "$TENON_TEST_DATABASES"/*/*.log >&2
		stop_databases
		return 1
	fi
	export TENON_TEST_DATABASES TENON_TEST_POSTGRES TENON_TEST_MYSQL TENON_TEST_CA
}

stop_databases() {
	local dir=${TENON_TEST_DATABASES:-} pid
	[ -d "$dir" ] || return 0
	if [ -f "$dir/postgres/data/postmaster.pid" ]; then
		_db_as postgres "$(_db_postgres_bin)/pg_ctl" -s -D "$dir/postgres/data" -m immediate stop || true
	fi
	if pid=$(cat "$dir/mariadb/pid" 2>/dev/null); then
		kill -KILL "$pid" 2>/dev/null || true
	fi
	rm -rf "$dir"
	unset TENON_TEST_DATABASES TENON_TEST_POSTGRES TENON_TEST_MYSQL TENON_TEST_CA
}

_db_postgres_bin() {
	printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1
}

_db_install() {
	local missing=() sudo=()
	[ -x "$(_db_postgres_bin)/initdb" ] || missing+=(postgresql)
	[ -x /usr/sbin/mariadbd ] || missing+=(mariadb-server)
	command -v openssl >/dev/null || missing+=(openssl)
	[ ${#missing[@]} -gt 0 ] || return 0
	[ "$(id -u)" = 0 ] || sudo=(sudo)
	"${sudo[@]}" apt-get update -qq &&
		"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# _db_as USER COMMAND...: neither server runs as root, so root acts as USER.
_db_as() {
	local user=$1
	shift
	if [ "$(id -u)" = 0 ]; then
		(cd / && setpriv --reuid "$user" --regid "$user" --init-groups "$@")
	else
		"$@"
	fi
}

_db_certificate() {
	local dir=$TENON_TEST_DATABASES/tls
	TENON_TEST_CA=$dir/cert.pem
	mkdir -m 700 "$dir" &&
		openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=tenon-test \
			-addext subjectAltName=IP:127.0.0.1 -keyout "$dir/key.pem" -out "$dir/cert.pem" >"$dir/openssl.log" 2>&1
}

# _db_folder NAME USER prints the path of a new folder that USER can write,
# with the certificate and its key in it.
_db_folder() {
	local dir=$TENON_TEST_DATABASES/$1
	mkdir -m 700 "$dir" && install -m 600 "$TENON_TEST_DATABASES"/tls/*.pem "$dir" || return
	[ "$(id -u)" != 0 ] || chown -R "$2" "$dir" || return
	echo "$dir"
}

# _db_port prints a port below the ephemeral range that has no socket on it.
_db_port() {
	local port
	while port=$((20000 + RANDOM % 12000)); do
		grep -qs ":$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6 || break
	done
	echo "$port"
}

_db_start_postgres() {
	local bin dir port
	bin=$(_db_postgres_bin) && dir=$(_db_folder postgres postgres) && port=$(_db_port) || return
	echo "$1" | _db_as postgres tee "$dir/password" >/dev/null
	_db_as postgres "$bin/initdb" -D "$dir/data" -U postgres --pwfile "$dir/password" -A scram-sha-256 \
		-E UTF8 --locale C.UTF-8 --no-sync >"$dir/init.log" 2>&1 || return
	_db_as postgres "$bin/pg_ctl" -s -w -D "$dir/data" -l "$dir/server.log" \
		-o "-h 127.0.0.1 -p $port -k $dir -c fsync=off -c ssl=on -c ssl_cert_file=$dir/cert.pem -c ssl_key_file=$dir/key.pem" \
		start </dev/null || return
	TENON_TEST_POSTGRES="postgres://postgres:$1@127.0.0.1:$port/postgres"
}

_db_start_mariadb() {
	local dir port
	dir=$(_db_folder mariadb mysql) && port=$(_db_port) || return
	_db_as mysql mariadb-install-db --no-defaults --datadir="$dir/data" --skip-test-db \
		--innodb-log-file-size=16M >"$dir/init.log" 2>&1 || return
	_db_as mysql tee "$dir/init.sql" >/dev/null <<-SQL
		CREATE OR REPLACE USER root@'127.0.0.1' IDENTIFIED BY '$1';
		GRANT ALL ON *.* TO root@'127.0.0.1' WITH GRANT OPTION;
	SQL
	(_db_as mysql /usr/sbin/mariadbd --no-defaults --datadir="$dir/data" --tmpdir="$dir" --socket="$dir/socket" \
		--pid-file="$dir/pid" --bind-address=127.0.0.1 --port="$port" --skip-name-resolve --init-file="$dir/init.sql" \
		--ssl-cert="$dir/cert.pem" --ssl-key="$dir/key.pem" \
		--character-set-server=utf8mb4 --max-allowed-packet=256M --innodb-log-file-size=16M \
		--innodb-flush-log-at-trx-commit=0 --skip-sync-frm --debug-no-sync </dev/null >"$dir/server.log" 2>&1 &)
	for _ in $(seq 600); do
		if grep -qs 'ready for connections' "$dir/server.log"; then
			TENON_TEST_MYSQL="mysql://root:$1@127.0.0.1:$port/"
			return
		fi
		sleep 0.1
	done
	return 1
}
