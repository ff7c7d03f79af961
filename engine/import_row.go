package engine

import (
	"github.com/ingotdb/ingot/engine/internal/cell"
	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/number"
)

// applyGroup applies the staged rows of one locked shard.
func (im *Importer) applyGroup(tx *Tx, shardNumber int, group *rowGroup) error {
	if len(group.rows) == 0 {
		return nil
	}
	p := place{shard: &im.store.shards[shardNumber], number: shardNumber}
	rows, data := group.rows, group.data
	for i, row := range rows {
		if ahead := i + prefetchDistance; ahead < len(rows) {
			p.shard.keys.PrefetchBucket(rows[ahead].hash)
		}
		// A load of new keys has no records to fetch.
		if ahead := i + prefetchDistance/4; ahead < len(rows) && p.Exists() {
			p.shard.keys.PrefetchRecord(rows[ahead].hash)
		}
		cells := data[row.keyBytes:][:row.cellBytes]
		p.key, p.hash, data = data[:row.keyBytes], row.hash, data[row.keyBytes+row.cellBytes:]
		tx.findLive(&p)
		outcome, err := im.applyRow(tx, &p, int(row.row), cells)
		if err != nil {
			group.applied = i
			return err
		}
		if outcome != RowWritten {
			im.outcomes[row.row] = outcome
		}
	}
	group.applied = len(rows)
	return nil
}

func (im *Importer) applyRow(tx *Tx, p *place, row int, cells []byte) (_ RowOutcome, err error) {
	isDelete := len(cells) == 0
	if p.Exists() {
		if !isHash(&p.Record) {
			return RowWrongType, nil
		}
		if im.plan.Mode == ImportInsert && !isDelete {
			return RowSkipped, nil
		}
	}
	if im.version >= 0 {
		if outcome := im.compareVersions(tx, p, row); outcome != RowPending {
			return outcome, nil
		}
	}
	if isDelete {
		if p.Exists() {
			_, err = tx.writeAt(p, &effect{op: opDelete, removal: true})
		}
		return RowDeleted, err
	}
	var e effect
	e.op, e.set, e.data = opRow, im.set, cells
	for rest := cells; im.plan.FieldTTLsMs != nil && len(rest) > 0; {
		var deadline int64
		_, deadline, rest = cell.Cut(rest)
		e.fieldDeadline = table.Earlier(e.fieldDeadline, deadline)
	}
	if im.rows.DeadlinesMs != nil && im.rows.DeadlinesMs[row] != 0 {
		e.deadline = clampDeadline(im.rows.DeadlinesMs[row])
	}
	if im.plan.Mode == ImportMerge && p.Exists() {
		return RowWritten, im.merge(tx, p, &e)
	}
	_, err = tx.writeAt(p, &e)
	return RowWritten, err
}

// wouldReject tells whether a row would be rejected, now or after other rows that are not.
func (im *Importer) wouldReject(tx *Tx, row int) bool {
	var p place
	tx.aim(&p, im.rows.Keys.cell(row))
	tx.findLive(&p)
	return p.Exists() && !isHash(&p.Record) || im.version >= 0 && im.compareVersions(tx, &p, row) == RowBadVersion
}

// compareVersions returns RowPending if the row may apply. A hash without a version takes any.
func (im *Importer) compareVersions(tx *Tx, p *place, row int) RowOutcome {
	column := &im.rows.Values[im.version]
	version, err := number.ParseInt(column.cell(row))
	if err != nil || column.isNull(row) {
		return RowBadVersion
	}
	h := openHash{place: *p}
	h.load(tx)
	stored := h.get(im.set.names[im.version]).cell
	if stored == nil {
		return RowPending
	}
	var digits cell.Digits
	switch storedVersion, err := number.ParseInt(stored.Value(&digits)); {
	case err != nil:
		return RowBadVersion
	case version < storedVersion:
		return RowSkipped
	}
	return RowPending
}

// merge writes the present cells of a row effect over an existing hash.
func (im *Importer) merge(tx *Tx, p *place, row *effect) error {
	if row.deadline == 0 {
		row.deadline = p.Deadline
	}
	cells, merged := row.data, tx.pairs[:0]
	if v := p.value(); v.set == im.set {
		// With the same field-set the result is a row too, which needs no names.
		stored := v.Payload
		for range im.set.names {
			var fresh, old field
			fresh.cell, fresh.deadline, cells = cell.Cut(cells)
			if old.cell, old.deadline, stored = cell.Cut(stored); fresh.cell == nil {
				fresh = old
			}
			merged, row.fieldDeadline = cell.Append(merged, fresh.cell, fresh.deadline), table.Earlier(row.fieldDeadline, fresh.deadline)
		}
		if tx.pairs = merged; len(stored) == 0 {
			row.data = merged
			_, err := tx.writeAt(p, row)
			return err
		}
		cells, merged = row.data, merged[:0]
	}
	for _, name := range im.set.names {
		f := field{name: name}
		if f.cell, f.deadline, cells = cell.Cut(cells); f.cell != nil {
			merged = f.appendPair(merged)
		}
	}
	tx.pairs = merged
	h := openHash{place: *p, tx: tx, value: p.value(), grows: true}
	return h.commit(row.deadline)
}
