package tenon

import "context"

// A Source is a system behind some tools, such as a database. The server opens
// it in the background when it starts, and again until that succeeds. A call
// waits up to 10 s for it. Every function is optional, and none may change the
// Source once a server has it.
//
// An [Error] from Open or Ping is shown to the model, so it must name no host
// and no path. Any other error is only logged, and reported by [Server.Check].
type Source struct {
	Name  string
	Kind  string // such as "database"
	About string // what is in it, in the user's words

	Tools     []Tool
	Resources []Resource
	// Scopes are needed for its tools and resources, and for any tool that Needs it.
	Scopes []string

	// Open makes the source usable. Its context lasts for one attempt only.
	// Once it has succeeded, reconnecting is the source's own job.
	Open func(context.Context) error
	// Discover runs after Open, and returns the tools that are known only then.
	Discover func(context.Context) ([]Tool, error)
	// Ping reports whether the open source is usable now.
	Ping func(context.Context) error
	// Check looks at the open source for what its author should mend.
	Check func(context.Context) []Problem
	// Close is called once, even if Open never ran or never succeeded.
	Close func() error
}
