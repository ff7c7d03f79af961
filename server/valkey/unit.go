package valkey

import (
	"errors"

	valkeygo "github.com/valkey-io/valkey-go"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// errConflict means that a watched key changed or moved, and nothing was written.
var errConflict = errors.New("a watched key changed")

// unit is commands that run as one atomic step, on the node that has their keys.
type unit struct {
	keys     []string
	commands []command
	writes   bool
	// watch puts the keys under WATCH before the commands run.
	watch bool
	// after is a unit with watch set. This one runs only if those keys have not changed since.
	after *unit

	// replies has one for each command, unless err is set. Any of them may be an error.
	replies []reply
	err     error

	// followers are later units for the same key, which share this one's MULTI.
	followers []*unit
	// target overrides the layout, as a redirect said.
	target *node
	asking bool
	// link carried the unit last. again says that it did not run and may be sent once more.
	link  *link
	again bool
}

// single is a unit of commands whose first argument is the same key.
func single(commands ...command) *unit { return &unit{keys: commands[0][1:2], commands: commands} }

// singleWrite is single for a command that writes.
func singleWrite(c command) *unit {
	u := single(c)
	u.writes = true
	return u
}

// failure is the unit's error, or that of its first command that failed.
func (u *unit) failure() error {
	if u.err != nil {
		return u.err
	}
	return firstError(u.replies)
}

func (u *unit) needsMulti() bool {
	return len(u.commands) > 1 || len(u.followers) > 0 || u.after != nil
}

func (u *unit) fail(err error) {
	u.again, u.err = false, err
	for _, f := range u.followers {
		f.err = err
	}
}

// turnAway records that the unit did not run. The error stands unless a later attempt does better.
func (u *unit) turnAway(err error) {
	u.fail(err)
	u.again, u.target, u.asking = u.after == nil, nil, false
}

// lose records that the unit's connection broke.
func (u *unit) lose(l *link) {
	_, refused := valkeygo.IsValkeyErr(l.broken) // only a handshake fails that way
	switch {
	case u.writes && !refused && !errors.Is(l.broken, errUnreachable):
		u.fail(outcomeUnknown("lost %s before it answered: %v", l.addr, l.broken))
	case errors.Is(l.broken, errFlood):
		u.fail(backend.Errorf(pb.ErrorReason_ERROR_REASON_REPLY_TOO_LARGE,
			"the call's replies pass %d MiB: ask for less, with GetRange or HScan", backend.MaxMessageBytes>>20))
	default:
		u.turnAway(notApplied("backend %s: %v", l.addr, l.broken))
	}
}
