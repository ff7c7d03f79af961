package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// command is one change, told to the store and to the model. Keys named s* hold strings, and h* hashes.
type command struct {
	keys  []string
	bytes int
	run   func(*Tx) error
	model func(m plainStore, nowMs int64)
}

func randomText(r *rand.Rand, length int) string {
	word := strconv.FormatUint(r.Uint64(), []int{10, 36}[r.IntN(2)])
	return strings.Repeat(word, length/len(word)+1)[:length]
}

// randomExpiry returns an expiry, and the deadline that it gives at a time.
func randomExpiry(r *rand.Rand) (Expiry, func(nowMs int64) int64) {
	if r.IntN(2) == 0 {
		return NoDeadline(), func(int64) int64 { return 0 }
	}
	ttl := 1 + r.Int64N(60)
	return AfterMs(ttl), func(nowMs int64) int64 { return nowMs + ttl }
}

func randomCommand(r *rand.Rand, prefix string) command {
	pick := func(kind string) string { return prefix + kind + strconv.Itoa(r.IntN(8)) }
	expiry, deadline := randomExpiry(r)
	text, hash := pick("s"), pick("h")
	set := func(key, value string) command {
		return command{[]string{key}, len(value), func(tx *Tx) error {
			_, _, err := tx.Set(key, []byte(value), SetOptions{Expiry: expiry})
			return err
		}, func(m plainStore, now int64) { m[key] = plainValue{timed: timed{value, deadline(now)}} }}
	}
	switch n := r.IntN(200); {
	case n == 0:
		return set(prefix+"big", randomText(r, 1<<20+r.IntN(1500<<10)))
	case n < 40:
		return set(text, randomText(r, r.IntN([]int{20, 300, 12000}[r.IntN(3)])))
	case n < 60:
		data := randomText(r, 1+r.IntN(50))
		return command{[]string{text}, 0, func(tx *Tx) error {
			_, err := tx.Append(text, []byte(data))
			return err
		}, func(m plainStore, _ int64) {
			m[text] = plainValue{timed: timed{m[text].text + data, m[text].deadlineMs}}
		}}
	case n < 80:
		offset := r.Uint32N([]uint32{100, 200_000}[r.IntN(2)])
		return command{[]string{text}, 0, func(tx *Tx) error {
			_, err := tx.SetBits(text, []uint32{offset}, true)
			return err
		}, func(m plainStore, _ int64) {
			m.editText(text, int(offset/8+1), func(b []byte) { b[offset/8] |= 0x80 >> (offset % 8) })
		}}
	case n < 140:
		fields := make([]Field, []int{1, 3, 3, 150}[r.IntN(4)])
		for i := range fields {
			fields[i] = Field{"f" + strconv.Itoa(r.IntN(2*len(fields))), []byte(randomText(r, r.IntN(20)))}
		}
		return command{[]string{hash}, 0, func(tx *Tx) error {
			_, _, err := tx.HSet(hash, fields, HSetOptions{FieldExpiry: expiry})
			return err
		}, func(m plainStore, now int64) {
			m.editFields(hash, func(stored map[string]timed) {
				for _, f := range fields {
					stored[f.Name] = timed{string(f.Value), deadline(now)}
				}
			})
		}}
	case n < 150:
		name := "f" + strconv.Itoa(r.IntN(6))
		return command{[]string{hash}, 0, func(tx *Tx) error {
			_, err := tx.HDel(hash, []string{name})
			return err
		}, func(m plainStore, _ int64) {
			m.editFields(hash, func(stored map[string]timed) { delete(stored, name) })
		}}
	case n < 165:
		return command{[]string{hash}, 0, func(tx *Tx) error {
			_, err := tx.Expire(hash, expiry, Always)
			return err
		}, func(m plainStore, now int64) {
			if v, exists := m[hash]; exists {
				m[hash] = plainValue{timed{"", deadline(now)}, v.fields}
			}
		}}
	case n < 185:
		kind := []string{"s", "h"}[r.IntN(2)]
		from, to := pick(kind), pick(kind)
		return command{[]string{from, to}, 64 << 10, func(tx *Tx) error {
			if _, err := tx.Rename(from, to, true); !errors.Is(err, ErrNoSuchKey) {
				return err
			}
			return nil
		}, func(m plainStore, _ int64) {
			if v, exists := m[from]; exists {
				delete(m, from)
				m[to] = v
			}
		}}
	}
	keys := []string{text, hash, pick("s"), prefix + "big"}
	return command{keys, 0, func(tx *Tx) error {
		_, err := tx.Del(keys)
		return err
	}, func(m plainStore, _ int64) {
		for _, key := range keys {
			delete(m, key)
		}
	}}
}

// transactor runs transactions on keys of its own. Each also counts itself in the transactor's counter,
// which after a crash tells exactly what its keys must hold, and in a total that all of them share.
type transactor struct {
	prefix string
	random *rand.Rand
	// history is what the keys held after each transaction since the last recovery, from number first on.
	history      []plainStore
	first, acked int
	seenExpired  map[expiredItem]bool
}

func (w *transactor) counter() string { return "count:" + w.prefix }

func (w *transactor) work(s *Store, clock *handClock) error {
	for {
		clock.Add(1)
		step := w.write
		if w.random.IntN(4) == 0 {
			step = w.read
		}
		if err := step(s); errors.Is(err, ErrDiskFull) {
			time.Sleep(100 * time.Microsecond)
		} else if err != nil {
			return err
		}
	}
}

