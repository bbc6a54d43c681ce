package install

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An Entry is one server in a host's file. It has the keys of every host; each
// host reads only its own.
type Entry struct {
	Type    string            `json:"type,omitempty" toml:"-"`
	Command string            `json:"command,omitempty" toml:"command,omitempty"`
	Args    []string          `json:"args,omitempty" toml:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty" toml:"env,omitempty,inline"`
	Cwd     string            `json:"cwd,omitempty" toml:"-"`
	URL     string            `json:"url,omitempty" toml:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty" toml:"-"`

	// Claude Code.
	AlwaysLoad    bool   `json:"alwaysLoad,omitempty" toml:"-"`
	HeadersHelper string `json:"headersHelper,omitempty" toml:"-"`

	// VS Code and Cursor.
	EnvFile string `json:"envFile,omitempty" toml:"-"`

	// Codex.
	EnvVars        []envVar          `json:"env_vars,omitempty" toml:"env_vars,omitempty"`
	BearerTokenVar string            `json:"bearer_token_env_var,omitempty" toml:"bearer_token_env_var,omitempty"`
	HTTPHeaders    map[string]string `json:"http_headers,omitempty" toml:"http_headers,omitempty,inline"`
	EnvHTTPHeaders map[string]string `json:"env_http_headers,omitempty" toml:"env_http_headers,omitempty,inline"`
	Enabled        *bool             `json:"enabled,omitempty" toml:"-"`
	Required       bool              `json:"required,omitempty" toml:"-"`
	StartupSeconds float64           `json:"startup_timeout_sec,omitempty" toml:"-"`
	EnabledTools   []string          `json:"enabled_tools,omitempty" toml:"-"`
	DisabledTools  []string          `json:"disabled_tools,omitempty" toml:"-"`

	// Gemini CLI.
	HTTPURL      string   `json:"httpUrl,omitempty" toml:"-"`
	TimeoutMS    float64  `json:"timeout,omitempty" toml:"-"`
	IncludeTools []string `json:"includeTools,omitempty" toml:"-"`
	ExcludeTools []string `json:"excludeTools,omitempty" toml:"-"`
}

// An envVar is the name of a variable that Codex passes on. It may be written
// as a table with a name.
type envVar string

func (v *envVar) UnmarshalJSON(data []byte) error {
	var table struct {
		Name string `json:"name"`
	}
	if json.Unmarshal(data, &table) == nil {
		*v = envVar(table.Name)
		return nil
	}
	return json.Unmarshal(data, (*string)(v))
}

// Decode reads JSON as hosts do: letter case counts, and the last of two
// members with one name wins.
func Decode(data []byte, value any, opts ...json.Options) error {
	return json.Unmarshal(data, value, append(opts, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))...)
}

// DecodeEntry reads an entry from the layers that define it, the last on top.
// Its error says why the host would not take it.
func (h *Host) DecodeEntry(layers ...jsontext.Value) (Entry, error) {
	var e Entry
	var opts []json.Options
	if h.ID == VSCode || h.ID == Cursor || h.ID == Gemini { // they turn a number into text
		opts = append(opts, json.WithUnmarshalers(json.UnmarshalFunc(func(raw []byte, text *string) error {
			if kind := jsontext.Value(raw).Kind(); kind == '0' || kind == 't' || kind == 'f' {
				*text = string(raw)
				return nil
			}
			return Decode(raw, text)
		})))
	}
	for _, raw := range layers {
		err := Decode(raw, &e, opts...)
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.JSONPointer != "" && wrong.GoType != nil {
			key := strings.ReplaceAll(string(wrong.JSONPointer[1:]), "/", ".")
			return e, fmt.Errorf("%s must be %s", key, inWords(wrong.GoType.Kind()))
		} else if err != nil {
			return e, errors.New("it must be an object with a command or a url")
		}
	}
	return e, nil
}

func inWords(kind reflect.Kind) string {
	switch kind {
	case reflect.Slice:
		return "a list"
	case reflect.Map:
		return "an object"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	}
	return "text in quotes"
}
