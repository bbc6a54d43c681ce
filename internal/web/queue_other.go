//go:build !linux

package web

// emptyQueue does nothing, since only Linux can shut a queue and keep what is in it.
func emptyQueue(uintptr) {}