func (w *transactor) write(s *Store) error {
	commands := make([]command, 1+w.random.IntN(4))
	keys, size := []string{w.counter(), "total:" + strconv.Itoa(w.random.IntN(4))}, 64<<10
	for i := range commands {
		commands[i] = randomCommand(w.random, w.prefix)
		keys, size = append(keys, commands[i].keys...), size+commands[i].bytes
	}
	next := maps.Clone(w.history[len(w.history)-1])
	var expired []expiredItem
	commit, err := s.Update(keys, func(tx *Tx) error {
		if err := tx.Admit(size, false); err != nil {
			return err
		}
		_, _, err := tx.IncrBy(keys[0], 1, nil, CounterExpiry{})
		for _, c := range commands {
			expired = append(expired, w.look(tx, next, c.keys)...)
			c.model(next, tx.NowMs())
			err = errors.Join(err, c.run(tx))
		}
		if _, _, last := tx.IncrBy(keys[1], 1, nil, CounterExpiry{}); err != nil || last != nil {
			return fmt.Errorf("an admitted transaction failed in part: %s", errors.Join(err, last).Error())
		}
		return nil
	})
	if err != nil {
		return err
	}
	if w.history = append(w.history, next); w.random.IntN(3) == 0 {
		return nil // Like a pipeline, go on without waiting.
	}
	if err = commit.Wait(context.Background()); err == nil {
		w.acked = w.first + len(w.history) - 1
		w.noteExpired(expired)
	}
	return err
}

func (w *transactor) read(s *Store) error {
	m := maps.Clone(w.history[len(w.history)-1])
	var expired []expiredItem
	keys := randomCommand(w.random, w.prefix).keys
	commit, err := s.View(keys, func(tx *Tx) error {
		expired = w.look(tx, m, keys)
		return nil
	})
	// A read goes on without a disk that has failed, and then promises nothing.
	if err = acknowledged(commit, err); err == nil && s.log.Err() == nil {
		w.noteExpired(expired)
	}
	return err
}

// look reads keys, and returns what the model says has expired of them.
func (*transactor) look(tx *Tx, m plainStore, keys []string) []expiredItem {
	for _, key := range keys {
		tx.Inspect(key)
	}
	return m.expire(tx.NowMs(), keys...)
}

func (w *transactor) noteExpired(items []expiredItem) {
	for _, item := range items {
		w.seenExpired[item] = true
	}
}

// verify checks what was recovered, as read with the clock set back, and goes on from there.
func (w *transactor) verify(recovered plainStore, crashMs int64, promises promises) (count int, err error) {
	count, _ = strconv.Atoi(recovered[w.counter()].text)
	if !promises.writes {
		w.acked = w.first
	}
	if last := w.first + len(w.history) - 1; count < w.acked || count > last {
		return 0, fmt.Errorf("%s has %d transactions: %d were acknowledged and %d applied", w.prefix, count, w.acked, last)
	}
	got, want := recovered.withPrefix(w.prefix), w.history[count-w.first]
	for _, item := range got.expire(crashMs, got.keys()...) {
		if w.seenExpired[item] && promises.expiry {
			return 0, fmt.Errorf("%+v was seen to expire, and is back", item)
		}
	}
	want.expire(crashMs, want.keys()...)
	if difference := got.differenceFrom(want); difference != "" {
		return 0, fmt.Errorf("after transaction %d, %s", count, difference)
	}
	w.history, w.first, w.acked, w.seenExpired = []plainStore{want}, count, count, map[expiredItem]bool{}
	return count, nil
}

// loader imports one table again and again, each edition with other cells, and saves its progress.
type loader struct {
	started, acked, recovered int
}

const loadedRows = 40

func editionFields(edition int) []string {
	return []string{"edition", "a", "b", "c"}[:2+edition%3]
}

func editionRow(edition, row int) []string {
	cells := []string{"row:" + strconv.Itoa(row), strconv.Itoa(edition), "NULL", fmt.Sprint("b", row*edition), ""}
	switch (row + edition) % 16 {
	case 0:
		return cells[:1]
	case 1, 2, 3:
		cells[2] = strings.Repeat("a", row*8)
	}
	return cells[:1+len(editionFields(edition))]
}

func (l *loader) work(s *Store) error {
	for {
		l.started++
		table := make([][]string, loadedRows)
		for row := range table {
			table[row] = editionRow(l.started, row)
		}
		_, err := importTable(s, ImportPlan{Fields: editionFields(l.started)}, 0, table)
		if err == nil {
			// The progress alone is waited for, since it must never be durable before its rows.
			err = acknowledged(s.SaveProgress("table", []byte(strconv.Itoa(l.started)), time.Hour, 1))
		}
		if err == nil {
			l.acked = l.started
		} else if !errors.Is(err, ErrDiskFull) {
			return err
		}
		time.Sleep(100 * time.Microsecond)
	}
}

func (l *loader) verify(s *Store, recovered plainStore, promises promises) error {
	state, _, err := s.LoadProgress("table")
	if err != nil {
		return err
	}
	if !promises.writes {
		l.acked = l.recovered
	}
	progress, _ := strconv.Atoi(string(state))
	if progress < l.acked || progress > l.started {
		return fmt.Errorf("the import is at edition %d: %d was acknowledged and %d started", progress, l.acked, l.started)
	}
	l.acked, l.recovered = progress, progress
	for row := range loadedRows {
		got := recovered["row:"+strconv.Itoa(row)].fields
		matches := progress == 0 && got == nil
		for edition := progress; edition <= l.started && !matches; edition++ {
			want := map[string]timed{}
			for i, cell := range editionRow(edition, row)[1:] {
				if cell != "NULL" {
					want[editionFields(edition)[i]] = timed{text: cell}
				}
			}
			matches = maps.Equal(got, want)
		}
		if !matches {
			return fmt.Errorf("row %d is %v, which is of no edition from %d to %d", row, got, progress, l.started)
		}
	}
	return nil
}
