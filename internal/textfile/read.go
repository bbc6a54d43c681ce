package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// ErrTooLarge is wrapped by the error for a file past its limit.
var ErrTooLarge = errors.New("the file is too large")

// ReadBytes returns a file's bytes as they are, unless it has more than most.
func ReadBytes(name string, most int) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(most)+1))
	if len(data) > most {
		return nil, fmt.Errorf("%s: %w; the limit is %d MiB", name, ErrTooLarge, most>>20)
	}
	return data, err
}
