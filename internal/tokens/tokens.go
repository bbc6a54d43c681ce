// Package tokens estimates what text costs a model. Its vocabulary adds megabytes
// to a program, so only the command line may link it; it loads on first use.
package tokens

import (
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/tenon/tenon/internal/wire"
)

var encoding = sync.OnceValue(codec.NewO200kBase)

// Preload starts loading the vocabulary, so that a later Count need not wait.
func Preload() { go encoding() }

// Count returns the tokens of text in OpenAI's o200k encoding. Other models' counts differ.
func Count(text string) int {
	n, _ := encoding().Count(text) // fails only in a strict mode that is off
	return n
}

// Tool returns the tokens of the parts of a definition that hosts pass to a model.
func Tool(t wire.Tool) int { return Count(t.Definition()) }
