// Package bounds holds the limits on an incoming message that every transport shares.
package bounds

import (
	"bytes"
	"fmt"
)

const (
	// MaxMessage is the size of the largest message, in bytes.
	MaxMessage = 16 << 20
	// MaxDepth is how deeply a message's objects and arrays may nest.
	MaxDepth = 200
	// maxValues bounds the values in a message, each of which takes far more memory than its text.
	maxValues = 500_000
)

// The refusals of a message past a limit.
var (
	ErrTooLarge = fmt.Errorf("the message is larger than the limit of %d MiB", MaxMessage>>20)
	ErrTooDeep  = fmt.Errorf("the message nests deeper than the limit of %d levels", MaxDepth)
	errTooMany  = fmt.Errorf("the message holds more values than the limit of %d", maxValues)
)

// Check refuses a message that nests too deeply, or holds too many values.
func Check(data []byte) error {
	if opened := brackets(data); opened <= MaxDepth && opened+bytes.Count(data, []byte(",")) <= maxValues {
		return nil
	}
	switch depth, values := measure(data); {
	case values > maxValues:
		return errTooMany
	case depth > MaxDepth:
		return ErrTooDeep
	}
	return nil
}

// TooDeep reports whether JSON text nests deeper than MaxDepth.
func TooDeep(data []byte) bool {
	if brackets(data) <= MaxDepth {
		return false
	}
	depth, _ := measure(data)
	return depth > MaxDepth
}

// brackets counts quickly, and so counts those in strings too.
func brackets(data []byte) int {
	return bytes.Count(data, []byte("{")) + bytes.Count(data, []byte("["))
}

func measure(data []byte) (deepest, values int) {
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == ',':
			values++
		case c == '{' || c == '[':
			depth, values = depth+1, values+1
			deepest = max(deepest, depth)
		case c == '}' || c == ']':
			depth = max(0, depth-1)
		}
	}
	return deepest, values
}
