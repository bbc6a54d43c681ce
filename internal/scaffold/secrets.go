package scaffold

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/tenon/tenon/internal/install"
)

// secrets collects the values that go into .env in place of the configuration.
type secrets struct {
	dir           string
	names, values []string
}

// keep returns a reference to a variable that holds value. Its name is one that
// neither the .env nor the environment, which would override it, has yet.
func (s *secrets) keep(source, what, value string) string {
	if _, ok := variableIn(value); ok {
		return value
	}
	for i, name := range s.names {
		if s.values[i] == value && strings.HasPrefix(name, strings.ToUpper(source)) { // a source may be surveyed twice
			return "${" + name + "}"
		}
	}
	old := s.read(".env")
	name := strings.ToUpper(source + "_" + what)
	for n := 2; slices.Contains(s.names, name) || strings.Contains(old, name) || os.Getenv(name) != "" && os.Getenv(name) != value; n++ {
		name = strings.ToUpper(fmt.Sprint(source, n, "_", what))
	}
	s.names, s.values = append(s.names, name), append(s.values, value)
	return "${" + name + "}"
}

// variableIn returns the name in a value that is one ${NAME} and nothing else.
func variableIn(value string) (name string, ok bool) {
	name = strings.TrimSuffix(strings.TrimPrefix(value, "${"), "}")
	return name, value == "${"+name+"}" && name != "" && name == install.CleanName(name)
}

// inURL returns an address with a variable in place of each secret in it.
func (s *secrets) inURL(source, address string) string {
	for _, secret := range install.Secrets(address) {
		for _, before := range []string{":", "="} {
			if strings.Contains(address, before+secret) {
				address = strings.Replace(address, before+secret, before+s.keep(source, "secret", secret), 1)
			}
		}
	}
	return address
}

func (s *secrets) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.dir, name)) // a missing one is empty
	return string(data)
}

// addTo plans the lines for .env, and the one that keeps it out of git.
func (s *secrets) addTo(p *Plan) error {
	if len(s.names) == 0 {
		return nil
	}
	if info, err := os.Stat(filepath.Join(s.dir, ".env")); err == nil && (info.IsDir() || strings.Contains(s.read(".env"), "\x00")) { // a Python environment, or UTF-16
		p.notef("The .env here cannot be added to, so export %s yourself.", strings.Join(s.names, " and "))
		return nil
	}
	var lines string
	for i, name := range s.names {
		line, ok := dotEnvLine(name, s.values[i])
		if !ok {
			p.notef("A .env cannot hold the value of %s, so export it yourself.", name)
		}
		lines += line
	}
	if !slices.ContainsFunc(strings.Fields(s.read(".gitignore")), func(rule string) bool { return slices.Contains([]string{".env", "/.env", ".env*", "*.env"}, rule) }) {
		p.Files = append(p.Files, File{Name: ".gitignore", Data: []byte(".env\n"), Appends: true})
	}
	p.Files = append(p.Files, File{Name: ".env", Data: []byte(lines), Appends: true, Secret: true})
	p.notef("The configuration holds no secret: .env has %s, and is not to be committed.", strings.Join(s.names, " and "))
	return nil
}

// dotEnvLine returns the line that sets a variable, in a quoting that reads back as the same value.
func dotEnvLine(name, value string) (string, bool) {
	plain := strings.NewReplacer("$", "S").Replace // in tenon's .env, a $ is like any letter
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value)
	for _, spelling := range []string{"'" + value + "'", `"` + escaped + `"`, value} {
		line := name + "=" + spelling + "\n"
		if back, err := godotenv.Unmarshal(plain(line)); err == nil && len(back) == 1 && back[name] == plain(value) {
			return line, true
		}
	}
	return "", false
}
