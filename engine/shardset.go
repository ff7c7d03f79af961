package engine

import "math/bits"

func shardOf(hash uint64) int { return int(hash % dataShards) }

type shardSet [(allShards + 63) / 64]uint64

func (s *shardSet) add(number int)      { s[number/64] |= 1 << (number % 64) }
func (s *shardSet) has(number int) bool { return s[number/64]>>(number%64)&1 != 0 }

// ascending yields the members in the order in which shards are locked.
func (s *shardSet) ascending(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

func onlyShard(number int) (s shardSet) {
	s.add(number)
	return s
}
