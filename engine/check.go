package engine

import (
	"context"
	"errors"
	"fmt"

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
// After damage in the log, the new directory holds the store as it was at one earlier moment. After
// damage in a snapshot, it holds only some of the keys.
func Salvage(path, newPath string) (Report, error) {
	s, history, err := loadOffline(path)
	if s == nil {
		return Report{}, err
	}
	defer s.Close()
	report := s.report(history)
	var damage *wal.DamageError
	if errors.As(err, &damage) {
		report.Notes = append(report.Notes, fmt.Sprintf("left out %s from byte %d on (%s), and every later file",
			damage.Path, damage.Offset, damage.Problem))
	} else if err != nil {
		return report, err
	}
	if err := vfs.Make(newPath); err != nil {
		return report, err
	}
	target, err := vfs.Lock(newPath)
	if err != nil {
		return report, err
	}
	defer target.Close()
	if names, err := target.List(); err != nil || len(names) > 0 {
		return report, errors.Join(err, fmt.Errorf("%s must be a new or empty directory", newPath))
	}
	if s.log, err = wal.NewHistory(target, s.seed).Continue(wal.Options{}); err != nil {
		return report, err
	}
	for number := range s.shards {
		s.shards[number].lastWrite = 0 // The new log starts from the beginning.
	}
	return report, errors.Join(s.Snapshot(context.Background()), s.Close())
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
