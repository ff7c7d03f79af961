package killtest

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	ingot "github.com/ingotdb/ingot/clients/go"
)

// transactor runs numbered transactions over many keys, so its count tells what each key must hold.
type transactor struct {
	name       string
	largeBytes int
	acked      int64
}

const hashFields = 200

var distantDeadline = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)

func (w *transactor) key(kind string) string { return w.name + ":" + kind }

func (w *transactor) text(n int64) string {
	return strings.Repeat(fmt.Sprintf("%15d ", n), 1+w.largeBytes/16)
}

func (w *transactor) work(ctx context.Context, c *ingot.Client) error {
	for {
		n := w.acked + 1
		digits := strconv.FormatInt(n, 10)
		var b ingot.Batch
		b.IncrBy(w.key("count"), 1)
		b.Append(w.key("journal"), "x")
		b.SetBit(w.key("bits"), uint64(n*50), true)
		b.HSet(w.key("hash"), strconv.FormatInt(n%hashFields, 10), digits)
		b.SetWith(w.key("text"), w.text(n), ingot.SetOptions{Expiry: ingot.At(distantDeadline.Add(time.Duration(n) * time.Second))})
		b.SetWith(w.key("brief"), digits, ingot.SetOptions{Expiry: ingot.TTL(time.Millisecond)})
		if n%2 == 0 {
			b.Del(w.key("left"), w.key("right"))
		} else {
			b.MSet(w.key("left"), digits, w.key("right"), digits)
		}
		b.IncrBy("total", 1)
		if _, err := c.Transact(ctx, ingot.Transaction{Then: &b}); err != nil {
			return err
		}
		w.acked = n
	}
}

func (w *transactor) verify(ctx context.Context, c *ingot.Client) error {
	time.Sleep(2 * time.Millisecond) // for the brief key
	var b ingot.Batch
	count, journal, bits := b.Get(w.key("count")), b.StrLen(w.key("journal")), b.BitCount(w.key("bits"))
	hash, text, lifetime := b.HGetAll(w.key("hash")), b.Get(w.key("text")), b.TTL(w.key("text"))
	brief, pair := b.Get(w.key("brief")), b.MGet(w.key("left"), w.key("right"))
	if err := c.Run(ctx, &b); err != nil {
		return err
	}
	n := number(count.Value())
	if n != w.acked && n != w.acked+1 {
		return fmt.Errorf("%s has %d transactions, and %d were acknowledged", w.name, n, w.acked)
	}
	w.acked = n
	fields := map[string]string{}
	for i := max(n-hashFields+1, 1); i <= n; i++ {
		fields[strconv.FormatInt(i%hashFields, 10)] = strconv.FormatInt(i, 10)
	}
	for kind, right := range map[string]bool{
		"journal": journal.Value() == n,
		"bits":    bits.Value() == n,
		"hash":    maps.Equal(hash.Value(), fields),
		"text":    n == 0 || text.Value().String() == w.text(n) && lifetime.Value().At.Unix() == distantDeadline.Unix()+n,
		"brief":   brief.Value() == nil,
		"left":    number(pair.Value()[0]) == n%2*n,
		"right":   number(pair.Value()[1]) == n%2*n,
	} {
		if !right {
			return fmt.Errorf("%s is not as transaction %d left it", w.key(kind), n)
		}
	}
	return nil
}

// loader streams numbered rows round a ring of keys, as one import that it resumes after each kill.
type loader struct {
	added uint64
	acked atomic.Uint64
}

const ringKeys = 20_000

func ringKey(row uint64) string { return "row:" + strconv.FormatUint(row%ringKeys, 10) }

func rowText(row uint64) string { return strings.Repeat(strconv.FormatUint(row, 36), int(row%7)) }

func (l *loader) work(ctx context.Context, c *ingot.Client) error {
	first := l.acked.Load()
	importer, err := c.NewImporter(ctx, ingot.ImportOptions{
		Fields: []string{"row", "text"}, ID: "ring", Resume: true, FirstRow: first, Linger: time.Millisecond,
		OnProgress: func(summary ingot.ImportSummary) error { l.acked.Store(summary.NextRow); return nil },
	})
	if err != nil {
		return err
	}
	defer importer.Abort()
	for row := first; ; row++ {
		l.added = max(l.added, row+1)
		if err := importer.Add(ringKey(row), strconv.FormatUint(row, 10), rowText(row)); err != nil {
			return err
		}
		if row%500 == 0 {
			time.Sleep(time.Millisecond) // This leaves the processor to the other clients.
		}
	}
}

func (l *loader) verify(ctx context.Context, c *ingot.Client) error {
	status, err := c.GetImport(ctx, "ring")
	if err != nil {
		return err
	}
	if status == nil {
		status = &ingot.ImportStatus{}
	}
	next := status.NextRow
	if next < l.acked.Load() || next > l.added || status.Written != next {
		return fmt.Errorf("the import is at row %d with %d written; %d were acknowledged and %d added", next, status.Written, l.acked.Load(), l.added)
	}
	l.acked.Store(next)
	first := next - min(next, ringKeys)
	var keys []string
	for row := first; row < next; row++ {
		keys = append(keys, ringKey(row))
	}
	if keys == nil {
		return nil
	}
	rows, err := c.GetRows(ctx, keys, "row", "text")
	for i, cells := range rows {
		// A later row for the key may be there too, though it was never acknowledged.
		if cells == nil {
			return fmt.Errorf("%s is missing", keys[i])
		}
		if row := uint64(number(cells[0])); row < first+uint64(i) || row >= l.added || ringKey(row) != keys[i] || cells[1].String() != rowText(row) {
			return fmt.Errorf("%s holds %q, and row %d was acknowledged", keys[i], cells, first+uint64(i))
		}
	}
	return err
}
