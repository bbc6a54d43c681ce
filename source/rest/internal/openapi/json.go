package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/internal/yamlfile"
)

// toJSON returns a JSON or YAML file as valid JSON text. It takes over data.
func toJSON(data []byte) (string, error) {
	data = bytes.TrimSpace(textfile.Decode(data))
	if len(data) == 0 {
		return "", errors.New("it is empty")
	}
	var notJSON error
	if bytes.HasPrefix(data, []byte("{")) {
		if jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
			return unsafe.String(&data[0], len(data)), nil // spares a second copy of a large document
		}
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &struct{}{})); ok {
			notJSON = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), syntax)
		}
	}
	documents, err := yamlfile.Parse(data)
	switch {
	case err != nil:
		return "", cmp.Or(notJSON, err)
	case documents == nil:
		return "null", nil
	}
	return string(yamlfile.AppendJSON(make([]byte, 0, len(data)), documents[0])), nil
}
