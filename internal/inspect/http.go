package inspect

import (
	"context"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"path"

	"github.com/tenon/tenon/internal/bounds"
	"github.com/tenon/tenon/internal/web"
)

//go:embed page
var page embed.FS

// policy lets the page load its own files and nothing else. Trusted Types make the
// browser refuse any string that would be parsed as HTML.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; media-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func (in *Inspector) handler() http.Handler {
	api := http.NewServeMux()
	api.HandleFunc("POST /api/watch", in.feed.serve)
	api.Handle("POST /api/entry", replying(in.feed.entry))
	api.Handle("POST /api/tool", replying(in.tool))
	api.Handle("POST /api/findings", replying(in.findings))
	api.Handle("POST /api/find", replying(in.find))
	api.Handle("POST /api/complete", replying(in.complete))
	api.Handle("POST /api/answer", replying(in.answer))
	api.Handle("POST /api/restart", replying(in.restartServer))
	api.HandleFunc("POST /api/run", in.run)

	mux := http.NewServeMux()
	mux.HandleFunc("GET /", servePage)
	mux.Handle("POST /token", replying(in.redeem))
	mux.HandleFunc("POST /api/", func(w http.ResponseWriter, r *http.Request) {
		if !same(r.Header.Get("Authorization"), "Bearer "+in.token) {
			http.Error(w, "Open the link that tenon inspect printed.", http.StatusUnauthorized)
			return
		}
		api.ServeHTTP(w, r)
	})

	var site web.Site
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if site.Admit(w, r) != nil {
			http.Error(w, "tenon inspect answers only its own page, at a loopback address.", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func (in *Inspector) redeem(_ context.Context, ticket string) (token string, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.ticket == "" || !same(ticket, in.ticket) {
		return "", errors.New("that link works only once")
	}
	in.ticket = ""
	return in.token, nil
}

func servePage(w http.ResponseWriter, r *http.Request) {
	// Windows takes types from its registry, where .js is often text/plain.
	if path.Ext(r.URL.Path) == ".js" {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	}
	files, _ := fs.Sub(page, "page") // the name is valid
	http.FileServerFS(files).ServeHTTP(w, r)
}

// replying makes a handler of a function from JSON to JSON. Its error is sent as plain text.
func replying[In, Out any](do func(context.Context, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request In
		if !decode(w, r, &request) {
			return
		}
		if reply, err := do(r.Context(), request); err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		} else {
			web.WriteJSON(w, http.StatusOK, reply)
		}
	}
}

func decode(w http.ResponseWriter, r *http.Request, request any) (ok bool) {
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, bounds.MaxMessage))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		http.Error(w, bounds.ErrTooLarge.Error(), http.StatusRequestEntityTooLarge)
		return false
	}
	if err == nil {
		err = json.Unmarshal(data, request)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return err == nil
}

// streaming begins a reply that is a line of JSON for each value sent. Decode the
// request first: only then does the page's going away end the request's context.
func streaming(w http.ResponseWriter) (send func(any)) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return func(v any) {
		_ = encoder.Encode(v) // a failure ends the request's context
		_ = http.NewResponseController(w).Flush()
	}
}
