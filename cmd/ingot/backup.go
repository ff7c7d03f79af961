package main

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// partialSuffix marks the file that is being written, so that a backup cut short is never taken for a whole one.
const partialSuffix = ".partial"

func newBackupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup DIR",
		Short: "Copy a running server's data into a new data directory",
		Long: `Copy a running server's data into DIR on this machine, which must be new or empty.

DIR holds every write that was acknowledged before the command began, and 'ingot serve --data DIR' opens it.`,
		Example: "  ingot backup /backups/ingot-monday",
		Args:    cobra.ExactArgs(1),
	}
	connection := addClientFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := connection.dial()
		if err != nil {
			return err
		}
		defer client.Close()
		backup := backupWriter{dir: filepath.Clean(args[0])}
		if err := backup.write(client.Backup(cmd.Context())); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "backed up %d files, %s, into %s\n", len(backup.paths), humanize.IBytes(backup.bytes), args[0])
		return nil
	}
	return cmd
}

// backupWriter writes a backup's files, each of which is on disk before the next begins.
type backupWriter struct {
	dir string
	// paths are the files begun so far. file is the last of them until it is finished.
	paths []string
	file  *os.File
	bytes uint64
}

func (w *backupWriter) write(pieces iter.Seq2[*pb.BackupResponse, error]) error {
	entries, err := os.ReadDir(w.dir)
	isNew := errors.Is(err, os.ErrNotExist)
	if isNew {
		err = makeDurableDir(w.dir)
	}
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty: a backup goes into a new or empty directory", w.dir)
	}
	if err = w.receive(pieces); err == nil {
		return nil
	}
	// Leave things as they were, so that the same command can be run again.
	if w.file != nil {
		_ = w.file.Close()
		_ = os.Remove(w.file.Name())
	}
	for _, path := range w.paths {
		_ = os.Remove(path)
	}
	if isNew {
		_ = os.Remove(w.dir)
	}
	return fmt.Errorf("no backup was made: %w", err)
}

func (w *backupWriter) receive(pieces iter.Seq2[*pb.BackupResponse, error]) error {
	var name string
	for piece, err := range pieces {
		if err == nil && (w.file == nil || piece.FileName != name) {
			name = piece.FileName
			err = w.begin(name)
		}
		if err != nil {
			return err
		}
		if _, err := w.file.Write(piece.Data); err != nil {
			return err
		}
		w.bytes += uint64(len(piece.Data))
	}
	if w.file == nil {
		return errors.New("the server sent no files")
	}
	return w.finish()
}

func (w *backupWriter) begin(name string) error {
	if !filepath.IsLocal(name) || filepath.Base(name) != name || name == "." {
		return fmt.Errorf("the server sent the file name %q, which is not a plain name", name)
	}
	if w.file != nil {
		if err := w.finish(); err != nil {
			return err
		}
	}
	path := filepath.Join(w.dir, name)
	file, err := os.OpenFile(path+partialSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		w.file, w.paths = file, append(w.paths, path)
	}
	return err
}

func (w *backupWriter) finish() error {
	if err := errors.Join(w.file.Sync(), w.file.Close()); err != nil {
		return err
	}
	if err := os.Rename(w.file.Name(), w.paths[len(w.paths)-1]); err != nil {
		return err
	}
	w.file = nil
	return syncDir(w.dir)
}

func makeDurableDir(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(parent); errors.Is(err, os.ErrNotExist) && parent != path {
		if err := makeDurableDir(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	return syncDir(parent)
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
