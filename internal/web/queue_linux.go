package web

import (
	"math"
	"time"

	"golang.org/x/sys/unix"
)

// handshake is how long a connection that has begun gets to join the queue.
const handshake = 40 * time.Millisecond

// emptyQueue makes a listening socket ignore new connections, and waits until those
// in its queue are accepted. A client that is ignored asks again after a second.
// It is then refused with nothing sent, so it can safely go to another replica.
func emptyQueue(socket uintptr) {
	const flagsAt, syn = 13, 0x02 // in the TCP header
	dropSYN := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: flagsAt},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: syn, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: math.MaxUint32},
	}
	if unix.SetsockoptSockFprog(int(socket), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(dropSYN)), Filter: &dropSYN[0]}) != nil {
		return
	}
	time.Sleep(handshake)
	linger(func() bool {
		queued, err := unix.Poll([]unix.PollFd{{Fd: int32(socket), Events: unix.POLLIN}}, 0)
		return queued == 0 && err == nil
	})
}
