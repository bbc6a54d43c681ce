package check

// Options adjust a run. The zero value is ready to use.
type Options struct {
	// Server is the name that users register the server under; "" is its own.
	Server string
	Ignore []Ignore
}
