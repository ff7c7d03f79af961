package valkey

import (
	"context"
	"crypto/sha1"
	_ "embed"
	"fmt"
	"slices"

	valkeygo "github.com/valkey-io/valkey-go"
)

// The scripts are fixed, and take users' data only as arguments.
var (
	//go:embed scripts/chain.lua
	chainSource string
	//go:embed scripts/live.lua
	liveSource string
	//go:embed scripts/load.lua
	loadSource string
	//go:embed scripts/progress.lua
	progressSource string
	//go:embed scripts/row.lua
	rowSource string

	// scriptSources has each script by its digest.
	scriptSources = map[string]string{}

	chainScript     = script("", chainSource)
	loadScript      = script(" flags=no-writes", liveSource+loadSource)
	progressScript  = script(" flags=allow-oom", progressSource)
	writeRowScript  = script("", liveSource+rowSource)
	deleteRowScript = script(" flags=allow-oom", liveSource+rowSource)
)

// script returns the digest for EVALSHA. With the first line that it adds, a server that is full or
// read-only refuses the script before any of it has run.
func script(flags, body string) string {
	source := "#!lua" + flags + "\n" + body
	digest := fmt.Sprintf("%x", sha1.Sum([]byte(source)))
	scriptSources[digest] = source
	return digest
}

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
