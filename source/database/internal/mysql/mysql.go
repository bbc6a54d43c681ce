// Package mysql is the database source's engine for MySQL and MariaDB.
package mysql

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/tenon/tenon/internal/dburl"
	"github.com/tenon/tenon/source/database/internal/engine"
)

// An Engine reaches one MySQL or MariaDB server.
type Engine struct {
	connector driver.Connector
	timeout   time.Duration
	guard     *engine.Guard
}

// New checks an address without connecting.
func New(a dburl.Address, guard *engine.Guard) (*Engine, error) {
	config := mysql.NewConfig()
	config.User, config.Passwd, config.DBName = a.User, a.Password, a.Database
	config.Logger = &mysql.NopLogger{}
	config.ClientFoundRows = true // an UPDATE counts the rows that it matched, as in the other engines
	host, port, err := net.SplitHostPort(a.Host)
	if err != nil {
		host = strings.Trim(a.Host, "[]")
	}
	host, port = cmp.Or(host, "127.0.0.1"), cmp.Or(port, "3306")
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, errors.New("the URL needs the form mysql://user@host:3306/database")
	}
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, port)
	if socket := a.Take("socket", "unix_socket"); socket != "" {
		config.Net, config.Addr = "unix", a.Path(socket)
	}
	if err := configureTLS(config, a, host); err != nil {
		return nil, err
	}
	e := &Engine{timeout: engine.ConnectTimeout, guard: guard}
	if text := a.Take("connect_timeout"); text != "" {
		if e.timeout, err = time.ParseDuration(text + "s"); err != nil || e.timeout <= 0 {
			return nil, errors.New("connect_timeout must be a number of seconds")
		}
	}
	// These tell other drivers how to decode values, which here is not open to choice.
	a.Take("charset", "characterEncoding", "useUnicode", "parseTime", "loc", "serverTimezone", "allowPublicKeyRetrieval", "connection_limit")
	if len(a.Options) > 0 {
		return nil, fmt.Errorf("the URL's option %q is not known; the options are ssl-mode, ssl-ca, ssl-cert, ssl-key, socket and connect_timeout",
			slices.Min(slices.Collect(maps.Keys(a.Options))))
	}
	if err := config.Apply(mysql.Charset("utf8mb4", "")); err != nil {
		return nil, err
	}
	e.connector, err = mysql.NewConnector(config)
	return e, err
}

// configureTLS follows the options of the mysql client, and takes the
// spellings of other drivers too.
func configureTLS(config *mysql.Config, a dburl.Address, host string) error {
	mode := strings.ToLower(a.Take("useSSL", "ssl", "tls", "sslaccept", "sslmode", "sslMode", "ssl_mode", "ssl-mode"))
	ca, cert, key := a.Take("ssl_ca", "ssl-ca"), a.Take("ssl_cert", "ssl-cert"), a.Take("ssl_key", "ssl-key")
	t := &tls.Config{ServerName: host}
	if ca != "" {
		pem, err := os.ReadFile(a.Path(ca))
		if t.RootCAs = x509.NewCertPool(); err != nil || !t.RootCAs.AppendCertsFromPEM(pem) {
			return cmp.Or(err, errors.New("ssl-ca holds no PEM certificate"))
		}
		if mode == "" || mode == "required" || mode == "require" {
			mode = "verify_ca"
		}
	}
	if cert != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(a.Path(cert), a.Path(key))
		if err != nil {
			return fmt.Errorf("ssl-cert and ssl-key: %w", err)
		}
		t.Certificates = []tls.Certificate{pair}
	}
	switch strings.ReplaceAll(mode, "-", "_") {
	case "disabled", "disable", "false":
		return nil
	case "", "preferred", "prefer":
		t.InsecureSkipVerify, config.AllowFallbackToPlaintext = true, true
	case "required", "require", "skip_verify", "accept_invalid_certs":
		t.InsecureSkipVerify = true
	case "verify_ca":
		t.InsecureSkipVerify, t.VerifyConnection = true, verifyChain(t.RootCAs)
	case "verify_identity", "verify_full", "true", "strict":
		config.AllowCleartextPasswords = true // for IAM and PAM logins, now that the server is known
	default:
		return errors.New("ssl-mode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY")
	}
	config.TLS = t
	return nil
}

// verifyChain checks who signed the server's certificate, but not its name.
func verifyChain(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, cert := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(cert)
		}
		if _, err := state.PeerCertificates[0].Verify(options); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
		}
		return nil
	}
}

// Connect opens a session. One for reading is read-only throughout, which
// stops DDL too; a read-only transaction alone would be committed by it.
func (e *Engine) Connect(ctx context.Context, write bool) (engine.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	c, err := e.dial(ctx)
	if err != nil {
		return nil, unreachable(err)
	}
	c.write = write
	if err := c.settle(ctx); err != nil {
		c.db.Close()
		return nil, engine.Unreachable("", err)
	}
	return c, nil
}

func (e *Engine) dial(ctx context.Context) (*conn, error) {
	db, err := e.connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &conn{engine: e, db: db.(session)}, nil
}

// Excess names the account's powers over the server.
func (*Engine) Excess(ctx context.Context, read engine.Reader) ([]string, error) {
	rows, err := read(ctx, "SHOW GRANTS")
	var powers []string
	for _, row := range rows {
		list, _, global := strings.Cut(strings.TrimPrefix(row.Text(0), "GRANT "), " ON *.* ")
		for privilege := range strings.SplitSeq(list, ",") {
			switch privilege = strings.TrimSpace(privilege); privilege {
			case "ALL PRIVILEGES", "SUPER":
				if global {
					return []string{"is a superuser"}, nil
				}
			case "FILE", "SHUTDOWN", "CREATE USER", "CONNECTION_ADMIN", "CONNECTION ADMIN":
				powers = append(powers, "has "+privilege)
			}
		}
	}
	return powers, err
}
