package folder

import (
	"bytes"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// hides reports whether the entry of d with that name is out of reach.
func (d *Dir) hides(name string, dir bool) bool {
	if alwaysHidden(looseLower(name)) {
		return true
	}
	if d.ignore == nil && len(d.folder.exclude.patterns) == 0 && len(d.placed.protected) == 0 {
		return false
	}
	path := loose(join(d.Path, name))
	lower := strings.ToLower(path)
	return d.placed.protected[lower] || d.folder.exclude.ignores(lower, dir) || d.ignore.ignores(path, dir)
}

// alwaysHidden reports whether a name, in lower case, is one that no folder serves.
func alwaysHidden(name string) bool {
	name = strings.TrimRight(name, ". ") // as Windows does
	switch name {
	case ".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__", ".venv", ".terraform", ".ds_store":
		return true // noise
	case ".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass",
		".my.cnf", ".git-credentials", ".htpasswd", ".vault-token", ".dev.vars", "kubeconfig", "credentials.json",
		"application_default_credentials.json", "secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml":
		return true // credentials
	case ".claude", ".codex", ".gemini", ".cursor", ".vscode", ".copilot":
		return true // hosts' configuration
	case "tenon.test.yaml", "tenon.schema.json":
		return true // what init writes beside tenon.yaml
	}
	switch path.Ext(name) {
	case ".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".tfstate", ".tfvars":
		return true
	}
	// These are prefixes, so that backups and variants are hidden too.
	for _, prefix := range [...]string{
		".env", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "terraform.tfstate", tempPrefix,
		"tenon.yaml", "tenon.yml", ".mcp.json", "mcp.json", "mcp-config.json", ".claude.json", "claude_desktop_config.json",
	} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, "_history")
}

// hiddenContent reports whether a file that begins with head is a compiled
// program or a private key, whatever its name.
func hiddenContent(head []byte) bool {
	for _, magic := range [...]string{"\x7fELF", "MZ", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "\x00asm"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return bytes.IndexByte(head, 0) >= 0
		}
	}
	if rest, ok := bytes.CutPrefix(bytes.TrimLeft(head, " \r\n"), []byte("-----BEGIN ")); ok {
		label, _, _ := bytes.Cut(rest, []byte("-----"))
		return bytes.Contains(label, []byte("PRIVATE KEY"))
	}
	// A cloud service account's key file is JSON, under any name.
	return bytes.HasPrefix(head, []byte("{")) && bytes.Contains(head[:min(len(head), 512)], []byte(`"private_key": "-----BEGIN`))
}

// plainName reports whether a name's extension is reason enough to list the
// file without looking inside it. Reading a file always looks.
func plainName(name string) bool {
	switch path.Ext(name) {
	case ".md", ".mdx", ".txt", ".rst", ".adoc", ".html", ".csv", ".yaml", ".yml", ".toml", ".xml", ".sql", ".log",
		".go", ".s", ".c", ".h", ".py", ".js", ".ts", ".tsx", ".java", ".rs", ".rb", ".css",
		".png", ".jpg", ".gif", ".svg", ".pdf":
		return true
	}
	return false
}

// loose removes the differences between two names that look the same: how an
// accent is composed, which space is used, and bytes that JSON cannot carry.
func loose(name string) string {
	for i := range len(name) {
		if name[i] >= 0x80 {
			return norm.NFC.String(strings.Map(func(r rune) rune {
				if r == '\u00a0' || r == '\u202f' {
					return ' '
				}
				return r
			}, name))
		}
	}
	return name
}

func looseLower(name string) string { return strings.ToLower(loose(name)) }
