package install

import (
	"net"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// CleanName turns any text into a name that every host takes.
func CleanName(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}), "-")
}

// NameOfURL returns a name for the server at an address: "acme" for
// https://mcp.acme.example/mcp. It is "" if the address suggests none.
func NameOfURL(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	if net.ParseIP(u.Hostname()) != nil {
		return CleanName(u.Host)
	}
	for label := range strings.SplitSeq(u.Hostname(), ".") {
		if !slices.Contains([]string{"mcp", "api", "www"}, label) {
			return CleanName(label)
		}
	}
	return ""
}

// NameOfCommand returns a name for the server that a command starts: that of
// the first word that is not a runner, such as npx, or one of its options.
func NameOfCommand(dir string, command []string) string {
	runners := strings.Fields("npx node bun bunx deno pnpm npm yarn dlx exec uv uvx pipx python python3 py go java dotnet ruby sh bash cmd /c env docker podman run")
	vague := strings.Fields("index main server app mcp dist build src bin cmd")
	takesValue := strings.Fields("-e --env -v --volume --mount --name --from --with --directory --project --python")
	for i, word := range command {
		base := strings.TrimSuffix(filepath.Base(word), ".exe")
		if slices.Contains(runners, base) || slices.Contains(runners, word) || strings.HasPrefix(word, "-") || i > 0 && slices.Contains(takesValue, command[i-1]) {
			continue
		}
		// "weather/dist/index.js" is best called weather.
		for at := range Upward(Absolute(dir, word)) {
			name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(at), "@"), "@")
			if name = strings.TrimSuffix(name, path.Ext(name)); !slices.Contains(vague, name) {
				return CleanName(name)
			}
		}
	}
	return ""
}
