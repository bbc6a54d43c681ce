package web

import (
	"crypto/tls"
	"sync"
	"time"
)

// certificateAge is how long a certificate is used before its files are read again.
const certificateAge = time.Minute

// A Certificate follows its files as they are renewed.
type Certificate struct {
	certFile, keyFile string

	mu      sync.Mutex
	current *tls.Certificate
	read    time.Time
}

// LoadCertificate reads a certificate chain and its key, both in PEM.
func LoadCertificate(certFile, keyFile string) (*Certificate, error) {
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, err
	}
	return &Certificate{certFile: certFile, keyFile: keyFile, current: &pair, read: time.Now()}, nil
}

// Current returns the last pair that was whole: a renewal writes one file before the other.
func (c *Certificate) Current() *tls.Certificate {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.read) >= certificateAge {
		c.read = time.Now()
		if pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile); err == nil {
			c.current = &pair
		}
	}
	return c.current
}
