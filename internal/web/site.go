package web

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
)

// A Site is the names that a server answers to, and the web pages that may call it.
type Site struct {
	Public  *url.URL // the endpoint as clients see it, or nil
	Hosts   []string // from ParseHost
	Origins []string // from ParseOrigin
}

// ParseURL parses an absolute http or https address without credentials or a query.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New("it must be a whole address that starts with https:// or http://")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, errors.New("it must have no user, query or fragment")
	case strings.Contains(u.Host, "*"):
		return nil, errors.New("wildcards are not supported; list each name")
	}
	return u, nil
}

// ParseOrigin returns an origin as a browser would send it.
func ParseOrigin(text string) (string, error) {
	u, err := url.Parse(strings.ToLower(text))
	switch {
	case strings.Contains(text, "*"):
		return "", errors.New("wildcards are not supported; list each origin")
	case err != nil || u.Scheme == "" || u.Host == "" || u.User != nil || strings.Trim(u.RequestURI(), "/") != "":
		return "", errors.New("an origin is a scheme and a host with no path, as in https://app.example")
	}
	return originOf(u), nil
}

func originOf(u *url.URL) string {
	host := strings.ToLower(u.Host)
	if port := u.Port(); u.Scheme == "https" && port == "443" || u.Scheme == "http" && port == "80" {
		host = strings.TrimSuffix(host, ":"+port)
	}
	return u.Scheme + "://" + host
}

// ParseHost returns a host's name without its port.
func ParseHost(text string) (string, error) {
	if text == "" || strings.ContainsAny(text, "/*@ ") {
		return "", errors.New("give a name alone, as in mcp.example, with no scheme or wildcard")
	}
	return hostname(text), nil
}

func hostname(hostport string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostport}).Hostname()), ".")
}

// IsLoopback reports whether a host, with or without a port, is this machine's loopback.
func IsLoopback(hostport string) bool {
	name := hostname(hostport)
	if name == "localhost" {
		return true
	}
	ip, err := netip.ParseAddr(name)
	return err == nil && ip.IsLoopback()
}

// Admit refuses a request for an unlisted host, which is how DNS rebinding
// arrives, or from an unlisted page. For a listed page it sets the CORS headers.
func (s *Site) Admit(w http.ResponseWriter, r *http.Request) *Refusal {
	if !s.answersTo(r) {
		return Refuse(http.StatusForbidden, "The Host %.100q is not allowed. If clients reach this server by that name, set http.public_url or add it to http.hosts.", r.Host)
	}
	origin := r.Header.Get("Origin")
	if origin == "" {
		return nil
	}
	w.Header().Add("Vary", "Origin")
	if !s.trusts(strings.ToLower(origin), r) {
		return Refuse(http.StatusForbidden, "The Origin %.100q is not allowed. If that page should call this server, add it to http.origins.", origin)
	}
	w.Header().Set("Access-Control-Allow-Origin", origin)
	w.Header().Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After, Mcp-Session-Id, Mcp-Protocol-Version")
	return nil
}

func (s *Site) answersTo(r *http.Request) bool {
	if IsLoopback(r.Host) {
		return true
	}
	name := hostname(r.Host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	return slices.Contains(s.Hosts, name) || s.Public != nil && name == hostname(s.Public.Host) ||
		local != nil && name == hostname(local.String())
}

func (s *Site) trusts(origin string, r *http.Request) bool {
	return slices.Contains(s.Origins, origin) || origin == originOf(s.Endpoint(r))
}

// Endpoint returns the address of the MCP endpoint, for a request that was admitted.
func (s *Site) Endpoint(r *http.Request) *url.URL {
	switch {
	case s.Public != nil:
		return s.Public
	case r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https":
		return &url.URL{Scheme: "https", Host: r.Host, Path: "/mcp"}
	}
	return &url.URL{Scheme: "http", Host: r.Host, Path: "/mcp"}
}

// Beside returns the path that clients see for a neighbour of the MCP endpoint.
func (s *Site) Beside(name string) string {
	if s.Public == nil {
		return "/" + name
	}
	return path.Join(path.Dir(s.Public.Path), name)
}

// Preflight answers a browser's question before a request, which carries no token.
func Preflight(w http.ResponseWriter, r *http.Request) {
	allowed := "Authorization, Content-Type, Accept, Last-Event-ID, Mcp-Protocol-Version, Mcp-Session-Id, Mcp-Method, Mcp-Name, Traceparent, Tracestate, Baggage"
	for name := range strings.SplitSeq(strings.ToLower(r.Header.Get("Access-Control-Request-Headers")), ",") {
		if name = strings.TrimSpace(name); strings.HasPrefix(name, "mcp-param-") {
			allowed += ", " + name
		}
	}
	w.Header().Set("Access-Control-Allow-Headers", allowed)
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	w.Header().Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
}
