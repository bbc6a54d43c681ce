package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
)

// A Target names a server. Exactly one of Command, URL, ToolsFile and Serve is set.
type Target struct {
	// Command is a program and its arguments, spoken to on stdio. A bare name is
	// looked for on the PATH of Env.
	Command []string
	Env     []string // the child's whole environment; nil inherits ours
	Dir     string   // the child's directory; "" is ours
	// Own says that Command is tenon's own serve, which needs no second try
	// with an older handshake.
	Own bool

	// URL is a Streamable HTTP endpoint, or an HTTP+SSE one whose path ends in /sse.
	URL    string
	Header http.Header // sent to URL's host only

	// ToolsFile holds a saved tools/list result. Such a target can only be listed.
	ToolsFile string

	// Serve runs a server in this process until in ends.
	Serve func(ctx context.Context, in io.Reader, out io.Writer) error
}

// String names the target for a message. It leaves out arguments, headers and
// the URL's query and user, any of which may hold a secret.
func (t Target) String() string {
	switch {
	case t.URL != "":
		u, err := url.Parse(t.URL)
		if err != nil {
			return "the server"
		}
		return u.Scheme + "://" + u.Host + u.Path
	case t.ToolsFile != "":
		return t.ToolsFile
	case len(t.Command) > 0 && !t.Own:
		return filepath.Base(t.Command[0])
	}
	return "the server"
}

func (t Target) endsInSSE() bool {
	u, err := url.Parse(t.URL)
	return err == nil && strings.HasSuffix(strings.TrimSuffix(u.Path, "/"), "/sse")
}
