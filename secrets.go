package tenon

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	redacted = "[redacted]"
	// minSecret is the shortest value that is redacted. Shorter ones would match ordinary words.
	minSecret = 4
	// maxSecrets bounds the spellings kept, since a refreshed token adds more for ever.
	maxSecrets = 4096
)

// Secrets are the values that must not leave a server. The zero value is ready
// to use, a nil one redacts nothing, and both are safe for concurrent use.
type Secrets struct {
	mu      sync.RWMutex
	added   []string // oldest first
	longest []string // the same, longest first
}

// Add remembers values, as they are and as JSON, a URL or base64 would spell them.
func (s *Secrets) Add(values ...string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if len(value) < minSecret {
			continue
		}
		inJSON, _ := json.Marshal(value) // a string always encodes
		quoted := strconv.Quote(value)
		quoted = quoted[1 : len(quoted)-1]
		for _, spelling := range []string{
			value, quoted, strings.ReplaceAll(quoted, "/", `\/`), string(inJSON[1 : len(inJSON)-1]),
			url.QueryEscape(value), url.PathEscape(value), url.UserPassword("", value).String()[1:],
			base64.RawStdEncoding.EncodeToString([]byte(value)),
		} {
			if !slices.Contains(s.added, spelling) {
				s.added = append(s.added, spelling)
			}
		}
	}
	if extra := len(s.added) - maxSecrets; extra > 0 { // the first were configured, so they stay
		s.added = slices.Delete(s.added, maxSecrets/2, maxSecrets/2+extra)
	}
	s.longest = slices.SortedFunc(slices.Values(s.added), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

func (s *Secrets) spellings() []string {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.longest
}

// Redact replaces each secret in text.
func (s *Secrets) Redact(text string) string {
	for _, secret := range s.spellings() {
		text = strings.ReplaceAll(text, secret, redacted)
	}
	return text
}

// RedactBytes is Redact for bytes. It returns data itself if that holds no secret.
func (s *Secrets) RedactBytes(data []byte) []byte {
	for _, secret := range s.spellings() {
		if bytes.Contains(data, []byte(secret)) {
			data = bytes.ReplaceAll(data, []byte(secret), []byte(redacted))
		}
	}
	return data
}
