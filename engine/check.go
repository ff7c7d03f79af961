package engine

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/ingotdb/ingot/engine/internal/vfs"
	"github.com/ingotdb/ingot/engine/internal/wal"
)

// Report describes a data directory.
type Report struct {
	// Keys counts the keys, among them any that have expired since the directory was last used.
	Keys  int64
	Files int
	Bytes int64
	// Notes tell of anything that was left out.
	Notes []string
}

// Check verifies a directory that no store has open, by loading it. It changes nothing.
func Check(path string) (Report, error) {
	s, history, err := loadOffline(path)
	if s == nil {
		return Report{}, err
	}
	defer s.Close()
	return s.report(history), err
}

// Salvage writes what precedes the damage in a directory to a new one, and leaves the old one alone.
// After damage in the log, the new directory holds the store as it was at one earlier moment, unless
// a note says otherwise. After damage in a snapshot, it holds only some of the keys, each of them whole.
func Salvage(path, newPath string) (Report, error) {
	// Without this, the lock that loading takes would be blamed on another process.
	if names, _ := os.ReadDir(newPath); len(names) > 0 {
		return Report{}, errNotEmpty(newPath)
	}
	s, history, err := loadOffline(path)
	if s == nil {
		return Report{}, err
	}
	defer s.Close()
	var notes []string
	if damage, ok := errors.AsType[*wal.DamageError](err); ok {
		notes = s.stopAtDamage(history, damage)
	} else if err != nil {
		return Report{}, err
	}
	report := s.report(history)
	report.Notes = append(report.Notes, notes...)
	if err := vfs.Make(newPath); err != nil {
		return report, err
	}
	target, err := vfs.Lock(newPath)
	if err != nil {
		return report, err
	}
	defer target.Close()
	if names, err := target.List(); err != nil || len(names) > 0 {
		return report, errors.Join(err, errNotEmpty(newPath))
	}
	if s.log, err = wal.NewHistory(target, s.seed).Continue(wal.Options{}); err != nil {
		return report, err
	}
	for number := range s.shards {
		s.shards[number].lastWrite = 0 // The new log starts from the beginning.
	}
	return report, errors.Join(s.Snapshot(context.Background()), s.Close())
}

// stopAtDamage drops what was loaded only in part, and says what the store now lacks.
func (s *Store) stopAtDamage(history *wal.History, damage *wal.DamageError) []string {
	notes := []string{fmt.Sprintf("left out %s from byte %d on (%s), and every later file", damage.Path, damage.Offset, damage.Problem)}
	inSnapshot, end := history.Reached()
	if inSnapshot {
		// A large hash spans records, so the last shard to be loaded may hold half of one.
		last := &s.shards[min(max(s.snapshots.partsBegun.Load(), 1), allShards)-1]
		last.clear()
		last.publish()
		return append(notes, "the damage is in the snapshot, so keys of any age are missing")
	}
	for number := range s.shards {
		if s.shards[number].lastWrite > end {
			return append(notes, "the snapshot holds some later writes, so one that spans keys may be there in part")
		}
	}
	return notes
}

// loadOffline returns a store without a log. If replay fails, it returns what was loaded and the error.
func loadOffline(path string) (*Store, *wal.History, error) {
	dir, err := vfs.Lock(path)
	if err != nil {
		return nil, nil, err
	}
	history, err := wal.ReadHistory(dir)
	if err == nil && history.IsNew() {
		err = fmt.Errorf("%s is not an Ingot data directory: it has no MANIFEST", path)
	}
	if err != nil {
		return nil, nil, errors.Join(err, dir.Close())
	}
	s := newStore(Options{}, history.Seed())
	s.dir = dir
	return s, history, s.recover(history)
}

func (s *Store) report(history *wal.History) Report {
	report := Report{Keys: s.Stats().Keys}
	report.Files, report.Bytes = history.Size()
	if note := history.TornTail(); note != "" {
		report.Notes = append(report.Notes, note)
	}
	return report
}

func errNotEmpty(path string) error { return fmt.Errorf("%s must be a new or empty directory", path) }
