package upstream

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
)

// An Error is a request that brought no usable reply.
type Error struct {
	// Problem completes "The API ...". It holds no address and no credential.
	Problem string
	// Unknown says that the API may have acted on the request.
	Unknown bool
	// Status is that of a reply whose body could not be used, or 0.
	Status int
	// Cause is for the operator, and may be nil.
	Cause error

	passing bool // another attempt may work
}

func (e *Error) Error() string { return "the API " + e.Problem }

func (e *Error) Unwrap() error { return e.Cause }

// broken explains a failure of the network.
func broken(ctx context.Context, err error, connected bool) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if connected {
		return &Error{Problem: "broke off the connection before it had answered in full", Unknown: true, Cause: err, passing: true}
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Error{Problem: "has a TLS certificate that this server does not trust, so nothing was sent. The server's operator must fix that", Cause: err}
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return &Error{Problem: "has a host name that does not resolve, so nothing was sent. The server's operator must check its address", Cause: err}
	}
	return &Error{Problem: "cannot be reached, so nothing was sent. Try again in a minute", Cause: err, passing: true}
}
