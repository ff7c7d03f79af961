package load

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"os"

	"github.com/zeebo/xxh3"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
)

const (
	partitionBits = 8
	partitions    = 1 << partitionBits
	// blockBytes of hashes wait in memory for each partition. The odd cache line keeps the
	// partitions' ends out of each other's cache sets.
	blockBytes = 16<<10 + 64
	// maxSetHashes bounds the set in which a partition is counted. A larger one takes several passes.
	maxSetHashes = 1 << 20
	recentHashes = 1 << 12
)

// repeatCounter counts the rows whose key an earlier row had, in bounded memory. A set of all keys
// would grow with the file and miss the cache on every row. So each key's 64-bit hash is appended to
// one of many partitions, which spill to a temporary file, and at the end each partition is counted
// on its own in a set that fits the cache.
type repeatCounter struct {
	blocks  *[partitions][blockBytes]byte
	filled  [partitions]uint32
	spilled [partitions][]uint32 // numbers of blocks in the file

	hashes []uint64 // of one batch

	file       *os.File
	removeFile func()
	fileBlocks uint32
	err        error

	// example is the first repeat that came soon enough after its twin for recent to catch it.
	example string
	recent  [recentHashes]uint64
}

func newRepeatCounter() *repeatCounter {
	return &repeatCounter{blocks: new([partitions][blockBytes]byte)}
}

// add takes the keys of a batch. Null ones belong to bad rows.
func (c *repeatCounter) add(keys *table.Column, b *table.Batch) {
	hashes := c.hashes[:0]
	for row := range b.Rows {
		if keys.IsNull(row) {
			continue
		}
		hash := xxh3.Hash(keys.Cell(row))
		if c.recent[hash%recentHashes] == hash && c.example == "" {
			c.example = fmt.Sprintf("%.128q on %s", keys.Cell(row), b.Place(row))
		}
		c.recent[hash%recentHashes], hashes = hash, append(hashes, hash)
	}
	c.hashes = hashes
	// In a loop of their own, the cache misses of these stores overlap.
	for _, hash := range hashes {
		partition := hash >> (64 - partitionBits)
		binary.LittleEndian.PutUint64(c.blocks[partition][c.filled[partition]:], hash)
		if c.filled[partition] += 8; c.filled[partition] == blockBytes {
			c.spill(partition)
		}
	}
}

func (c *repeatCounter) spill(partition uint64) {
	c.filled[partition] = 0
	if c.file == nil && c.err == nil {
		c.file, c.removeFile, c.err = table.Scratch()
	}
	if c.err == nil {
		_, c.err = c.file.Write(c.blocks[partition][:])
		c.spilled[partition] = append(c.spilled[partition], c.fileBlocks)
		c.fileBlocks++
	}
}

// count returns the number of repeats.
func (c *repeatCounter) count() (repeats uint64, err error) {
	if c.err != nil {
		return 0, c.err
	}
	var set hashSet
	block := make([]byte, blockBytes)
	for partition := range partitions {
		hashes := (len(c.spilled[partition])*blockBytes + int(c.filled[partition])) / 8
		passes := 1 << bits.Len(uint(hashes/maxSetHashes))
		for pass := range passes {
			set.reset(hashes/passes, passes, pass)
			for _, number := range c.spilled[partition] {
				if _, err := c.file.ReadAt(block, int64(number)*blockBytes); err != nil {
					return 0, err
				}
				repeats += set.addAll(block)
			}
			repeats += set.addAll(c.blocks[partition][:c.filled[partition]])
		}
	}
	return repeats, nil
}

// report counts the repeats, and tells the user what becomes of them.
func (c *repeatCounter) report(options *RowOptions, observer Observer) uint64 {
	repeats, err := c.count()
	if err != nil {
		observer.Note("could not check whether rows share a key: " + err.Error())
	}
	if repeats == 0 {
		return 0
	}
	note := fmt.Sprintf("%d rows repeat the key of an earlier row", repeats)
	if repeats == 1 {
		note = "1 row repeats the key of an earlier row"
	}
	if c.example != "" {
		note += ", such as " + c.example
	}
	switch {
	case options.Delete:
	case options.Mode == ingot.Insert:
		note += "; the first row of a key is kept"
	case options.VersionField != "":
		note += "; the highest version wins"
	case options.Mode == ingot.Merge:
		note += "; later cells overwrite earlier ones"
	default:
		note += "; the last row of a key replaces the others"
	}
	observer.Note(note)
	return repeats
}

func (c *repeatCounter) close() {
	if c.file != nil {
		c.removeFile()
	}
}

// hashSet is an open-addressed set of those hashes of one partition that belong to one pass.
type hashSet struct {
	slots          []uint64
	passMask, pass uint64
}

func (s *hashSet) reset(expected, passes, pass int) {
	size := 2 << bits.Len(uint(expected+expected/2))
	if size > cap(s.slots) {
		s.slots = make([]uint64, size)
	}
	s.slots = s.slots[:size]
	clear(s.slots)
	s.passMask, s.pass = uint64(passes-1), uint64(pass)
}

// addAll returns how many of the hashes were there already.
func (s *hashSet) addAll(hashes []byte) (repeats uint64) {
	slots, mask := s.slots, uint64(len(s.slots)-1)
	for ; len(hashes) >= 8; hashes = hashes[8:] {
		// The top bit is the same throughout a partition, so it can be set to tell a hash from an empty slot.
		hash := binary.LittleEndian.Uint64(hashes) | 1<<63
		if hash>>32&s.passMask != s.pass {
			continue
		}
		slot := hash & mask
		for slots[slot] != 0 && slots[slot] != hash {
			slot = (slot + 1) & mask
		}
		if slots[slot] == hash {
			repeats++
		}
		slots[slot] = hash
	}
	return repeats
}
