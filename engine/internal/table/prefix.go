package table

import (
	"bytes"
	"strings"

	"github.com/ingotdb/ingot/engine/raw"
)

const (
	maxPrefixes     = 127
	maxPrefixBytes  = 64
	maxNumberDigits = 19
	// A longer prefix must end in punctuation, which keeps random hex ids off the slow path.
	maxBarePrefixBytes = 24
)

// keyBuffer is room for any packed key.
type keyBuffer [maxPrefixBytes + maxNumberDigits + 1]byte

// pack chooses how a new key is stored. Keys like "user:1234567" share their prefix and keep their
// number in binary, which is most of what a narrow row costs beyond its values.
func (t *Table) pack(key []byte, stored *storedKey) {
	stored.plain, stored.prefix = key, 0
	if t.pool == nil {
		return
	}
	start, number := len(key), uint64(0)
	for first, unit := max(start-maxNumberDigits, 0), uint64(1); start > first && key[start-1]-'0' <= 9; unit *= 10 {
		start--
		number += uint64(key[start]-'0') * unit
	}
	if start == len(key) || start > maxBarePrefixBytes && strings.IndexByte(":/_.#}=|", key[start-1]) < 0 {
		return
	}
	for start < len(key)-1 && key[start] == '0' {
		start++
	}
	if start > maxPrefixBytes {
		return
	}
	prefix := key[:start]
	if stored.prefix = t.prefixes.Use(raw.String(prefix)); stored.prefix == 0 {
		// Only a prefix that misses twice running is taken, so one-off prefixes leave room.
		hash := t.Hash(prefix)
		if hash != t.missedPrefix || t.prefixes.Len() == maxPrefixes {
			t.missedPrefix = hash
			return
		}
		stored.prefix = t.prefixes.Add(string(prefix))
	}
	stored.number = number
}

// isKey reports whether unpack would give key. Reading a number is quicker than writing one.
func (t *Table) isKey(stored *storedKey, key []byte) bool {
	if stored.prefix == 0 {
		return bytes.Equal(stored.plain, key)
	}
	digits, found := strings.CutPrefix(raw.String(key), t.prefixes.Value(stored.prefix))
	if !found || len(digits) == 0 || len(digits) > maxNumberDigits || len(digits) > 1 && digits[0] == '0' {
		return false
	}
	var number uint64
	for i := range len(digits) {
		if digits[i]-'0' > 9 {
			return false
		}
		number = number*10 + uint64(digits[i]-'0')
	}
	return number == stored.number
}

// unpack returns a key's bytes, which lie in its record or in buffer.
func (t *Table) unpack(stored *storedKey, buffer *keyBuffer) []byte {
	if stored.prefix == 0 {
		return stored.plain
	}
	return joinKey(buffer[:0], t.prefixes.Value(stored.prefix), stored.number)
}
