package engine

import (
	"fmt"
	"slices"

	"github.com/ingotdb/ingot/engine/bitmap"
	"github.com/ingotdb/ingot/engine/internal/wal"
)

// write logs and applies all the effects of one command, or refuses them all.
func (tx *Tx) write(effects ...effect) error {
	var total need
	var p place
	for i := range effects {
		tx.aim(&p, effects[i].key)
		if err := tx.addNeed(&total, p.shard, &effects[i], effects[i].dataSize()); err != nil {
			return err
		}
	}
	if err := tx.admit(total); err != nil {
		return err
	}
	for i := range effects {
		e := &effects[i]
		tx.aim(&p, e.key)
		p.find()
		tx.perform(&p, e, e.dataSize())
	}
	return nil
}

// writeAt is write for a single effect whose place is at hand. It returns the result of apply.
func (tx *Tx) writeAt(p *place, e *effect) (int, error) {
	e.key = p.key
	var total need
	size := e.dataSize()
	err := tx.addNeed(&total, p.shard, e, size)
	if err == nil {
		err = tx.admit(total)
	}
	if err != nil {
		return 0, err
	}
	return tx.perform(p, e, size), nil
}

// need is the room that effects take.
type need struct {
	logBytes    int
	memoryBytes int64
	// adds is false if they are all removals.
	adds bool
}

func (tx *Tx) addNeed(total *need, sh *shard, e *effect, dataSize int) error {
	if total.logBytes += tx.logBytes(e, dataSize); e.removal {
		return nil
	}
	if !sh.keys.HasRoom(dataSize) {
		return errShardFull
	}
	total.memoryBytes, total.adds = total.memoryBytes+e.growth(dataSize), true
	return nil
}

// growth estimates the memory that an effect takes.
func (e *effect) growth(dataSize int) int64 {
	const perKey = 16
	switch {
	case e.like != nil:
		return e.like.MemoryBytes()
	case e.op == opBitmap:
		return e.bits.MemoryBytes()
	case e.op == opBits:
		return bitmap.SetBitsCost(e.offsets)
	}
	return int64(perKey + len(e.key) + dataSize)
}

// logBytes bounds what an effect adds to the record, and notes the definition that it needs.
func (tx *Tx) logBytes(e *effect, dataSize int) int {
	if e.set != nil && tx.store.log != nil && !slices.Contains(tx.definitions, &e.set.definition) {
		tx.definitions = append(tx.definitions, &e.set.definition)
		tx.definitionCost += wal.Cost(len(e.set.definition.Data))
	}
	return sectionHeaderBytes + maxEffectOverhead + len(e.key) + dataSize
}

// Admit checks at once that there is memory and disk for commands that write about this many bytes, so
// that a full store refuses all of them and not just the later ones. Removals need no memory.
func (tx *Tx) Admit(bytes int, removal bool) error {
	growth := int64(bytes)
	if removal {
		growth = 0
	}
	if err := tx.admit(need{bytes, growth, !removal}); err != nil {
		return err
	}
	tx.grownBytes -= growth
	tx.admittedBytes = tx.grownBytes + growth
	return nil
}

func (tx *Tx) admit(n need) error {
	if tx.access != writing {
		return ErrReadOnly
	}
	if limit, grown := tx.store.options.MaxMemoryBytes, tx.grownBytes+n.memoryBytes; limit != 0 && n.memoryBytes != 0 &&
		grown > tx.admittedBytes && tx.store.usedMemoryBytes()+grown > limit {
		return fmt.Errorf("%w: the write would pass the max-memory limit of %d bytes; nothing is evicted, so delete keys or raise the limit",
			ErrOutOfMemory, limit)
	}
	if err := tx.reserve(n.logBytes, !n.adds); err != nil {
		return err
	}
	tx.grownBytes += n.memoryBytes
	return nil
}

// reserve takes log space for more bytes of effects.
func (tx *Tx) reserve(bytes int, removal bool) error {
	if tx.store.log == nil || tx.refusal != nil {
		return tx.refusal
	}
	size := len(tx.record.data) + bytes
	if size > MaxWriteBytes {
		return fmt.Errorf("%w: one atomic write holds at most %d bytes (2 GiB)", ErrLimit, MaxWriteBytes)
	}
	if cost := wal.Cost(size) + tx.definitionCost; !tx.reservation.Covers(cost) {
		if err := tx.store.log.Reserve(&tx.reservation, cost, removal); err != nil {
			return err
		}
	}
	tx.reservedDefinitions = len(tx.definitions)
	return nil
}

// perform records and applies an effect that has been admitted.
func (tx *Tx) perform(p *place, e *effect, dataSize int) int {
	tx.changed.add(p.number)
	if tx.store.log != nil {
		tx.record.add(p.number, e, dataSize)
	}
	return p.apply(e)
}
