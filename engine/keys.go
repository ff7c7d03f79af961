package engine

import (
	"bytes"
	"fmt"

	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/raw"
)

// Type is what a key holds.
type Type uint8

// The types. Bitmaps are strings.
const (
	TypeNone Type = iota
	TypeString
	TypeHash
)

func typeOf(r *table.Record) Type {
	if isHash(r) {
		return TypeHash
	}
	return TypeString
}

// KeyInfo describes a key. It is zero for a missing one.
type KeyInfo struct {
	Lifetime
	Type Type
	// Encoding is "inline" or "chunked" for a string. For a hash it is "row" when it shares its names,
	// "packed" when it has its own, and "table" when it is large.
	Encoding string
	// MemoryBytes includes the key's share of the index, but not of a field-set.
	MemoryBytes int64
}

// Inspect describes a key.
func (tx *Tx) Inspect(key string) KeyInfo {
	const indexBytes = 8
	var p place
	if tx.locate(&p, key); !p.Exists() {
		return KeyInfo{}
	}
	info := KeyInfo{
		Lifetime: Lifetime{Exists: true, DeadlineMs: p.Deadline}, Type: typeOf(&p.Record),
		Encoding:    [...]string{kindInline: "inline", kindChunked: "chunked", kindPacked: "packed", kindTable: "table"}[p.Kind],
		MemoryBytes: int64(p.Size + indexBytes),
	}
	switch {
	case p.Tag == 0:
	case p.Kind == kindPacked:
		info.Encoding = "row"
	default:
		info.MemoryBytes += p.shard.objects[p.Tag-1].countedBytes
	}
	return info
}

// Del deletes keys, and counts those that existed.
func (tx *Tx) Del(keys []string) (deleted int, err error) {
	var (
		p       place
		room    [1]effect
		effects = room[:0]
		seen    = make(map[string]bool)
	)
	for _, key := range keys {
		if tx.locate(&p, key); p.Exists() && !seen[key] {
			seen[key] = true
			effects = append(effects, deadlineEffect(p.key, deadlinePassed))
		}
	}
	if len(effects) == 0 {
		return 0, nil
	}
	if err := tx.write(effects...); err != nil {
		return 0, err
	}
	return len(effects), nil
}

// Expire changes a key's deadline. With NoDeadline it is PERSIST.
func (tx *Tx) Expire(key string, expiry Expiry, condition ExpireCondition) (ExpireOutcome, error) {
	deadline, err := tx.resolve(expiry)
	if err != nil {
		return 0, err
	}
	var p place
	if tx.locate(&p, key); !p.Exists() {
		return ExpireMissing, nil
	}
	outcome := condition.judge(p.Deadline, deadline)
	if outcome != ExpireUnchanged {
		e := deadlineEffect(p.key, deadline)
		_, err = tx.writeAt(&p, &e)
	}
	return outcome, err
}

// Rename moves a value with its deadlines. It logs the whole value, since effects read no other key.
func (tx *Tx) Rename(key, destination string, replace bool) (renamed bool, err error) {
	if !tx.Inspect(key).Exists {
		return false, ErrNoSuchKey
	}
	if key == destination {
		return replace, nil
	}
	return tx.copy(key, destination, replace, deadlineEffect(raw.Bytes(key), deadlinePassed))
}

// Copy copies a value with its deadlines.
func (tx *Tx) Copy(key, destination string, replace bool) (copied bool, err error) {
	if key == destination {
		return false, fmt.Errorf("%w: the source and the destination are the same key", ErrInvalid)
	}
	return tx.copy(key, destination, replace)
}

func (tx *Tx) copy(key, destination string, replace bool, afterwards ...effect) (bool, error) {
	var source, target place
	tx.locate(&target, destination)
	if tx.locate(&source, key); !source.Exists() || target.Exists() && !replace {
		return false, nil
	}
	v := source.value()
	if v.Payload = bytes.Clone(v.Payload); v.bits != nil {
		v.bits = v.bits.Clone()
	}
	effects := make([]effect, 0, 4)
	_ = v.eachEffect(target.key, noLimit, func(e effect) error {
		if e.op == opFields && v.fields.Len() > maxOwnFields { // Replay would pack fewer.
			e.like = v.fields
		}
		effects = append(effects, e)
		return nil
	})
	err := tx.write(append(effects, afterwards...)...)
	return err == nil, err
}
