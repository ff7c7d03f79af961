package wal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"
	"slices"

	"github.com/ingotdb/ingot/engine/internal/vfs"
)

const (
	manifestName     = "MANIFEST"
	nextManifestName = "MANIFEST.next"
	manifestTitle    = "ingot data directory, format %d\n"
	manifestTrailer  = "\ncrc32c %08x\n"
)

var dataFileName = regexp.MustCompile(`^\d{8,}\.(log|snapshot)$`)

// manifest lists the files that hold the data. It is replaced atomically, so a file that it names
// and that is missing or short has been damaged, and a file that it does not name is a leftover.
type manifest struct {
	Seed       uint64 `json:"seed,string"`
	LastNumber uint64 `json:"last_number"`
	// Files are in replay order: at most one snapshot, then log segments.
	Files []fileInfo `json:"files"`
}

type fileInfo struct {
	Number   uint64 `json:"number"`
	Snapshot bool   `json:"snapshot,omitempty"`
	// Base is the position of a segment's first byte.
	Base Position `json:"base,omitempty"`
	// Length is 0 while a segment is unsealed, which only the last can be.
	Length int64 `json:"length,omitempty"`
	// Synced is how much of a segment was on disk when the snapshot before it was published.
	Synced int64 `json:"synced,omitempty"`
}

func (f fileInfo) name() string {
	if f.Snapshot {
		return fmt.Sprintf("%08d.snapshot", f.Number)
	}
	return fmt.Sprintf("%08d.log", f.Number)
}

func (m manifest) clone() manifest {
	m.Files = slices.Clone(m.Files)
	return m
}

func (m manifest) encode() []byte {
	body, _ := json.Marshal(m) // Numbers and booleans always encode.
	text := append(fmt.Appendf(nil, manifestTitle, FormatVersion), body...)
	return fmt.Appendf(text, manifestTrailer, crc32.Checksum(text, castagnoli))
}

func readManifest(dir vfs.Dir) (m manifest, err error) {
	file, err := dir.Open(manifestName, false)
	if err != nil {
		return m, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, 0, 16<<20))
	if err != nil {
		return m, err
	}
	title, rest, _ := bytes.Cut(text, []byte("\n"))
	var version int
	if _, err := fmt.Sscanf(string(title)+"\n", manifestTitle, &version); err == nil && version > FormatVersion {
		return m, newerFormat(dir.Path(manifestName), version)
	}
	body, _, _ := bytes.Cut(rest, []byte("\n"))
	if json.Unmarshal(body, &m) != nil || !bytes.Equal(m.encode(), text) {
		return m, fmt.Errorf("%s is damaged: restore the directory from a backup", dir.Path(manifestName))
	}
	return m, nil
}

func newerFormat(path string, version int) error {
	return fmt.Errorf("%s has format version %d, and this release reads up to version %d: use a newer Ingot",
		path, version, FormatVersion)
}

// stageManifest takes the disk space for a manifest, so that a full disk is found before the point
// of no return.
func stageManifest(dir vfs.Dir, m manifest) (vfs.File, error) {
	const slack = 256 // for the lengths and bases that are filled in later
	file, err := dir.Create(nextManifestName)
	if err != nil {
		return nil, err
	}
	if err := file.Allocate(0, int64(len(m.encode())+slack)); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// publishManifest makes m the directory's manifest, durably. The files that m names
// must be synced already.
func publishManifest(dir vfs.Dir, staged vfs.File, m manifest) error {
	text := m.encode()
	if _, err := staged.WriteAt(text, 0); err != nil {
		return err
	}
	if err := staged.Truncate(int64(len(text))); err != nil {
		return err
	}
	if err := staged.Sync(); err != nil {
		return err
	}
	// The names of new files must not be lost while the manifest that needs them survives.
	if err := dir.Sync(); err != nil {
		return err
	}
	if err := dir.Rename(nextManifestName, manifestName); err != nil {
		return err
	}
	return dir.Sync()
}

func writeManifest(dir vfs.Dir, m manifest) error {
	staged, err := stageManifest(dir, m)
	if err != nil {
		return err
	}
	defer staged.Close()
	return publishManifest(dir, staged, m)
}

// removeLeftovers deletes the data files that a durable manifest does not name.
func removeLeftovers(dir vfs.Dir, m manifest) error {
	names, err := leftovers(dir, m)
	for _, name := range names {
		err = errors.Join(err, dir.Remove(name))
	}
	return err
}

func leftovers(dir vfs.Dir, m manifest) ([]string, error) {
	names, err := dir.List()
	return slices.DeleteFunc(names, func(name string) bool {
		return !dataFileName.MatchString(name) || slices.ContainsFunc(m.Files, func(f fileInfo) bool { return f.name() == name })
	}), err
}
