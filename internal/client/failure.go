package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/prose"
)

// shownStderr is how many lines of stderr an error message quotes.
const shownStderr = 20

// A Failure is a server that could not be reached, or went away, with what is known of why.
type Failure struct {
	Target   Target
	Err      error
	TimedOut bool

	// Of a command.
	Exited     bool
	ExitCode   int    // -1 if a signal ended it
	ExitStatus string // in words
	Stderr     string
	Noise      Noise

	// Of an HTTP server that refused the request.
	Status    int
	Challenge string // WWW-Authenticate
	Body      string
}

func (c *Client) failure(err error) *Failure {
	f := &Failure{Target: c.target, Err: err, TimedOut: errors.Is(err, context.DeadlineExceeded)}
	if p := c.process; p != nil {
		// The pipes break a moment before the exit is seen.
		if f.Exited = !f.TimedOut && p.exitsWithin(500*time.Millisecond); f.Exited {
			f.ExitCode, f.ExitStatus = p.exitCode, p.exitStatus
		}
		f.Stderr, f.Noise = c.Stderr(), c.Noise()
	}
	if c.web != nil {
		r := c.web.lastRefusal()
		f.Status, f.Challenge, f.Body = r.status, r.challenge, r.body
	}
	return f
}

func (f *Failure) Unwrap() error { return f.Err }

// Error gives the summary, the end of the server's output and the likely cause, on several lines.
func (f *Failure) Error() string {
	return f.Detail() + "\n" + f.Cause()
}

// Detail is the summary, followed by the end of the server's output.
func (f *Failure) Detail() string {
	text := f.Summary()
	if len(f.Noise.Stray) > 0 {
		text += "\nIts stdout:\n  " + strings.Join(f.Noise.Stray, "\n  ")
	}
	if f.Stderr != "" {
		text += "\nIts stderr:\n" + Excerpt(f.Stderr)
	}
	return text
}

// Excerpt returns both ends of a log, indented: Go and Node put the reason for a crash first, Python last.
func Excerpt(log string) string {
	lines := strings.Split(log, "\n")
	if len(lines) > shownStderr {
		lines = slices.Concat(lines[:shownStderr/2], []string{"…"}, lines[len(lines)-shownStderr/2:])
	}
	return "  " + strings.Join(lines, "\n  ")
}

// Summary says in one line what happened.
func (f *Failure) Summary() string {
	switch {
	case f.Exited:
		return fmt.Sprintf("%v stopped (%s)", f.Target, f.ExitStatus)
	case f.TimedOut:
		return fmt.Sprintf("%v did not answer in time", f.Target)
	case f.Status != 0:
		text := fmt.Sprintf("%v answered %d %s", f.Target, f.Status, http.StatusText(f.Status))
		if f.Body != "" && !strings.HasPrefix(f.Body, "<") {
			text += ": " + prose.Line(f.Body)
		}
		return text
	}
	err := f.Err
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // without the URL, whose query may hold a key
	}
	return fmt.Sprintf("cannot use %v: %v", f.Target, err)
}

// Cause gives the likely cause and what to do about it.
func (f *Failure) Cause() string {
	if f.Target.URL != "" {
		return f.httpCause()
	}
	missing := errors.Is(f.Err, exec.ErrNotFound) || errors.Is(f.Err, fs.ErrNotExist)
	switch {
	case missing && len(f.Target.Command) == 1 && strings.Contains(filepath.Base(f.Target.Command[0]), " "):
		return "No program has that whole name. Give the program and each of its arguments as separate words."
	case missing:
		return "The program, or its interpreter, was not found. Install it, or give its full path."
	case errors.Is(f.Err, fs.ErrPermission):
		return "The file is not executable. Run chmod +x on it, or put its interpreter first."
	}
	output := strings.ToLower(f.Stderr + "\n" + strings.Join(f.Noise.Stray, "\n"))
	for _, known := range []struct{ signs, cause string }{
		{"modulenotfounderror|no module named|importerror", "A Python module is missing. Install it, or start the server with its virtual environment's own python."},
		{"cannot find module|cannot find package|err_module_not_found", "A Node module or the script itself is missing. Check the path, then run npm install and the build."},
		{"command not found|: not found|is not recognized as", "A program that it starts is not on the PATH. Give that program's full path."},
		{"syntaxerror", "Its source does not parse. Mend the line shown, or use the runtime version that it needs."},
		{"address already in use|eaddrinuse", "A port that it wants is taken. Stop the other copy, or start it in stdio mode."},
		{"environment variable|env var|keyerror|is not set|must be set|api key|api_key", "A variable that it needs is probably unset. Hosts pass on only some; set it in the server's entry."},
		{"no such file|enoent|filenotfounderror", "A file that it needs is missing. Hosts start servers in any directory, so use absolute paths."},
		{"permission denied|eacces", "It may not open a file or a port that it needs."},
		{"connection refused|econnrefused", "A service that it needs is down. Connect on first use, so that the server can still start."},
		{"usage:|unknown flag|unknown option|unrecognized argument|flag provided but not", "It did not accept its arguments. Compare them with its usage."},
		{"listening on|running on http", "It seems to serve HTTP, not stdio. Give its URL, or pass its flag for stdio."},
		{"panic:|traceback (most recent|uncaught|exception", "It crashed on an error that it did not handle; its stderr shows where."},
	} {
		for sign := range strings.SplitSeq(known.signs, "|") {
			if strings.Contains(output, sign) {
				return known.cause
			}
		}
	}
	switch {
	case f.TimedOut:
		return "It may not be an MCP server on stdio, or may not flush stdout after each line, or is still starting."
	case f.Exited && f.ExitCode == 0:
		return "It ran to its end instead of serving. Make sure that it starts its stdio transport and waits."
	case f.Exited && f.ExitCode < 0:
		return "A signal ended it. It may have run out of memory."
	case f.Exited:
		return "Run the same command in a terminal to see why it fails."
	}
	return "Its reply is not one that an MCP client can use. Run tenon call with --verbose to see the frames."
}

func (f *Failure) httpCause() string {
	_, badName := errors.AsType[*net.DNSError](f.Err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](f.Err)
	op, _ := errors.AsType[*net.OpError](f.Err)
	switch {
	case f.Status == http.StatusUnauthorized && f.Target.Header.Get("Authorization") == "":
		return `It needs a token. Send one in the header "Authorization: Bearer TOKEN".`
	case f.Status == http.StatusUnauthorized:
		return "The token is wrong or has expired. Get a new one."
	case f.Status == http.StatusForbidden:
		return "The token lacks a scope, or the server does not allow this Host or Origin."
	case f.Status == http.StatusNotFound, f.Status == http.StatusMethodNotAllowed:
		return "No MCP endpoint is at that path. It is usually /mcp."
	case f.Status >= 500:
		return "The server, or a proxy before it, failed. Look in its log."
	case badName:
		return "The host name does not resolve. Check its spelling, and any VPN that it needs."
	case badCertificate:
		return "Its certificate is not trusted here. Add its authority to the system's store."
	case op != nil && op.Op == "dial":
		return "Nothing accepts connections at that address. Start the server, or check the port."
	case f.TimedOut:
		return "The address may be blocked by a firewall, or the server is stuck."
	}
	return "Check that the URL is the server's MCP endpoint, which usually ends in /mcp."
}
