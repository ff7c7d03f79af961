package engine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/internal/wal"
	"github.com/ingotdb/ingot/engine/raw"
)

const (
	// Names become a field-set once this many hashes have taken them on.
	sightingsToLearn = 8
	// Past this many field-sets, hashes that are not imported keep their own names.
	maxLearnedSets = 4096
	// Up to this many names are searched faster without a map.
	maxUnindexedNames = 8
)

// fieldSet is a list of names that hashes share. It never changes.
type fieldSet struct {
	// identity is the encoding of declared and names, which equal sets have in common.
	identity string
	names    []string
	// declared counts the leading names that an import declared. Those keep their place while absent;
	// any other name leaves the list with its field, which keeps insertion order.
	declared int
	// base has only the declared names. It is nil if there are none, and may be the set itself.
	base      *fieldSet
	positions map[string]int
	// serial names the set on disk. It is never reused within a file.
	serial     uint64
	definition wal.Definition
	refs       int // guarded by the registry
}

func (set *fieldSet) position(name string) int {
	if set.positions == nil {
		return slices.Index(set.names, name)
	}
	if i, ok := set.positions[name]; ok {
		return i
	}
	return -1
}

func (set *fieldSet) memoryBytes() int64 {
	const fixed, perName = 256, 64
	return int64(fixed + 2*len(set.identity) + perName*len(set.names))
}

// An identity is the uvarint of declared, then each name.
func identityOf(declared int, names []string) []byte {
	identity := binary.AppendUvarint(nil, uint64(declared))
	for _, name := range names {
		identity = appendName(identity, name)
	}
	return identity
}

func appendName(dst []byte, name string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(name))), name...)
}

// cutName splits off a name, which points into data.
func cutName(data []byte) (name string, rest []byte) {
	length, n := binary.Uvarint(data)
	return raw.String(data[n:][:length]), data[n+int(length):]
}

func parseFieldSet(identity string) (*fieldSet, error) {
	declared, n := binary.Uvarint(raw.Bytes(identity))
	set := &fieldSet{identity: identity, declared: int(declared), positions: map[string]int{}}
	for rest := raw.Bytes(identity)[n:]; len(rest) > 0; {
		var name string
		name, rest = cutName(rest)
		if _, repeated := set.positions[name]; repeated {
			return nil, fmt.Errorf("%w: field %.128q is repeated", ErrInvalid, name)
		}
		set.positions[name] = len(set.names)
		set.names = append(set.names, name)
	}
	if len(set.names) == 0 || declared > uint64(len(set.names)) {
		return nil, errors.Join(ErrInvalid, errors.New("a field-set needs at least one field"))
	}
	if len(set.names) <= maxUnindexedNames {
		set.positions = nil
	}
	return set, nil
}

// fieldSetRegistry interns field-sets. References are held by importers and by shards, each of which
// counts its own rows, so that writing a row touches nothing shared.
type fieldSetRegistry struct {
	memoryBytes atomic.Int64

	mu         sync.Mutex
	sets       map[string]*fieldSet
	lastSerial uint64
	// sightings is a fixed-size memory of recent name lists, so lists that never repeat cost nothing.
	sightings []sighting
}

type sighting struct {
	fingerprint, lastKey uint32
	count                uint8
}

// intern returns the set with an identity. The caller must release it.
func (r *fieldSetRegistry) intern(identity []byte) (*fieldSet, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.internLocked(identity)
}

func (r *fieldSetRegistry) internLocked(identity []byte) (*fieldSet, error) {
	if set := r.sets[string(identity)]; set != nil {
		set.refs++
		return set, nil
	}
	set, err := parseFieldSet(string(identity))
	if err != nil {
		return nil, err
	}
	if set.declared == len(set.names) {
		set.base = set
	} else if set.declared > 0 {
		// A prefix of valid names is valid.
		set.base, _ = r.internLocked(identityOf(set.declared, set.names[:set.declared]))
	}
	r.lastSerial++
	set.serial, set.refs = r.lastSerial, 1
	set.definition.Data = append(binary.AppendUvarint(nil, set.serial), identity...)
	if r.sets == nil {
		r.sets = map[string]*fieldSet{}
	}
	r.sets[set.identity] = set
	r.memoryBytes.Add(set.memoryBytes())
	return set, nil
}

// learn notes that a hash has taken on a list of names, and returns their set if they are common
// enough to have one. The caller must release it.
func (r *fieldSetRegistry) learn(identity []byte, keyHash uint64) *fieldSet {
	fingerprint := table.Hash(identity, 0)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sets[string(identity)] == nil {
		if r.sightings == nil {
			r.sightings = make([]sighting, 1024)
		}
		seen := &r.sightings[fingerprint%uint64(len(r.sightings))]
		if seen.fingerprint != uint32(fingerprint>>32) {
			*seen = sighting{fingerprint: uint32(fingerprint >> 32)}
		}
		if seen.lastKey != uint32(keyHash) {
			seen.lastKey = uint32(keyHash)
			seen.count++
		}
		if seen.count < sightingsToLearn || len(r.sets) >= maxLearnedSets {
			return nil
		}
		seen.count = 0
	}
	set, _ := r.internLocked(identity) // A hash's names are distinct.
	return set
}

func (r *fieldSetRegistry) retain(set *fieldSet) {
	r.mu.Lock()
	defer r.mu.Unlock()
	set.refs++
}

func (r *fieldSetRegistry) release(set *fieldSet) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for ; set != nil; set = set.base {
		if set.refs--; set.refs != 0 {
			return
		}
		delete(r.sets, set.identity)
		r.memoryBytes.Add(-set.memoryBytes())
		if set.base == set {
			return
		}
	}
}

func (r *fieldSetRegistry) count() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return int64(len(r.sets))
}
