package load

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// sampleBytes of each end of a file go into its fingerprint, beside its size and time.
const sampleBytes = 64 << 10

// identity is how the server knows an import. The id follows from the command line, so that --resume
// finds an import again with no state of its own, and the rest tells whether it is still the same one.
type identity struct {
	id           string
	files, flags string
}

func (i identity) fingerprint() string { return i.files + " " + i.flags }

func identify(options *RowOptions) (identity, error) {
	var paths, states []any
	for _, path := range options.Paths {
		info, err := statInput(path)
		if err != nil {
			return identity{}, err
		}
		if path == table.Stdin || !info.Mode().IsRegular() {
			if options.Resume {
				return identity{}, errors.New("--resume needs files, since nothing tells whether a pipe gives the same rows again")
			}
			return identity{id: cmp.Or(options.ID, "pipe-"+rand.Text()), files: "pipe"}, nil
		}
		ends, err := readEnds(path, info.Size())
		if err != nil {
			return identity{}, err
		}
		if path, err = filepath.Abs(path); err != nil {
			return identity{}, err
		}
		paths, states = append(paths, path), append(states, digest(info.Size(), info.ModTime().UnixNano(), ends))
	}
	return identity{
		id:    cmp.Or(options.ID, fmt.Sprintf("%.40s-%s", strings.ToValidUTF8(filepath.Base(options.Paths[0]), "?"), digest(paths, options.Key))),
		files: digest(states...),
		flags: digest(options.Key, options.Reading, options.Fields, options.Exclude, options.Set, options.Delete,
			options.Mode, options.TTL, options.FieldTTLs, options.VersionField),
	}, nil
}

func digest(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // Plain values into a hash cannot fail.
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

func readEnds(path string, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.MultiReader(
		io.NewSectionReader(file, 0, sampleBytes), io.NewSectionReader(file, max(0, size-sampleBytes), sampleBytes)))
}

// recordedProgress returns how far the import has got, with the first of its rejects, or nil if the
// server does not know it.
func (i identity) recordedProgress(ctx context.Context, client *ingot.Client) (*pb.ImportRowsResponse, error) {
	recorded, err := pb.NewImportServiceClient(client.Conn()).GetImport(ctx, &pb.GetImportRequest{ImportId: i.id})
	if err != nil || recorded.GetProgress() == nil {
		return nil, ingot.AsError(err)
	}
	switch files, flags, _ := strings.Cut(recorded.GetSourceFingerprint(), " "); {
	case files != i.files:
		return nil, errors.New("cannot resume: a file has changed since the import began; leave out --resume to load it from the start")
	case flags != i.flags:
		return nil, errors.New("cannot resume: the import began with other flags; give the same ones, or leave out --resume to load it from the start")
	}
	return recorded.GetProgress(), nil
}
