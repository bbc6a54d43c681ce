package doctor

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/install"
)

// stopped explains why a command did not answer: first any cause that lies in
// the entry, then what the server itself said.
func (s *Server) stopped(f *client.Failure, waited time.Duration) {
	h, l := s.file.Host, s.launch
	s.unset(Error)
	explained := s.lostPaths(f.Stderr) || len(l.Unset) > 0
	words := strings.FieldsFunc(f.Stderr, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for _, name := range l.Withheld {
		if len(name) > 3 && slices.Contains(words, name) {
			s.add(Error, "withheld-variable", fmt.Sprintf("it asks for %s, which your shell has and %s does not pass on", name, h.Name), h.HowToPass(name))
			explained = true
		}
	}
	fix := f.Cause()
	if explained {
		fix = "Mend the cause above first."
	} else if f.ExitCode == 2 && strings.TrimSuffix(filepath.Base(l.Command[0]), ".exe") == "tenon" && slices.Index(l.Command, "serve") == 1 {
		fix = "Correct its configuration, as its stderr says."
	}
	switch {
	case !install.Exists(l.Dir):
		s.add(Error, "bad-entry", "its cwd, "+l.Dir+", does not exist", "Correct the path.")
	case errors.Is(f.Err, exec.ErrNotFound), errors.Is(f.Err, fs.ErrNotExist), errors.Is(f.Err, fs.ErrPermission):
		s.missingCommand(f, fix)
	case f.TimedOut:
		s.add(Error, "slow-start", strings.Replace(f.Detail(), "in time", fmt.Sprint("within ", waited), 1), fix+" "+s.startSooner())
	default:
		s.add(Error, "crash", f.Detail(), fix)
	}
}

func (s *Server) missingCommand(f *client.Failure, fix string) {
	name := s.launch.Command[0]
	message := name + " was not found"
	inShell, err := exec.LookPath(name)
	switch first, _, several := strings.Cut(name, " "); {
	case errors.Is(f.Err, fs.ErrPermission):
		message = name + " cannot be run"
	case err == nil && filepath.Base(name) == name:
		message, fix = name+" is on your shell's PATH, but not on the one that "+s.file.Host.Name+" uses", "Write "+inShell+" as the command."
	case err == nil && filepath.IsAbs(name):
		message = "the interpreter that " + name + " names on its first line was not found"
	case strings.HasPrefix(name, "~"):
		fix = "No shell reads the entry, so write the home folder out in place of ~."
	case several && (filepath.Base(first) == first || install.Exists(first)):
		fix = fmt.Sprintf(`Write %q alone as the command, and each word after it under "args".`, first)
	}
	s.add(Error, "missing-command", message, fix)
}

// refused explains why a URL did not answer.
func (s *Server) refused(f *client.Failure) {
	h := s.file.Host
	sent := strings.Fields(f.Target.Header.Get("Authorization"))
	switch {
	case f.Status == http.StatusForbidden:
		s.add(Error, "bad-token", f.Summary(), f.Cause())
	case f.Status == 0 || f.Status >= http.StatusInternalServerError:
		s.add(Error, "unreachable", f.Summary(), f.Cause())
	case f.Status != http.StatusUnauthorized:
		s.add(Error, "bad-url", f.Summary(), f.Cause())
	case len(sent) > 0:
		message := f.Summary()
		if at := expiry(sent[len(sent)-1]); !at.IsZero() && at.Before(time.Now()) {
			message = "the token expired at " + at.UTC().Format(time.RFC3339)
		}
		s.add(Error, "bad-token", message, f.Cause())
	case s.entry.HeadersHelper != "":
		s.add(Info, "not-started", "it needs a token, and doctor does not run the entry's headersHelper", "Look at its state in "+h.Name+".")
	case strings.Contains(f.Challenge, "resource_metadata"):
		s.add(Warning, "missing-token", "it needs a sign-in, and doctor cannot see whether "+h.Name+" has one", "Sign in from "+h.Name+"'s list of MCP servers, again if the sign-in has expired.")
	case s.Host == install.Codex:
		s.add(Error, "missing-token", f.Summary(), `Export the token, and add bearer_token_env_var = "NAME" to the entry.`)
	default:
		s.add(Error, "missing-token", f.Summary(), `Export the token, and add "Authorization": "Bearer `+h.Reference("NAME")+`" to the entry's "headers".`)
	}
}

// expiry returns when a JWT says that it expires, or the zero time. It verifies nothing.
func expiry(token string) time.Time {
	if parts := strings.Split(token, "."); len(parts) == 3 {
		claims, _ := base64.RawURLEncoding.DecodeString(parts[1]) // anything else has no exp
		if exp := gjson.GetBytes(claims, "exp").Int(); exp > 0 {
			return time.Unix(exp, 0)
		}
	}
	return time.Time{}
}
