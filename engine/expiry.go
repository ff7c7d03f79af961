package engine

import (
	"math"

	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/raw"
)

// Expiry says what a command does to a deadline. The zero Expiry is the command's own default.
type Expiry struct {
	kind expiryKind
	ms   int64
}

type expiryKind uint8

const (
	expiryDefault expiryKind = iota
	expiryKeep
	expiryPersist
	expiryAfter
	expiryAt
)

// KeepDeadline leaves a deadline as it is.
func KeepDeadline() Expiry { return Expiry{kind: expiryKeep} }

// NoDeadline removes any deadline.
func NoDeadline() Expiry { return Expiry{kind: expiryPersist} }

// AfterMs expires that many milliseconds from now. If that is not positive, it removes at once.
func AfterMs(ms int64) Expiry { return Expiry{expiryAfter, ms} }

// AtMs expires at a time in milliseconds since 1970. If that has come, it removes at once.
func AtMs(ms int64) Expiry { return Expiry{expiryAt, ms} }

func (e Expiry) or(fallback Expiry) Expiry {
	if e.kind == expiryDefault {
		return fallback
	}
	return e
}

// A deadline is milliseconds since 1970, 0 for none, or one of these while a command is worked out.
const (
	deadlinePassed = -1
	deadlineKept   = -2
)

// resolve turns an expiry into a deadline. The default is to keep.
func (tx *Tx) resolve(e Expiry) (int64, error) {
	switch e.kind {
	case expiryDefault, expiryKeep:
		return deadlineKept, nil
	case expiryPersist:
		return 0, nil
	case expiryAfter:
		e.ms = min(e.ms, MaxDeadlineMs+1) + tx.NowMs()
	}
	switch {
	case e.ms > MaxDeadlineMs:
		return 0, ErrBadExpiry
	case e.ms <= max(tx.NowMs(), 0):
		return deadlinePassed, nil
	}
	return e.ms, nil
}

func keptOr(deadline, current int64) int64 {
	if deadline == deadlineKept {
		return current
	}
	return deadline
}

// deadlineEffect gives an existing key a deadline, which may have passed.
func deadlineEffect(key []byte, deadline int64) effect {
	if deadline == deadlinePassed {
		return effect{op: opDelete, key: key, removal: true}
	}
	return effect{op: opDeadline, key: key, deadline: deadline, removal: true}
}

// ExpireCondition says when a new deadline is taken. No deadline counts as infinitely late.
type ExpireCondition uint8

// The conditions, which are Redis's NX, XX, GT, LT and XX LT.
const (
	Always ExpireCondition = iota
	IfNoDeadline
	IfDeadline
	IfLater
	IfEarlier
	IfDeadlineAndEarlier
)

// ExpireOutcome is what a change of deadline did.
type ExpireOutcome uint8

// The outcomes.
const (
	ExpireMissing ExpireOutcome = iota + 1
	ExpireUnchanged
	ExpireUpdated
	ExpireDeleted
)

// judge says what giving a deadline, or none, to something that exists would do.
func (c ExpireCondition) judge(current, next int64) ExpireOutcome {
	holds := true
	switch c {
	case IfNoDeadline:
		holds = current == 0
	case IfDeadline:
		holds = current != 0
	case IfLater:
		holds = current != 0 && next > current
	case IfEarlier:
		holds = current == 0 || next < current
	case IfDeadlineAndEarlier:
		holds = current != 0 && next < current
	}
	switch {
	case !holds || next == deadlineKept || next == 0 && current == 0:
		return ExpireUnchanged
	case next == deadlinePassed:
		return ExpireDeleted
	}
	return ExpireUpdated
}

// Lifetime is whether a key or field exists, and its deadline in milliseconds since 1970 or 0.
type Lifetime struct {
	Exists     bool
	DeadlineMs int64
}

// isDue reports whether a deadline has come. It reads no clock for 0.
func (tx *Tx) isDue(dueMs int64) bool { return dueMs != 0 && dueMs <= tx.NowMs() }

// isDue is the same outside a transaction.
func (s *Store) isDue(dueMs int64) bool { return dueMs != 0 && dueMs <= s.nowMs() }

const noLimit = math.MaxInt

// expire removes a key that is due or, of a large hash, about limit of its fields. It returns how many
// things went. The removal is an effect like any other, so it precedes later writes in the log and is
// not undone by a clock that steps back.
func (tx *Tx) expire(p *place, limit int) (removed int) {
	e := effect{op: opDelete, key: p.key, removal: true}
	if !tx.isDue(p.Deadline) {
		e.op = opFields
		drop := func(name string) {
			e.data = (&field{name: name}).appendPair(e.data)
			removed++
		}
		if v := p.value(); v.fields != nil {
			for _, name := range v.fields.TakeDue(tx.NowMs(), limit) {
				drop(raw.String(name))
			}
		} else {
			v.eachField(func(f field) bool {
				if tx.isDue(f.deadline) {
					drop(f.name)
				}
				return true
			})
		}
		if removed == 0 { // A table's due time is only a lower bound, which this brings up to date.
			tx.changed.add(p.number)
			p.apply(&e)
			return 1
		}
	}
	tx.expired.add(p.number)
	if tx.refusal = tx.reserve(tx.logBytes(&e, len(e.data)), true); tx.refusal == nil {
		tx.perform(p, &e, len(e.data))
	} else {
		// Reads must go on without the disk. No write may follow until this removal is in the log.
		tx.changed.add(p.number)
		tx.unlogged.add(p.number, &e, len(e.data))
		p.apply(&e)
	}
	return max(removed, 1)
}

// sweep removes about limit of a locked shard's expired keys and fields, and reports whether more are due.
func (tx *Tx) sweep(number, limit int) (more bool) {
	sh := &tx.store.shards[number]
	if !tx.isDue(sh.keys.Due()) {
		return false
	}
	tx.changed.add(number)
	p := place{shard: sh, number: number}
	for _, p.key = range sh.keys.TakeDue(tx.NowMs(), limit) {
		p.hash = table.Hash(p.key, tx.store.seed)
		p.find()
		limit -= tx.expire(&p, max(limit, 1))
	}
	return tx.isDue(sh.keys.Due())
}

const sweepStep = 1000

// viewSwept runs a function on a shard that holds nothing expired. It gets there in bounded steps.
func (s *Store) viewSwept(number int, access access, run func(*shard)) (commit Commit, err error) {
	for more := true; more && err == nil; {
		commit, err = s.transact(onlyShard(number), access, func(tx *Tx) error {
			if more = tx.sweep(number, sweepStep); !more {
				run(&s.shards[number])
			}
			return nil
		})
	}
	return commit, err
}
