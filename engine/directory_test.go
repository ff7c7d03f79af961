package engine

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ingotdb/ingot/engine/internal/vfs/crashfs"
)

func openPath(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(Options{Dir: dir})
	succeed(t, err)
	t.Cleanup(func() { succeed(t, s.Close()) })
	return s
}

func writeFiles(t testing.TB, files map[string][]byte) (dir string) {
	dir = t.TempDir()
	for name, data := range files {
		succeed(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

func readFiles(t testing.TB, dir string) map[string][]byte {
	entries, err := os.ReadDir(dir)
	succeed(t, err)
	files := map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name()))
		succeed(t, err)
	}
	return files
}

func expectMention(t testing.TB, said any, words string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(said), words) {
		t.Errorf("got %v, which lacks %q", said, words)
	}
}

func TestDirectoryIsLocked(t *testing.T) {
	dir := t.TempDir()
	s := openPath(t, dir)
	_, err := Open(Options{Dir: dir})
	expectMention(t, err, dir+" is locked")
	_, err = Check(dir)
	expectMention(t, err, dir+" is locked")
	succeed(t, setDurably(s, "k", "v", Expiry{}))
	succeed(t, s.Close())
	expectContents(t, openPath(t, dir), plainStore{"k": plainText("v")})
}

func TestDirectoryIsPrivate(t *testing.T) {
	existing := t.TempDir()
	succeed(t, os.Chmod(existing, 0o777))
	for _, dir := range []string{filepath.Join(t.TempDir(), "new", "data"), existing} {
		succeed(t, openPath(t, dir).Snapshot(t.Context()))
		for _, name := range append(slices.Collect(maps.Keys(readFiles(t, dir))), ".") {
			info, err := os.Stat(filepath.Join(dir, name))
			if succeed(t, err); info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s in %s has mode %v", name, dir, info.Mode())
			}
		}
	}
}

func TestBackupUnderLoadIsOneMoment(t *testing.T) {
	s := openOn(t, crashfs.New(1, nil), Options{})
	keys := []string{"a", "b", "c", "d"}
	increment := func() (count int64, err error) {
		err = acknowledged(s.Update(keys, func(tx *Tx) (err error) {
			for _, key := range keys {
				count, _, err = tx.IncrBy(key, 1, nil, CounterExpiry{})
			}
			return err
		}))
		return count, err
	}
	var writer sync.WaitGroup
	defer writer.Wait()
	defer s.Close()
	writer.Go(func() {
		for err := error(nil); err == nil; {
			_, err = increment()
		}
	})
	for range 10 {
		acked, err := increment()
		succeed(t, err)
		files := map[string][]byte{}
		succeed(t, s.Backup(t.Context(), func(name string, content io.Reader) (err error) {
			if len(files) > 0 {
				expectRefusal(t, files, "MANIFEST is missing") // A backup that was cut short.
			}
			succeed(t, s.Snapshot(t.Context())) // It removes the files that are being copied.
			files[name], err = io.ReadAll(content)
			return err
		}))
		restored := openOn(t, crashfs.New(1, files), Options{})
		a := contentsOf(t, restored)["a"]
		if count, _ := strconv.ParseInt(a.text, 10, 64); count < acked {
			t.Fatalf("the backup has %d of %d acknowledged writes", count, acked)
		}
		expectContents(t, restored, plainStore{"a": a, "b": a, "c": a, "d": a})
	}
}

// A snapshot frees the files before it in steps, which must not cut those that something else holds.
func TestSnapshotLeavesPinnedAndLinkedFilesWhole(t *testing.T) {
	dir := t.TempDir()
	s := openPath(t, dir)
	want := plainStore{"large": {timed: timed{text: strings.Repeat("value", 4<<20)}}}
	succeed(t, acknowledged(s.Update([]string{"large"}, func(tx *Tx) error {
		_, _, err := tx.Set("large", []byte(want["large"].text), SetOptions{})
		return err
	})))
	files := map[string][]byte{}
	succeed(t, s.Backup(t.Context(), func(name string, content io.Reader) (err error) {
		if len(files) == 0 {
			succeed(t, s.Snapshot(t.Context()))
		}
		files[name], err = io.ReadAll(content)
		return err
	}))
	expectContents(t, openPath(t, writeFiles(t, files)), want)

	succeed(t, s.Close())
	linked := t.TempDir()
	for name := range readFiles(t, dir) {
		succeed(t, os.Link(filepath.Join(dir, name), filepath.Join(linked, name)))
	}
	succeed(t, openPath(t, dir).Snapshot(t.Context()))
	if left := readFiles(t, dir); len(left) != 3 {
		t.Errorf("a snapshot, a segment and the manifest should be left, not %v", slices.Collect(maps.Keys(left)))
	}
	expectContents(t, openPath(t, linked), want)
}

