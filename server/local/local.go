// Package local is the backend over the embedded engine. It translates, and holds no rules of its own.
package local

import (
	"context"
	"errors"
	"io"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/ingotdb/ingot/engine"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

type local struct {
	store *engine.Store
}

// New returns the backend over a store, which it closes with itself.
func New(store *engine.Store) backend.Backend { return &local{store} }

func (l *local) Failed() <-chan struct{} { return l.store.Failed() }

func (l *local) Close() error { return l.store.Close() }

func (l *local) Info(context.Context) (*pb.InfoResponse, error) {
	stats, options := l.store.Stats(), l.store.Options()
	info := &pb.InfoResponse{
		Backend: "local", Durability: "always",
		Keys: &stats.Keys, MemoryBytes: &stats.MemoryBytes, MaxMemoryBytes: &options.MaxMemoryBytes,
		DiskBytes: &stats.DiskBytes, FieldSets: &stats.FieldSets, Snapshots: &stats.Snapshots,
	}
	if options.MemoryOnly {
		info.Durability = "memory-only"
	} else if options.Fsync == engine.FsyncEverySecond {
		info.Durability = "everysec"
	}
	if !stats.LastSnapshot.IsZero() {
		info.LastSnapshotAt = timestamppb.New(stats.LastSnapshot)
	}
	if stats.Failure != nil {
		info.Failure = stats.Failure.Error()
	}
	return info, nil
}

func (l *local) Backup(ctx context.Context, send func(*pb.BackupResponse) error) error {
	return translate(l.store.Backup(ctx, func(name string, content io.Reader) error {
		for {
			data := make([]byte, backend.PageBytes)
			n, readErr := io.ReadFull(content, data)
			if n > 0 {
				if err := send(&pb.BackupResponse{FileName: name, Data: data[:n]}); err != nil {
					return err
				}
			}
			if errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF) {
				return nil
			} else if readErr != nil {
				return readErr
			}
		}
	}))
}

type commit engine.Commit

func (c commit) Wait(ctx context.Context) error { return translate(engine.Commit(c).Wait(ctx)) }

// pending returns nil for a commit that is done, so that the server can answer at once.
func pending(c engine.Commit) backend.Commit {
	if c.Done() {
		return nil
	}
	return commit(c)
}
