package valkey

import (
	"context"
	"slices"

	valkeygo "github.com/valkey-io/valkey-go"
)

// link is a session's connection to one node, taken from the node's pool at its first use.
type link struct {
	*node
	conn     valkeygo.DedicatedClient
	giveBack func()
	queued   []valkeygo.Completed

	// wrote says that it carries writes that are yet to be confirmed.
	wrote    bool
	watching bool
	broken   error
}

func (l *link) queue(words ...string) {
	l.queued = append(l.queued, l.client.B().Arbitrary(words...).Build())
}

// loadScripts queues the scripts that units call. Sending them with every pipeline costs little,
// whereas NOSCRIPT inside a MULTI could not be put right.
func (l *link) loadScripts(units []*unit) {
	var loaded []string
	load := func(u *unit) {
		for _, c := range u.commands {
			if c[0] == "EVALSHA" && !slices.Contains(loaded, c[1]) {
				loaded = append(loaded, c[1])
				l.queue("SCRIPT", "LOAD", scriptSources[c[1]])
			}
		}
	}
	for _, u := range units {
		load(u)
		for _, f := range u.followers {
			load(f)
		}
	}
}

func (l *link) queueUnit(u *unit) {
	if u.watch {
		if u.asking {
			l.queue("ASKING")
		}
		l.queue(append(command{"WATCH"}, u.keys...)...)
		l.watching = true
	}
	if u.asking {
		l.queue("ASKING")
	}
	if !u.needsMulti() {
		l.queue(u.commands[0]...)
		return
	}
	l.queue("MULTI")
	for _, c := range u.commands {
		l.queue(c...)
	}
	for _, f := range u.followers {
		for _, c := range f.commands {
			l.queue(c...)
		}
	}
	l.queue("EXEC")
	l.watching = false
}

// flush sends what is queued. Its results mean nothing if it sets broken.
//
// A caller that gives up does not cut an exchange short, so that the connection stays usable and the
// outcome known. exchangeTimeout bounds the wait.
func (l *link) flush() []valkeygo.ValkeyResult {
	if l.conn == nil {
		l.conn, l.giveBack = l.client.Dedicate()
	}
	results := l.conn.DoMulti(context.Background(), l.queued...)
	l.queued = l.queued[:0]
	for i := range results {
		if err := results[i].NonValkeyError(); err != nil {
			l.broken = err
		}
	}
	return results
}

func (l *link) release() {
	if l.conn != nil {
		l.giveBack()
	}
}
