package wal

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/ingotdb/ingot/engine/internal/vfs/crashfs"
)

func framed(s salt, file, payload []byte) []byte {
	frame := append(openFrame(nil), payload...)
	s.seal(frame, int64(len(file)), int64(len(file)))
	return append(file, frame...)
}

// readAll reads a directory of one file.
func readAll(m manifest, file []byte) (records []string, err error) {
	history, err := ReadHistory(crashfs.New(1, map[string][]byte{manifestName: m.encode(), m.Files[0].name(): file}).Dir())
	if err != nil {
		return nil, err
	}
	err = history.Replay(func(r *Reader) error {
		for batch := new(Batch); ; {
			if err := r.Next(batch); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			for _, record := range batch.Records {
				records = append(records, string(record.Data))
			}
		}
	})
	return records, err
}

// Two large records in parts, of which only the second is finished, around a small one.
const interleaved = "\x03\x03\x07ab" + "\x03\x03\x08cd" + "\x01\x05small" + "\x04\x03\x08ef"

func TestRecordCountsFromItsLastPart(t *testing.T) {
	records, err := readAll(manifest{Files: []fileInfo{{Number: 1}}}, framed(salt{0, 1}, fileHeader(0), []byte(interleaved)))
	if want := []string{"small", "cdef"}; err != nil || !slices.Equal(records, want) {
		t.Errorf("got %q, %v; want %q", records, err, want)
	}
}

func TestFrameFromElsewhereDoesNotCount(t *testing.T) {
	own, record := salt{5, 1}, []byte("\x01\x01x")
	first := framed(own, fileHeader(0), record)
	for name, file := range map[string][]byte{
		"another directory": framed(salt{6, 1}, slices.Clone(first), record),
		"another file":      framed(salt{5, 2}, slices.Clone(first), record),
		"another offset":    slices.Concat(first, first[fileHeaderBytes:]),
	} {
		if records, err := readAll(manifest{Seed: 5, Files: []fileInfo{{Number: 1}}}, file); err != nil || len(records) != 1 {
			t.Errorf("%s: got %q, %v", name, records, err)
		}
	}
}

// FuzzReader reads a frame with good checksums and any payload, between any other bytes.
func FuzzReader(f *testing.F) {
	for kind := range uint8(3) {
		f.Add(kind, fileHeader(0), []byte(interleaved), []byte(frameMagic))
		f.Add(kind, framed(salt{0, 1}, fileHeader(64), []byte("\x02\x01d")), []byte("\x01\xff\x01"), []byte{})
	}
	f.Fuzz(func(t *testing.T, kind uint8, before, payload, after []byte) {
		file := append(framed(salt{0, 1}, slices.Clone(before), payload), after...)
		info := []fileInfo{{}, {Length: int64(len(file))}, {Length: int64(len(file)), Snapshot: true}}[kind%3]
		info.Number = 1
		records, err := readAll(manifest{Files: []fileInfo{info}}, file)
		if err != nil && !strings.Contains(err.Error(), info.name()) {
			t.Errorf("the refusal does not name the file: %v", err)
		}
		if size := len(strings.Join(records, "")); size > len(file) {
			t.Errorf("%d bytes of records came from a file of %d", size, len(file))
		}
	})
}
