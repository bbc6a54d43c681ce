package rest

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/source/rest/internal/openapi"
	"github.com/tenon/tenon/source/rest/internal/upstream"
)

const (
	maxRefusal = 1000 // bytes of a 4xx body, which tells the model what to mend
	maxLine    = 200  // bytes of anything else
)

// unanswered words a request that brought no usable reply.
func unanswered(e *upstream.Error, read bool) error {
	message := "The API " + e.Problem + "."
	if !read && e.Status != 0 {
		message = fmt.Sprintf("The call succeeded with status %d; do not repeat it. Its reply is too large to read.", e.Status)
	}
	return &tenon.Error{Message: message, Cause: e.Cause, Uncertain: e.Unknown && !read}
}

// failure returns nil if the reply is a success, or else an error that teaches.
func (r *reply) failure(read bool) error {
	if r.Status/100 == 2 || r.Status == http.StatusNotModified {
		return nil
	}
	if r.Status == http.StatusSeeOther && !read {
		r.form = formEmpty
		return nil
	}
	message := strings.TrimSpace(fmt.Sprintf("The API answered %d %s", r.Status, http.StatusText(r.Status)))
	if said := r.excerpt(); said != "" {
		message += ": " + said
	}
	return &tenon.Error{
		Message:   strings.TrimSpace(openapi.Sentence(message) + " " + r.advice(read)),
		Uncertain: !read && r.Status/100 != 4,
	}
}

func (r *reply) advice(read bool) string {
	wait := math.Ceil(r.RetryAfter().Seconds())
	switch {
	case wait > 0 && (r.Status == http.StatusTooManyRequests || r.Status == http.StatusForbidden || r.Status == http.StatusServiceUnavailable):
		return fmt.Sprintf("Wait %.0f seconds before the next call.", wait)
	case r.Status == http.StatusTooManyRequests:
		return "Wait a minute before the next call."
	case r.Status == http.StatusUnauthorized:
		return "It refused this server's own credentials, which no argument can change. Tell the user that the server's operator must check them."
	case r.Status == http.StatusForbidden:
		return "This server's credentials do not allow that."
	case r.Status == http.StatusNotFound:
		return "Check the names and ids in the arguments; find them with a list or a search instead of guessing."
	case r.Status/100 == 3:
		return "The redirect was not followed."
	case r.Status >= 500 && read:
		return "The fault is on its side; try again in a minute."
	}
	return ""
}

// excerpt returns what a failure's body says, in one short line with no stack
// trace and without the API's address.
func (r *reply) excerpt() string {
	text := strings.TrimSpace(string(r.Body))
	limit := maxLine
	switch {
	case r.form == formJSON:
		if text = withoutTraces(gjson.Parse(text), 0); r.Status < 500 {
			limit = maxRefusal
		}
	case r.form != formText:
		return ""
	case r.mediaType == "text/html" || strings.HasPrefix(http.DetectContentType(r.Body), "text/html"):
		_, title, _ := strings.Cut(text, "<title>")
		title, _, _ = strings.Cut(title, "</title>")
		text = openapi.Plain(title, maxLine)
	case r.Status >= 500:
		text, _, _ = strings.Cut(text, "\n")
	default:
		limit = maxRefusal
	}
	hide := []string{r.URL.Scheme + "://" + r.URL.Host, "", r.URL.Host, "[API]"}
	if strings.Contains(r.URL.Hostname(), ".") { // a bare name, such as "orders", may be an ordinary word
		hide = append(hide, r.URL.Hostname(), "[API]")
	}
	text = strings.NewReplacer(hide...).Replace(text)
	return openapi.Shorten(prose.Line(text), limit)
}

// withoutTraces writes JSON compactly, less the members in which frameworks put
// stack traces, and with a trace in a string cut off.
func withoutTraces(value gjson.Result, depth int) string {
	if value.Type != gjson.JSON {
		for _, mark := range []string{`\n    at `, `\n   at `, `\n\tat `, `\n  File `, `\ngoroutine `, `\n#0 `} {
			if head, _, found := strings.Cut(value.Raw, mark); found {
				return head + `"`
			}
		}
		return value.Raw
	}
	var parts []string
	value.ForEach(func(key, member gjson.Result) bool {
		name := strings.ReplaceAll(strings.ToLower(key.Str), "_", "")
		if depth < 8 && !slices.Contains([]string{"stack", "stacktrace", "trace", "traces", "traceback", "backtrace"}, name) {
			if part := withoutTraces(member, depth+1); value.IsObject() {
				parts = append(parts, key.Raw+":"+part)
			} else {
				parts = append(parts, part)
			}
		}
		return len(parts) < 50
	})
	if value.IsObject() {
		return "{" + strings.Join(parts, ",") + "}"
	}
	return "[" + strings.Join(parts, ",") + "]"
}
