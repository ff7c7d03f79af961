//go:build !linux || race

package wire

import "net"

// The race detector learns that a read follows its write only from the standard library's calls.
// Without them it would report races that are none in programs that call a server in their own process.
func direct(conn net.Conn) net.Conn { return conn }
