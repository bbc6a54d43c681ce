// Package plainjson writes JSON without the escaping of <, > and &, which a model
// would pay for and a person would trip on.
package plainjson

import (
	"bytes"
	"encoding/json"
)

// Marshal is json.Marshal without that escaping.
func Marshal(v any) (json.RawMessage, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), nil
}

// Quote returns s as a JSON string.
func Quote(s string) string {
	quoted, _ := Marshal(s) // a string always encodes
	return string(quoted)
}
