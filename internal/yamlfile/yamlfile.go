// Package yamlfile is the one place where a user's YAML is parsed.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/tenon/tenon/internal/textfile"
)

const (
	maxDepth = 1000
	// maxSize bounds memory, since the parsed form is over ten times as large.
	maxSize = 48 << 20
)

// An Error is a fault at a place in the file.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

// Parse returns the file's documents that are not empty. They hold only
// mappings, sequences and scalars: aliases and merge keys are resolved, so a
// node may appear in several places. With an [Error], it returns the documents
// before the fault.
func Parse(data []byte) (documents []*yaml.Node, err error) {
	if data = textfile.Decode(data); len(data) > maxSize {
		return nil, &Error{1, 1, fmt.Sprintf("the file is larger than the limit of %d MiB for YAML", maxSize>>20)}
	}
	// An alias repeats its anchor, so a small file could stand for a huge one.
	r := resolver{most: 1<<20 + 20*len(data), anchored: map[*yaml.Node]extent{}}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err == io.EOF {
			return documents, nil
		} else if err != nil {
			return documents, explain(err, data)
		}
		if len(document.Content) == 0 || IsNull(document.Content[0]) {
			continue
		}
		if _, err := r.resolve(&document); err != nil {
			return documents, err
		}
		documents = append(documents, document.Content[0])
	}
}

// IsNull reports whether n is null, or a key's missing value.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// explain adds the likely cause to the parser's complaint.
func explain(err error, data []byte) error {
	if !utf8.Valid(data) {
		before := data[:bytes.IndexRune(data, utf8.RuneError)]
		return &Error{1 + bytes.Count(before, []byte("\n")), len(before) - bytes.LastIndexByte(before, '\n'), "this is not UTF-8; save the file as UTF-8"}
	}
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{1, 1, err.Error()}
	}
	fault := &Error{max(1, load.Mark.Line), max(1, load.Mark.Column), "not valid YAML: " + load.Message}
	if opened := load.ContextMark.Line; opened > 0 && opened < fault.Line {
		fault.Message += fmt.Sprintf(" (%s, from line %d)", load.ContextMsg, opened)
	}
	lines := strings.Split(string(data), "\n")
	line := lines[min(fault.Line, len(lines))-1]
	_, value, _ := strings.Cut(line, ": ")
	glued := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, ":\u00a0") })
	switch {
	case strings.Contains(line[:len(line)-len(strings.TrimLeft(line, " \t"))], "\t"):
		fault.Message += "; indent with spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		fault.Message += "; remove the ``` lines that came with it from a page or a chat"
	case strings.Contains(line, "\u00a0"):
		fault.Message += "; the line holds a no-break space, so retype its spaces"
	case glued >= 0 && glued < fault.Line:
		fault.Message += fmt.Sprintf("; line %d has a no-break space after its colon, so retype it", glued+1)
	case strings.Contains(load.Message, "escape") || strings.Contains(load.Message, "hexadecimal"):
		fault.Message += "; put text with backslashes, such as a Windows path, in single quotes"
	case strings.Contains(value, "{") || strings.Contains(value, ": "):
		fault.Message += `; put a value that holds "{" or ": " in quotes`
	}
	return fault
}

type extent struct{ size, depth int }

type resolver struct {
	most     int
	anchored map[*yaml.Node]extent // of those that are resolved
}

func (r *resolver) resolve(n *yaml.Node) (extent, error) {
	whole := extent{1 + len(n.Value), 1}
	for i, child := range n.Content {
		part, known := r.anchored[child.Alias]
		var err error
		if child.Kind != yaml.AliasNode {
			part, err = r.resolve(child)
		} else if n.Content[i] = child.Alias; !known {
			err = &Error{child.Line, child.Column, "the alias *" + child.Value + " is inside its own anchor"}
		}
		if err != nil {
			return whole, err
		}
		whole = extent{whole.size + part.size, max(whole.depth, part.depth+1)}
		if whole.size > r.most || whole.depth > maxDepth {
			return whole, &Error{child.Line, child.Column, "the YAML nests too deeply, or its aliases expand too far"}
		}
	}
	if n.Anchor != "" {
		r.anchored[n] = whole
	}
	if n.Kind == yaml.MappingNode {
		return whole, merge(n)
	}
	return whole, nil
}

// merge replaces each "<<" with those members of its value that the mapping lacks.
func merge(n *yaml.Node) error {
	var others []*yaml.Node
	own := n.Content[:0]
	for i := 0; i < len(n.Content); i += 2 {
		if key, value := n.Content[i], n.Content[i+1]; key.Value != "<<" || key.ShortTag() != "!!merge" {
			own = append(own, key, value)
		} else if value.Kind == yaml.SequenceNode {
			others = append(others, value.Content...)
		} else {
			others = append(others, value)
		}
	}
	if n.Content = own; others == nil {
		return nil
	}
	seen := map[string]bool{}
	for key := range Members(n) {
		seen[key.Value] = true
	}
	for _, other := range others {
		if other.Kind != yaml.MappingNode {
			return &Error{other.Line, other.Column, "only a mapping can be merged with <<"}
		}
		for key, value := range Members(other) {
			if !seen[key.Value] {
				seen[key.Value], n.Content = true, append(n.Content, key, value)
			}
		}
	}
	return nil
}
