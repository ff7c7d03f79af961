package wire

import (
	"net"
	"testing"

	"golang.org/x/net/nettest"
)

func directPair() (c1, c2 net.Conn, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, nil, err
	}
	defer listener.Close()
	if c1, err = net.Dial("tcp", listener.Addr().String()); err == nil {
		c2, err = listener.Accept()
	}
	return direct(c1), direct(c2), func() { c1.Close(); c2.Close() }, err
}

func TestDirectSocketIsAConn(t *testing.T) { nettest.TestConn(t, directPair) }

// Programs that embed the server count on this under the race detector.
func TestWhatPrecedesAWritePrecedesItsRead(t *testing.T) {
	sender, receiver, stop, err := directPair()
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	var sent bool
	go func() {
		sent = true
		_, _ = sender.Write([]byte{1})
	}()
	if _, err := receiver.Read(make([]byte, 1)); err != nil || !sent {
		t.Errorf("sent is %v after a read that gave %v", sent, err)
	}
}