func TestSalvageRefusesItsOwnSource(t *testing.T) {
	dir := t.TempDir()
	succeed(t, openPath(t, dir).Close())
	_, err := Salvage(dir, dir)
	expectMention(t, err, "must be a new or empty directory")
}

func TestCheckReportsAndChangesNothing(t *testing.T) {
	sample := makeSample(t, func(s *Store) { s.stopUpkeep() })
	name := newestLog(sample.files)
	copy(sample.files[name][4096:], "a torn write")
	dir := writeFiles(t, sample.files)
	report, err := Check(dir)
	if succeed(t, err); report.Keys != 7 || report.Files != 3 {
		t.Errorf("got %+v, want 7 keys in 3 files", report)
	}
	expectMention(t, report.Notes, name+" ends in an unfinished write")
	if !maps.EqualFunc(readFiles(t, dir), sample.files, bytes.Equal) {
		t.Error("the files were changed")
	}
	_, err = Check(t.TempDir())
	expectMention(t, err, "not an Ingot data directory")
}

// salvaged damages the file that holds a text, and opens what Salvage makes of the directory.
func salvaged(t *testing.T, files map[string][]byte, name, text string) (*Store, Report) {
	files[name][bytes.Index(files[name], []byte(text))] ^= 1
	dir, newDir := writeFiles(t, files), filepath.Join(t.TempDir(), "saved")
	_, err := Check(dir)
	expectMention(t, err, name+" is damaged")
	report, err := Salvage(dir, newDir)
	succeed(t, err)
	expectMention(t, report.Notes, name)
	_, err = Salvage(dir, newDir)
	expectMention(t, err, "must be a new or empty directory")
	if !maps.EqualFunc(readFiles(t, dir), files, bytes.Equal) {
		t.Error("the damaged directory was changed")
	}
	return openPath(t, newDir), report
}

func TestSalvageKeepsWhatPrecedesDamageInTheLog(t *testing.T) {
	sample := makeSample(t, func(s *Store) { succeed(t, s.Close()) })
	s, report := salvaged(t, sample.files, newestLog(sample.files), "last")
	if expectContents(t, s, sample.beforeLast); report.Keys != 6 || len(report.Notes) != 1 {
		t.Errorf("got %+v, want 6 keys and one note", report)
	}
	// The new directory's positions start afresh, and must not be taken for ones that its snapshot covers.
	for _, key := range sample.want.keys() {
		succeed(t, deleteDurably(s, key))
	}
	succeed(t, s.Close())
	expectContents(t, openPath(t, s.Options().Dir), plainStore{})
}

func TestSalvageSaysWhenTheSnapshotIsAheadOfTheDamage(t *testing.T) {
	disk := crashfs.New(1, nil)
	s := openOn(t, disk, Options{})
	duringSnapshot(t, s, disk, func() error { return setDurably(s, "k", "written in a snapshot", Expiry{}) })
	succeed(t, s.Close())
	files := disk.Files()
	_, report := salvaged(t, files, newestLog(files), "written")
	expectMention(t, report.Notes, "in part")
}

func TestSalvageOfSnapshotKeepsNoKeyInPart(t *testing.T) {
	want := plainStore{"large": {timed{"", MaxDeadlineMs}, map[string]timed{}}}
	for i := range 2000 {
		want[fmt.Sprint("k", i)] = plainText("v")
		want["large"].fields[fmt.Sprint("f", i)] = timed{text: strings.Repeat("v", 1000)}
	}
	disk := crashfs.New(1, nil)
	s := openOn(t, disk, Options{})
	restoreAll(t, s, want)
	succeed(t, acknowledged(s.Update([]string{"large"}, func(tx *Tx) error {
		_, _, err := tx.HSet("large", []Field{{"last field", nil}}, HSetOptions{})
		return err
	})))
	succeed(t, s.Snapshot(t.Context()))
	succeed(t, s.Close())
	files := disk.Files()
	name := slices.Sorted(maps.Keys(files))[1]
	saved, report := salvaged(t, files, name, "last field")

	largeShard := shardOf(s.shards[0].keys.Hash([]byte("large")))
	maps.DeleteFunc(want, func(key string, _ plainValue) bool { return shardOf(s.shards[0].keys.Hash([]byte(key))) >= largeShard })
	if expectContents(t, saved, want); report.Keys != int64(len(want)) {
		t.Errorf("the report has %d keys, want %d", report.Keys, len(want))
	}
}
