package tenon

import (
	"context"
	"regexp"
	"sync"
)

var traceParentForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)
})

// TraceParent returns the W3C traceparent that came with the request, in its
// _meta or as a header, for a handler to pass upstream. It returns "" if there
// is none or it is malformed.
func TraceParent(ctx context.Context) string {
	r := requestFrom(ctx)
	if r == nil {
		return ""
	}
	given, _ := r.mcp.GetParams().GetMeta()["traceparent"].(string)
	if extra := r.mcp.GetExtra(); given == "" && extra != nil {
		given = extra.Header.Get("Traceparent")
	}
	if given == "" || !traceParentForm().MatchString(given) {
		return ""
	}
	return given
}
