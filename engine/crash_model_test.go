package engine

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ingotdb/ingot/engine/internal/vfs/crashfs"
)

// timed is a string or a field's value, with its deadline or 0.
type timed struct {
	text       string
	deadlineMs int64
}

// plainValue is a string or, if it has fields, a hash.
type plainValue struct {
	timed
	fields map[string]timed
}

// plainStore is the obvious model of a store. Its values are replaced and never changed, so a shallow
// copy is independent.
type plainStore map[string]plainValue

// expiredItem is a key, or one of its fields, that has expired.
type expiredItem struct {
	key, field string
	deadlineMs int64
}

// expire removes what is due of some keys, and lists it.
func (m plainStore) expire(nowMs int64, keys ...string) (gone []expiredItem) {
	for _, key := range keys {
		v := m[key]
		if v.deadlineMs != 0 && v.deadlineMs <= nowMs {
			gone = append(gone, expiredItem{key, "", v.deadlineMs})
			delete(m, key)
			continue
		}
		for name, f := range v.fields {
			if f.deadlineMs != 0 && f.deadlineMs <= nowMs {
				gone = append(gone, expiredItem{key, name, f.deadlineMs})
				m.editFields(key, func(fields map[string]timed) { delete(fields, name) })
			}
		}
	}
	return gone
}

func (m plainStore) editFields(key string, edit func(map[string]timed)) {
	v := plainValue{m[key].timed, map[string]timed{}}
	maps.Copy(v.fields, m[key].fields)
	edit(v.fields)
	if m[key] = v; len(v.fields) == 0 {
		delete(m, key)
	}
}

func (m plainStore) editText(key string, length int, edit func([]byte)) {
	v := m[key]
	text := append([]byte(v.text), make([]byte, max(length-len(v.text), 0))...)
	edit(text)
	v.text = string(text)
	m[key] = v
}

func (m plainStore) keys() []string { return slices.Sorted(maps.Keys(m)) }

func (m plainStore) withPrefix(prefix string) plainStore {
	part := maps.Clone(m)
	maps.DeleteFunc(part, func(key string, _ plainValue) bool { return !strings.HasPrefix(key, prefix) })
	return part
}

// differenceFrom describes the first key at which two stores differ, or is empty.
func (m plainStore) differenceFrom(want plainStore) string {
	for _, key := range append(m.keys(), want.keys()...) {
		a, inGot := m[key]
		b, inWant := want[key]
		if inGot != inWant || a.timed != b.timed || !maps.Equal(a.fields, b.fields) {
			return fmt.Sprintf("key %q:\n got (%v) %v\nwant (%v) %v", key, inGot, a, inWant, b)
		}
	}
	return ""
}

func (v plainValue) String() string {
	return fmt.Sprintf("%d bytes %.60q until %d, %d fields %.400s", len(v.text), v.text, v.deadlineMs, len(v.fields), fmt.Sprint(v.fields))
}

func contentsOf(t testing.TB, s *Store) plainStore {
	t.Helper()
	contents := plainStore{}
	succeed(t, s.Walk(context.Background(), nil, func(item *Item) (err error) {
		v := plainValue{timed: timed{deadlineMs: item.DeadlineMs}}
		if item.Type == TypeHash {
			v.fields = map[string]timed{}
			err = item.EachField(func(name string, value []byte, deadlineMs int64) error {
				v.fields[strings.Clone(name)] = timed{string(value), deadlineMs}
				return nil
			})
		} else if plain, bits := item.Text(); bits != nil {
			v.text = string(bits.AppendRange(nil, 0, bits.Len()))
		} else {
			v.text = string(plain)
		}
		contents[string(item.Key)] = v
		return err
	}))
	return contents
}

func expectContents(t testing.TB, s *Store, want plainStore) {
	t.Helper()
	if difference := contentsOf(t, s).differenceFrom(want); difference != "" {
		t.Fatal(difference)
	}
}

func plainText(text string) plainValue { return plainValue{timed: timed{text: text}} }

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// handClock is a clock that moves only when it is told to.
type handClock struct{ atomic.Int64 }

func clockAt(ms int64) *handClock {
	c := new(handClock)
	c.Store(ms)
	return c
}

func (c *handClock) now() time.Time { return time.UnixMilli(c.Load()) }

// openOn starts a process on a disk.
func openOn(t testing.TB, disk *crashfs.Disk, options Options) *Store {
	t.Helper()
	s, err := openDir(disk.Dir(), options)
	succeed(t, err)
	t.Cleanup(func() { _ = s.Close() }) // It fails after a crash.
	return s
}

// acknowledged waits for the commit of a call that succeeded.
func acknowledged(commit Commit, err error) error {
	if err != nil {
		return err
	}
	return commit.Wait(context.Background())
}

func setDurably(s *Store, key, value string, expiry Expiry) error {
	return acknowledged(s.Update([]string{key}, func(tx *Tx) error {
		_, _, err := tx.Set(key, []byte(value), SetOptions{Expiry: expiry})
		return err
	}))
}

func deleteDurably(s *Store, keys ...string) error {
	return acknowledged(s.Update(keys, func(tx *Tx) error {
		_, err := tx.Del(keys)
		return err
	}))
}

// importTable imports rows of a key and cells, where "NULL" is null. A key alone is deleted.
func importTable(s *Store, plan ImportPlan, baseMs int64, table [][]string) (Commit, error) {
	importer, err := s.NewImporter(plan)
	if err != nil {
		return Commit{}, err
	}
	defer importer.Close()
	bitmapBytes := len(table)/8 + 1
	columns, deletes := make([]Column, 1+len(plan.Fields)), make([]byte, bitmapBytes)
	for i := range columns {
		c := Column{Offsets: make([]byte, 4), Validity: make([]byte, bitmapBytes)}
		for row, cells := range table {
			if len(cells) == 1 {
				deletes[row/8] |= 1 << (row % 8)
			}
			if i < len(cells) && cells[i] != "NULL" {
				c.Data = append(c.Data, cells[i]...)
				c.Validity[row/8] |= 1 << (row % 8)
			}
			c.Offsets = binary.LittleEndian.AppendUint32(c.Offsets, uint32(len(c.Data)))
		}
		columns[i] = c
	}
	return importer.Apply(&Rows{Keys: columns[0], Values: columns[1:], Deletes: deletes, BaseMs: baseMs}, make([]RowOutcome, len(table)))
}
