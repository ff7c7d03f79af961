package dumpfile

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// sample dumps one page for each key, and then fails if there is a failure.
func sample(failure error, keys ...string) ([]byte, error) {
	var file bytes.Buffer
	err := Write(&file, func(yield func(*pb.DumpResponse, error) bool) {
		yield(&pb.DumpResponse{}, nil) // An empty page must not read as the end.
		for _, key := range keys {
			yield(&pb.DumpResponse{Entries: []*pb.DumpEntry{{Key: []byte(key)}}}, nil)
		}
		if failure != nil {
			yield(nil, failure)
		}
	})
	return file.Bytes(), err
}

func keysOf(file []byte) (keys []string, err error) {
	for page, err := range Read(bytes.NewReader(file)) {
		if err != nil {
			return keys, err
		}
		keys = append(keys, string(page.Entries[0].Key))
	}
	return keys, nil
}

func TestWholeFilesReadBack(t *testing.T) {
	for _, want := range [][]string{nil, {"a"}, {"a", strings.Repeat("b", 3<<20), "c"}} {
		file, _ := sample(nil, want...)
		if got, err := keysOf(file); err != nil || !slices.Equal(got, want) {
			t.Errorf("read %d of %d keys: %v", len(got), len(want), err)
		}
	}
}

func TestEveryCutAndFlippedBitIsRefused(t *testing.T) {
	file, _ := sample(nil, "one", "two")
	for i := range file {
		if _, err := keysOf(file[:i]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("cut at %d: %v", i, err)
		}
		for bit := range 8 {
			file[i] ^= 1 << bit
			keys, err := keysOf(file)
			if err == nil || !slices.Equal(keys, []string{"one", "two"}[:len(keys)]) {
				t.Errorf("bit %d of byte %d: keys %q, error %v", bit, i, keys, err)
			}
			file[i] ^= 1 << bit
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	file, _ := sample(nil, "one", "two")
	const header, frame = 12, 4 + 7 + 4
	failure := errors.New("the server went away")
	interrupted, err := sample(failure, "one")
	if !errors.Is(err, failure) {
		t.Fatalf("Write returned %v", err)
	}
	for want, data := range map[string][]byte{
		"truncated":          interrupted,
		"fails its checksum": slices.Concat(file[:header], file[header+frame:]),
		"the file goes on":   slices.Concat(file, file),
		"format version 2":   slices.Concat(file[:8], []byte{2}, file[9:]),
		"not a file of":      []byte("id,name\n"),
	} {
		if _, err := keysOf(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
