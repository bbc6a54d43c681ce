package source

import (
	"bytes"
	"encoding/json"
)

// A Page is an action's result that the source has more of. What select and
// later steps see is Value alone.
type Page struct {
	Value json.RawMessage // valid JSON, with no space around it
	// More tells the model how to get the next page.
	More string
}

// MarshalJSON adds the field more_pages to Value, which is first wrapped in an
// object if it is not one.
func (p Page) MarshalJSON() ([]byte, error) {
	more, err := json.Marshal(p.More)
	data := make([]byte, 0, len(p.Value)+len(more)+32)
	switch {
	case p.Value[0] == '[':
		data = append(append(data, `{"items":`...), p.Value...)
	case p.Value[0] != '{':
		data = append(append(data, `{"result":`...), p.Value...)
	default:
		data = append(data, p.Value[:len(p.Value)-1]...)
	}
	if len(bytes.TrimSpace(data)) > 1 {
		data = append(data, ',')
	}
	return append(append(append(data, `"more_pages":`...), more...), '}'), err
}
