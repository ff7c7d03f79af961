package load

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
)

// shownRejects is how many bad rows are told to the observer.
const shownRejects = 10

// badRows is the rows of one batch that cannot be imported.
type badRows []table.Fault

func (b *badRows) add(row int, cause string) { *b = append(*b, table.Fault{Row: row, Cause: cause}) }

// settle puts the rows in order, each with the first cause that was found.
func (b *badRows) settle() {
	slices.SortStableFunc(*b, func(x, y table.Fault) int { return cmp.Compare(x.Row, y.Row) })
	*b = slices.CompactFunc(*b, func(x, y table.Fault) bool { return x.Row == y.Row })
}

// rejectLog tells the user of bad rows, and writes them to files that can be mended and imported.
type rejectLog struct {
	observer Observer
	path     string // may be empty
	count    uint64
	first    string

	// Rows under another header cannot share a file with the first, so they get a numbered one.
	files   map[string]*os.File
	unused  *os.File
	current *os.File
	pending []byte
}

// check refuses a path that is also an input.
func (l *rejectLog) check(inputs []string) error {
	target, err := os.Stat(l.path)
	for _, path := range inputs {
		if info, inputErr := statInput(path); err == nil && inputErr == nil && info.Mode().IsRegular() && os.SameFile(target, info) {
			return fmt.Errorf("--rejects %s is also an input, and would be overwritten; give it another name", l.path)
		}
	}
	return nil
}

// earlierPath holds what earlier runs of a resumed import wrote, until this run has listed it all again.
func (l *rejectLog) earlierPath() string { return l.path + ".earlier" }

func (l *rejectLog) open(isResumed bool) (err error) {
	if l.path == "" {
		return nil
	}
	if isResumed {
		err = appendFile(l.earlierPath(), l.path)
	}
	if err == nil {
		l.files = map[string]*os.File{}
		l.unused, err = os.Create(l.path)
	}
	if err != nil {
		return fmt.Errorf("--rejects: %w", err)
	}
	return nil
}

func appendFile(target, source string) error {
	if info, err := os.Stat(source); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// add needs the whole batch when there is a path, and otherwise only its outline.
func (l *rejectLog) add(b *table.Batch, row int, cause string) error {
	if l.count++; l.count > shownRejects && l.path == "" {
		return nil
	}
	note := b.Place(row) + ": " + cause
	if l.count <= shownRejects {
		l.observer.Note("rejected " + note)
		l.first = cmp.Or(l.first, note)
	}
	if l.path == "" {
		return nil
	}
	header, suffix := b.RejectsLayout()
	if file := l.files[header]; file == nil || file != l.current || len(l.pending) > 1<<20 {
		if err := l.flush(); err != nil {
			return err
		}
		if l.current = file; file == nil {
			if err := l.begin(header, suffix); err != nil {
				return err
			}
		}
	}
	l.pending = b.AppendReject(l.pending, row, note)
	return nil
}

func (l *rejectLog) addAll(b *table.Batch, bad badRows) error {
	for _, fault := range bad {
		if err := l.add(b, fault.Row, fault.Cause); err != nil {
			return err
		}
	}
	return nil
}

func (l *rejectLog) begin(header, suffix string) (err error) {
	if l.current, l.unused = l.unused, nil; l.current == nil {
		// Not one of the user's names, so whatever is there is left alone.
		for number := len(l.files) + 1; l.current == nil; number++ {
			path := fmt.Sprintf("%s.%d%s", strings.TrimSuffix(l.path, filepath.Ext(l.path)), number, suffix)
			if l.current, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil && !errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("--rejects: %w", err)
			}
		}
		l.observer.Note("rejected rows with other columns go to " + l.current.Name())
	}
	l.files[header], l.pending = l.current, append(l.pending, header...)
	return nil
}

func (l *rejectLog) flush() error {
	if len(l.pending) == 0 {
		return nil
	}
	_, err := l.current.Write(l.pending)
	l.pending = l.pending[:0]
	return err
}

// close finishes the files, and says where to find those of the rejected rows that were not shown.
func (l *rejectLog) close(rejected uint64) error {
	err := l.flush()
	for _, file := range l.files {
		err = errors.Join(err, file.Close())
	}
	if l.unused != nil {
		err = errors.Join(err, l.unused.Close())
	}
	switch {
	case l.path == "" && rejected > min(l.count, shownRejects):
		l.observer.Note(fmt.Sprintf("%d more rejected rows are not shown; --rejects FILE writes them all", rejected-min(l.count, shownRejects)))
	case l.path == "" || err != nil:
	case l.count < rejected:
		l.observer.Note(fmt.Sprintf("%s lacks %d rows that the server rejected before an interruption; any that were written then are in %s",
			l.path, rejected-l.count, l.earlierPath()))
	case rejected > 0:
		l.observer.Note("the rejected rows are in " + l.path)
	}
	return err
}

// tooMany is the failure of an import that has more bad rows than it may.
func (l *rejectLog) tooMany(rejected uint64, limit int64) error {
	if limit < 0 || rejected <= uint64(limit) {
		return nil
	}
	return fmt.Errorf("%w (%d, and --max-rejects is %d); the first is %s", ErrRejects, rejected, limit, cmp.Or(l.first, "not known"))
}

// ErrRejects means that an import had more bad rows than MaxRejects.
var ErrRejects = errors.New("too many bad rows")
