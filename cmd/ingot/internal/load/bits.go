package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
)

// BitOptions says how rows become bits.
type BitOptions struct {
	Source
	// Offset names the column with the bit to set.
	Offset string
}

// BitAccount is what became of every row.
type BitAccount struct {
	// Rows is the sum of Set and Rejected.
	Rows uint64 `json:"rows"`
	Set  uint64 `json:"set"`
	// Changed are those of Set that were clear before.
	Changed  uint64 `json:"changed"`
	Rejected uint64 `json:"rejected"`
}

// bitImport is one run of Bits.
type bitImport struct {
	options *BitOptions
	key     keyTemplate
	inputs  inputs
	log     rejectLog

	batch   table.Batch
	keys    table.Column
	offsets []uint32
	groups  keyGroups
}

// Bits sets one bit for each of the files' rows. The account is nil unless the server gave its own.
func Bits(ctx context.Context, client *ingot.Client, options BitOptions, observer Observer) (*BitAccount, error) {
	key, err := parseKeyTemplate(options.Key)
	if err != nil {
		return nil, err
	}
	options.Reading.Needed = append(slices.Clone(key.columns), options.Offset)
	im := &bitImport{options: &options, key: key, log: rejectLog{observer: observer, path: options.RejectsPath}}
	im.inputs = inputs{ctx: ctx, paths: options.Paths, options: options.Reading, observer: observer, check: func(names []string) ([]bool, error) {
		columns, err := im.findColumns(names, true)
		return unusedColumns(len(names), columns), err
	}}
	defer im.inputs.close()
	if err := im.log.check(options.Paths); err != nil {
		return nil, err
	}
	if err := im.inputs.open(); err != nil {
		return nil, err
	}
	if err := im.log.open(false); err != nil {
		return nil, err
	}

	// A bad file ends the stream cleanly, so that the server says what it has set.
	var summary ingot.BitsSummary
	var fileErr error
	if options.DryRun {
		fileErr = im.send(func(_ string, offsets ...uint32) error {
			summary.Received += int64(len(offsets))
			return nil
		})
	} else {
		summary, err = client.ImportBits(ctx, func(bits *ingot.BitImporter) error {
			fileErr = im.send(bits.Add)
			return nil
		})
	}
	logErr := im.log.close(im.log.count)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%w; some bits may be set, and running the import again is harmless", err), logErr)
	}
	account := &BitAccount{Set: uint64(summary.Received), Changed: uint64(summary.Changed), Rejected: im.log.count}
	account.Rows = account.Set + account.Rejected
	return account, errors.Join(fileErr, logErr)
}

// findColumns returns the key's columns and then the offset's.
func (im *bitImport) findColumns(names []string, isComplete bool) ([]int, error) {
	return findColumns(names, isComplete, "--key or --offset", im.options.Reading.Needed)
}

func (im *bitImport) send(add func(key string, offsets ...uint32) error) error {
	for {
		tooMany := im.log.tooMany(im.log.count, im.options.MaxRejects)
		if tooMany != nil && !im.options.DryRun {
			return tooMany
		}
		if err := im.inputs.read(&im.batch, math.MaxInt); errors.Is(err, io.EOF) {
			return tooMany
		} else if err != nil {
			return err
		}
		bad, err := im.parse()
		if err != nil {
			return err
		}
		if err := im.log.addAll(&im.batch, bad); err != nil {
			return err
		}
		for _, group := range im.groups.of(&im.keys, im.offsets) {
			if err := add(group.key, group.offsets...); err != nil {
				return err
			}
		}
	}
}

// parse fills keys and offsets from the batch. A bad row's key is null.
func (im *bitImport) parse() (badRows, error) {
	b := &im.batch
	columns, err := im.findColumns(b.Names, false)
	if err != nil {
		return nil, fmt.Errorf("from %s: %w", b.Place(0), err)
	}
	bad, offsetColumn := badRows(slices.Clone(b.Faults)), columns[len(columns)-1]
	im.key.fill(&im.keys, b, columns[:len(columns)-1], &bad)
	im.offsets = slices.Grow(im.offsets[:0], b.Rows)[:b.Rows]
	for row := range im.offsets {
		var cell []byte
		if offsetColumn >= 0 {
			cell = b.Columns[offsetColumn].Cell(row)
		}
		var ok bool
		if im.offsets[row], ok = parseOffset(cell); !ok {
			bad.add(row, fmt.Sprintf("has %.40q as its %q, which is not a bit offset from 0 to 4294967295", cell, im.options.Offset))
		}
	}
	bad.settle()
	for _, fault := range bad {
		im.keys.SetNull(fault.Row)
	}
	return bad, nil
}

// parseOffset is strconv.ParseUint for bytes, at a third of the cost.
func parseOffset(digits []byte) (uint32, bool) {
	var offset uint64
	for _, digit := range digits {
		if offset = offset*10 + uint64(digit-'0'); digit-'0' > 9 || offset > math.MaxUint32 {
			return 0, false
		}
	}
	return uint32(offset), len(digits) > 0
}

// keyGroups gathers the offsets of a batch by key.
type keyGroups struct {
	groups []keyGroup
	byKey  map[string]int
	// recent spares most rows the map: it holds the last group of the keys that end alike.
	recent [256]int
}

type keyGroup struct {
	key     string
	offsets []uint32
}

func (g *keyGroups) of(keys *table.Column, offsets []uint32) []keyGroup {
	g.groups, g.byKey = g.groups[:0], map[string]int{}
	for row, offset := range offsets {
		if keys.IsNull(row) {
			continue
		}
		key := keys.Cell(row)
		var ending byte
		if len(key) >= 2 {
			ending = key[len(key)-2]<<4 + key[len(key)-1]
		}
		index := g.recent[ending]
		if index >= len(g.groups) || g.groups[index].key != string(key) {
			index = g.find(key)
			g.recent[ending] = index
		}
		g.groups[index].offsets = append(g.groups[index].offsets, offset)
	}
	return g.groups
}

func (g *keyGroups) find(key []byte) int {
	index, isKnown := g.byKey[string(key)]
	if !isKnown {
		index = len(g.groups)
		// The first few groups keep their memory from batch to batch.
		g.groups = slices.Grow(g.groups, 1)[:index+1]
		group := &g.groups[index]
		if group.key, group.offsets = string(key), group.offsets[:0]; index >= 64 {
			group.offsets = nil
		}
		g.byKey[group.key] = index
	}
	return index
}
