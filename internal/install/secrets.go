package install

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(token|secret|password|passwd|passphrase|apikey|credentials?|authorization|cookie|(^|[-_.])(key|pass|pwd|pat|auth|sig))$|secret|password`)
	})
	// Names that say where a secret is, and are none themselves.
	placeName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)[-_.](file|path|dir|env|var|name|id)$`) })
	// Tokens that announce their issuer, private keys, and passwords in connection strings.
	secretShape = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k[-_](live|test|ant|proj)[-_]|AKIA|eyJ)[\w.-]{12,}|PRIVATE KEY-----|(?i:\b(?:password|pwd)=[^\s;&"]+)`)
	})
	urlPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+://[^\s"']+`) })
	// A name and its quoted value, in JSON, TOML or a list of arguments.
	pairPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:([\w.-]+)["']?\s*[:=]|["'](-[\w-]+)["'],)\s*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)')`)
	})
)

// secretsIn returns the parts of a value that look secret, going by their shape
// and by the name that the value is given under. A reference holds none.
func secretsIn(name, value string) []string {
	written := func(text string) bool {
		text = replaceReferences(text, func(r reference) string {
			if r.bare && !strings.HasSuffix(" "+text, " "+r.text) { // pa$word
				return r.text
			}
			return r.fallback
		})
		return !slices.Contains([]string{"", "bearer", "basic", "token", "true", "false", "none", "0", "1", "password=", "pwd="}, strings.ToLower(strings.TrimSpace(text)))
	}
	named := func(name string) bool { return secretName().MatchString(name) && !placeName().MatchString(name) }

	found := secretShape().FindAllString(value, -1)
	if named(name) && !Exists(value) {
		found = append(found, value)
	}
	for _, address := range urlPattern().FindAllString(value, -1) {
		_, rest, _ := strings.Cut(address, "://")
		if at := strings.LastIndex(rest, "@"); at >= 0 && !strings.Contains(rest[:max(0, strings.Index(rest, ":"))], "/") {
			user := replaceReferences(rest[:at], func(r reference) string { return "${" + r.name + "}" })
			_, password, _ := strings.Cut(user, ":")
			if port, _, isPath := strings.Cut(password, "/"); !isPath || strings.Trim(port, "0123456789") != "" { // host:80/@me
				found = append(found, password)
			}
		}
		_, query, _ := strings.Cut(rest, "?")
		for pair := range strings.SplitSeq(query, "&") {
			key, text, _ := strings.Cut(pair, "=")
			if key, _ := url.QueryUnescape(key); named(key) {
				found = append(found, text)
			}
		}
	}
	return slices.DeleteFunc(found, func(text string) bool { return !written(text) })
}

// Secrets returns the parts of a URL or a command's word that look secret.
func Secrets(text string) []string { return secretsIn("", text) }

// secretsInArgs is secretsIn for a command line: --token X, --token=X, TOKEN=X
// and "Authorization: X".
func secretsInArgs(args []string) (found []string) {
	flag := ""
	for _, arg := range args {
		name, value := flag, arg
		if i := strings.IndexAny(arg, "=:"); i > 0 && !strings.HasPrefix(arg[i:], "://") {
			found = append(found, secretsIn(arg[:i], strings.TrimSpace(arg[i+1:]))...)
		}
		if flag = ""; strings.HasPrefix(arg, "-") {
			if name = ""; !strings.Contains(arg, "=") && !strings.HasPrefix(arg, "--no-") {
				flag = arg
			}
		}
		found = append(found, secretsIn(name, value)...)
	}
	return found
}

// Mask returns text with each of the secrets replaced by stars. Very short ones
// are left, since they would match ordinary words.
func Mask(text string, secrets []string) string {
	secrets = slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if len(secret) >= 4 {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}

// maskFile hides what looks secret in part of a host's file.
func maskFile(text string) string {
	secrets := secretsIn("", text)
	for _, g := range pairPattern().FindAllStringSubmatch(text, -1) {
		secrets = append(secrets, secretsIn(g[1]+g[2], g[3]+g[4])...)
	}
	for i, quoted := range strings.Split(text, `"`) {
		if i%2 == 1 {
			secrets = append(secrets, secretsInArgs([]string{quoted})...)
		}
	}
	return Mask(text, secrets)
}
