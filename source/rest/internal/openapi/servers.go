package openapi

import (
	"slices"
	"strings"
)

// Server returns the address that the document gives for the operation: its
// own, its path's or the whole API's. It may be relative, or empty.
func (o *Operation) Server() string {
	d := o.doc
	if d.swagger {
		host, base := d.at("host").String(), "/"+strings.TrimPrefix(d.at("basePath").String(), "/")
		if host == "" {
			return base
		}
		if strings.Contains(host, "://") {
			return host + base
		}
		if schemes := d.at("schemes").strings(); slices.Contains(schemes, "http") && !slices.Contains(schemes, "https") {
			return "http://" + host + base
		}
		return "https://" + host + base
	}
	server := o.servers.get("0")
	if !server.Exists() {
		server = d.at("servers", "0")
	}
	address := server.get("url").String()
	for name, variable := range server.get("variables").members() {
		address = strings.ReplaceAll(address, "{"+name+"}", variable.get("default").String())
	}
	return address
}

// A Credential is where one of the API's security schemes wants its secret.
type Credential struct {
	In, Name string
	Scheme   string // "Bearer", "Basic", or "" for a bare key
}

func (d *Document) readCredentials() (credentials []Credential) {
	schemes := d.at("components", "securitySchemes")
	if d.swagger {
		schemes = d.at("securityDefinitions")
	}
	for _, scheme := range schemes.members() {
		scheme, _ = scheme.resolve()
		switch kind := scheme.get("type").Str; {
		case scheme.get("in").Exists() && scheme.get("name").Exists() && kind != "http":
			credentials = append(credentials, Credential{In: scheme.get("in").Str, Name: scheme.get("name").Str})
		case kind == "basic" || strings.EqualFold(scheme.get("scheme").Str, "basic"):
			credentials = append(credentials, Credential{"header", "Authorization", "Basic"})
		case kind == "http" || kind == "oauth2" || kind == "openIdConnect":
			credentials = append(credentials, Credential{"header", "Authorization", "Bearer"})
		}
	}
	return credentials
}

// isKey reports whether a security scheme puts an API key in that parameter.
func (d *Document) isKey(in, name string) bool {
	return slices.ContainsFunc(d.Credentials(), func(c Credential) bool { return c.In == in && strings.EqualFold(c.Name, name) })
}
