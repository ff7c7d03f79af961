// Package slab hands out fixed-size blocks of memory that the garbage collector neither scans nor
// counts, so a large store needs no collector headroom.
package slab

import (
	"fmt"
	"math/bits"
	"sync"

	"github.com/ingotdb/ingot/engine/raw"
)

// Size is the length of every slab.
const Size = 64 << 10

const (
	slabsPerRegion    = 64
	smallStoreRegions = 4
	allSlabs          = ^uint64(0)
)

// ID names a slab within its pool.
type ID uint32

type region struct {
	memory []byte // nil while unmapped
	used   uint64 // one bit a slab
	stale  uint64 // free, but still resident
	holed  bool   // kept from huge pages until it is full
}

// Pool is a source of slabs. It always gives the lowest free one, so that high regions drain. The
// zero value is ready, and safe for concurrent use.
type Pool struct {
	mu        sync.Mutex
	regions   []region
	firstFree int // every region before it is full
}

// Get returns a slab with arbitrary contents. Like make, it panics if the system has no memory.
func (p *Pool) Get() (ID, []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.firstFree < len(p.regions) && p.regions[p.firstFree].used == allSlabs {
		p.firstFree++
	}
	if p.firstFree == len(p.regions) {
		p.regions = append(p.regions, region{})
	}
	r := &p.regions[p.firstFree]
	if r.memory == nil {
		memory, err := raw.Map(slabsPerRegion * Size)
		if err != nil {
			panic(fmt.Errorf("ingot: the system refused more memory: %w", err))
		}
		// A small store fills its slabs too thinly to be worth huge pages.
		r.memory, r.holed = memory, p.firstFree < smallStoreRegions
		raw.UseHugePages(memory, !r.holed)
	}
	i := bits.TrailingZeros64(^r.used)
	r.used |= 1 << i
	r.stale &^= 1 << i
	if r.holed && r.used == allSlabs && p.firstFree >= smallStoreRegions {
		raw.UseHugePages(r.memory, true)
		r.holed = false
	}
	return ID(p.firstFree*slabsPerRegion + i), r.memory[i*Size : (i+1)*Size : (i+1)*Size]
}

// Put takes a slab back.
func (p *Pool) Put(id ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	number, bit := int(id/slabsPerRegion), uint64(1)<<(id%slabsPerRegion)
	p.regions[number].used &^= bit
	p.regions[number].stale |= bit
	p.firstFree = min(p.firstFree, number)
}

// Trim gives free slabs back to the system, holding the lock for one region at a time.
func (p *Pool) Trim() {
	for number := 0; p.trimRegion(number); number++ {
		continue
	}
}

func (p *Pool) trimRegion(number int) (exists bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if number >= len(p.regions) {
		return false
	}
	r := &p.regions[number]
	if r.used == 0 && r.memory != nil {
		raw.Unmap(r.memory)
		*r = region{}
	}
	if r.stale != 0 && !r.holed {
		r.holed = true
		raw.UseHugePages(r.memory, false)
	}
	for r.stale != 0 {
		first := bits.TrailingZeros64(r.stale)
		count := bits.TrailingZeros64(^(r.stale >> first))
		raw.Release(r.memory[first*Size : (first+count)*Size])
		r.stale &= allSlabs << (first + count)
	}
	return true
}
