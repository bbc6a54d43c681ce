// Package strictyaml decodes a YAML file into Go types, and collects every
// mistake in it with its position.
package strictyaml

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/internal/yamlfile"
)

// A Path leads from the top of the file through keys and list indexes.
type Path []string

// To returns the path that goes on with steps.
func (p Path) To(steps ...string) Path { return slices.Concat(p, steps) }

// A File is one YAML document and the mistakes found in it so far.
type File struct {
	name     string
	root     *yaml.Node
	mistakes []yamlfile.Error
	faulty   map[*yaml.Node]bool // reported already, so not worth a second message
	keys     map[*yaml.Node]map[string]int
}

// maxFileSize is far above any file that is written by hand.
const maxFileSize = 4 << 20

// Read parses the file with this name.
func Read(name string) (*File, error) {
	data, err := textfile.ReadBytes(name, maxFileSize)
	if err != nil {
		return nil, err
	}
	return Parse(name, data)
}

// Parse reads a file's one document. An empty file is an empty mapping or list.
// Errors start with name.
func Parse(name string, data []byte) (*File, error) {
	documents, err := yamlfile.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	f := &File{name: name, root: &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1, Column: 1}, faulty: map[*yaml.Node]bool{}}
	f.keys = map[*yaml.Node]map[string]int{}
	if len(documents) > 0 {
		f.root = documents[0]
	}
	if len(documents) > 1 {
		f.report(documents[1], "a second document starts here; remove the --- above it")
	}
	restorePlaceholders(f.root)
	return f, nil
}

// restorePlaceholders turns {name}, which YAML reads as a mapping, back into the text that was typed.
func restorePlaceholders(n *yaml.Node) {
	if n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle != 0 && len(n.Content) == 2 && n.Content[0].Style == 0 &&
		yamlfile.IsNull(n.Content[1]) && n.Content[1].Value == "" && !strings.Contains(n.Content[0].Value, " ") {
		*n = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: "{" + n.Content[0].Value + "}", Line: n.Line, Column: n.Column}
	}
	for _, child := range n.Content {
		restorePlaceholders(child)
	}
}

// Rewrite passes each scalar value, but no key, through change. A value that
// changes becomes text. An error is a mistake at that value.
func (f *File) Rewrite(change func(text string) (string, error)) {
	seen := map[*yaml.Node]bool{}
	var walk func(*yaml.Node)
	walk = func(n *yaml.Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for i, child := range n.Content {
			if n.Kind == yaml.SequenceNode || i%2 == 1 {
				walk(child)
			}
		}
		if n.Kind != yaml.ScalarNode {
			return
		}
		if text, err := change(n.Value); err != nil {
			f.report(n, "%v", err)
			f.faulty[n] = true
		} else if text != n.Value {
			n.Value, n.Tag, n.Style = text, "!!str", yaml.DoubleQuotedStyle
		}
	}
	walk(f.root)
}

// find returns the value at path, or nil, and the node at which to report on it.
func (f *File) find(path Path) (value, place *yaml.Node) {
	value, place = f.root, f.root
	for _, step := range path {
		var next *yaml.Node
		if value.Kind == yaml.SequenceNode {
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(value.Content) {
				next, place = value.Content[i], value.Content[i]
			}
		} else if i, ok := f.keysOf(value)[step]; ok {
			next, place = value.Content[i+1], value.Content[i]
		}
		if value = next; value == nil {
			break
		}
	}
	return value, place
}

// keysOf returns where in a mapping's content each key first is.
func (f *File) keysOf(n *yaml.Node) map[string]int {
	if n.Kind == yaml.MappingNode && f.keys[n] == nil {
		f.keys[n] = make(map[string]int, len(n.Content)/2)
		for i := len(n.Content) - 2; i >= 0; i -= 2 {
			f.keys[n][n.Content[i].Value] = i
		}
	}
	return f.keys[n]
}

// Has reports whether the file has a value at path.
func (f *File) Has(path Path) bool {
	value, _ := f.find(path)
	return value != nil
}

// Text returns the scalar at path, or "".
func (f *File) Text(path Path) string {
	if value, _ := f.find(path); value != nil && !yamlfile.IsNull(value) {
		return value.Value
	}
	return ""
}

// Line returns the line of path, or of as much of it as the file has.
func (f *File) Line(path Path) int {
	_, place := f.find(path)
	return place.Line
}

// HasMistake reports whether a mistake is recorded at path or inside its value.
func (f *File) HasMistake(path Path) bool {
	value, place := f.find(path)
	var within func(*yaml.Node) bool
	within = func(n *yaml.Node) bool {
		here := func(m yamlfile.Error) bool { return m.Line == n.Line && m.Column == n.Column }
		return n != nil && (slices.ContainsFunc(f.mistakes, here) || slices.ContainsFunc(n.Content, within))
	}
	return value != nil && (within(place) || within(value))
}

// Mistakef records a mistake at path, or at as much of it as the file has.
func (f *File) Mistakef(path Path, format string, args ...any) {
	if value, place := f.find(path); !f.faulty[value] {
		f.report(place, format, args...)
	}
}

func (f *File) report(n *yaml.Node, format string, args ...any) {
	f.mistakes = append(f.mistakes, yamlfile.Error{Line: n.Line, Column: n.Column, Message: fmt.Sprintf(format, args...)})
}

// Err returns the mistakes in order, a line each as file:line:column: message, or nil.
func (f *File) Err() error {
	slices.SortStableFunc(f.mistakes, func(a, b yamlfile.Error) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	var errs []error
	for _, m := range slices.Compact(slices.Clone(f.mistakes)) {
		errs = append(errs, fmt.Errorf("%s:%w", f.name, &m))
	}
	return errors.Join(errs...)
}
