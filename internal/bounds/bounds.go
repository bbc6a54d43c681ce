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
)

// The refusals of a message past a limit.
var (
	ErrTooLarge = fmt.Errorf("the message is larger than the limit of %d MiB", MaxMessage>>20)
	ErrTooDeep  = fmt.Errorf("the message nests deeper than the limit of %d levels", MaxDepth)
)

// TooDeep reports whether JSON text nests deeper than MaxDepth.
func TooDeep(data []byte) bool {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= MaxDepth {
		return false
	}
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			if depth++; depth > MaxDepth {
				return true
			}
		case c == '}' || c == ']':
			depth = max(0, depth-1)
		}
	}
	return false
}
