package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/ingotdb/ingot/cmd/ingot/internal/dumpfile"
)

func newRestoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Store the keys of a dump, replacing those of the same name",
		Long: `Store the keys of a dump, replacing those of the same name. FILE may be - for stdin.

A file is checked in full before anything is written. A pipe is checked as it is read, so the keys
before any damage may be stored.`,
		Example: `  ingot restore all.dump
  zstd -dc all.dump.zst | ingot restore -`,
		Args: cobra.ExactArgs(1),
	}
	connection := addClientFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := connection.dial()
		if err != nil {
			return err
		}
		defer client.Close()
		file := os.Stdin
		if args[0] != "-" {
			if file, err = os.Open(args[0]); err != nil {
				return err
			}
			defer file.Close()
		}
		if err := checkDumpAhead(cmd.Context(), file); err != nil {
			return fmt.Errorf("%s: %w; nothing was restored", file.Name(), err)
		}
		tally := dumpTally{notes: cmd.ErrOrStderr()}
		restored, err := client.Restore(cmd.Context(), tally.count(dumpfile.Read(file)))
		if err != nil {
			return fmt.Errorf("%w; up to %s may have been restored", err, countOf(tally.keys, "key"))
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "restored %s\n", countOf(restored, "key"))
		return err
	}
	return cmd
}

// checkDumpAhead reads a dump to its end and goes back, unless it can be read only once.
func checkDumpAhead(ctx context.Context, file *os.File) error {
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	for _, err := range dumpfile.Read(file) {
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	_, err = file.Seek(start, io.SeekStart)
	return err
}
