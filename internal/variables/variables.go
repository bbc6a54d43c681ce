// Package variables expands the ${NAME} in a tenon.yaml, from the environment and a .env.
package variables

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/strictyaml"
	"github.com/tenon/tenon/internal/textfile"
)

const (
	// DotEnv is the file of variables beside a configuration.
	DotEnv      = ".env"
	maxFileSize = 16 << 20
)

// Values are those in the .env beside the file.
type Values map[string]string

// Read reads the .env in dir, if there is one.
func Read(dir string) (Values, error) {
	name := filepath.Join(dir, DotEnv)
	if info, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() { // a Python environment
		return nil, nil
	}
	data, err := textfile.ReadBytes(name, maxFileSize)
	if err != nil {
		return nil, err
	}
	// The library would expand the $ in a password, so it sees a stand-in.
	const dollar = "\U0010FFFD"
	values, err := godotenv.Unmarshal(strings.ReplaceAll(string(textfile.Decode(data)), "$", dollar))
	if err != nil { // its message quotes the file's secrets
		return nil, fmt.Errorf("%s: each line must be NAME=value or a # comment, and each quote must be closed", name)
	}
	for name, value := range values {
		values[name] = strings.ReplaceAll(value, dollar, "$")
	}
	return values, nil
}

// lookup counts as unset a variable that is empty, or that a host passed on unexpanded.
func (v Values) lookup(name string) string {
	if value := os.Getenv(name); value != "" && value != "${"+name+"}" && value != "${env:"+name+"}" {
		return value
	}
	return v[name]
}

// Expand fills in the variables in text, and remembers those that are named like secrets.
func (v Values) Expand(text string, secrets *tenon.Secrets) (string, error) {
	var unset []string
	text, err := substitute(text, func(use Variable) string {
		value := v.lookup(use.Name)
		if value == "" && !use.HasDefault {
			unset = append(unset, use.Name)
		} else if value == "" {
			return use.Default
		} else if namesSecret(use.Name) {
			secrets.Add(value)
		}
		return value
	})
	if err == nil && unset != nil {
		err = fmt.Errorf("the variable %s is not set; set it in the environment or in a %s beside this file, or write ${%s:-default}", strings.Join(unset, " and "), DotEnv, unset[0])
	}
	return text, err
}

func namesSecret(name string) bool {
	words := strings.Split(strings.ToUpper(name), "_")
	return slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASS", "PWD", "KEY", "APIKEY", "PAT", "CREDENTIALS"}, func(ending string) bool {
		return len(words) > 1 && words[len(words)-1] == ending || len(ending) > 4 && strings.HasSuffix(words[len(words)-1], ending)
	})
}

// substitute replaces each ${NAME} and ${NAME:-default}. $${ stands for ${.
func substitute(text string, value func(Variable) string) (string, error) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "${")
		if !found {
			return out.String() + text, nil
		}
		if literal, escaped := strings.CutSuffix(before, "$"); escaped {
			out.WriteString(literal + "${")
			text = after
			continue
		}
		inside, rest, closed := strings.Cut(after, "}")
		var use Variable
		use.Name, use.Default, use.HasDefault = strings.Cut(inside, ":-")
		if !closed || !IsName(use.Name) || strings.Contains(use.Default, "${") {
			return "", errors.New("write a variable as ${NAME} or ${NAME:-default}; for a plain ${, write $${")
		}
		out.WriteString(before + value(use))
		text = rest
	}
}

// IsName reports whether a variable may have this name.
func IsName(name string) bool {
	return name != "" && (name[0] < '0' || name[0] > '9') && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

// A Variable is one that a configuration uses.
type Variable struct {
	Name       string
	Default    string
	HasDefault bool // wherever it is used
	InDotEnv   bool // the .env beside the file sets it
}

// A Summary is what can be known of a configuration without its variables.
type Summary struct {
	Name      string
	Variables []Variable
}

// Peek returns a configuration's name and the variables that it uses, set or not.
func Peek(path string) (Summary, error) {
	file, err := strictyaml.Read(path)
	if err != nil {
		return Summary{}, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return Summary{}, err
	}
	values, err := Read(dir)
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{Name: filepath.Base(dir)}
	if name, err := values.Expand(file.Text([]string{"name"}), nil); name != "" && err == nil {
		summary.Name = name
	}
	file.Rewrite(func(text string) (string, error) {
		return substitute(text, func(use Variable) string {
			use.InDotEnv = values[use.Name] != ""
			if i := slices.IndexFunc(summary.Variables, func(v Variable) bool { return v.Name == use.Name }); i < 0 {
				summary.Variables = append(summary.Variables, use)
			} else if !use.HasDefault {
				summary.Variables[i] = use
			}
			return ""
		})
	})
	return summary, file.Err()
}
