package main

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ingotdb/ingot/cmd/ingot/internal/dumpfile"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func newDumpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dump",
		Short: "Write keys of every type, with their deadlines, to stdout",
		Long: `Write keys of every type, with their deadlines, to stdout, for 'ingot restore'.

Each key is whole as of one moment, but not all of the same moment.`,
		Example: `  ingot dump > all.dump
  ingot dump --match 'user:*' | ingot restore --addr 127.0.0.1:7380 -`,
		Args: cobra.NoArgs,
	}
	connection := addClientFlags(cmd)
	match := cmd.Flags().String("match", "", "dump only the keys that match this `glob`")
	allowOmitted := cmd.Flags().Bool("allow-omitted", false, "succeed even if the backend has keys that Ingot cannot carry")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if stdoutIsTerminal() {
			return errors.New("a dump is binary: redirect it to a file, as in 'ingot dump > all.dump'")
		}
		client, err := connection.dial()
		if err != nil {
			return err
		}
		defer client.Close()
		tally := dumpTally{notes: cmd.ErrOrStderr()}
		if err := dumpfile.Write(cmd.OutOrStdout(), tally.count(client.Dump(cmd.Context(), *match))); err != nil {
			return fmt.Errorf("the dump is incomplete: %w", err)
		}
		if err := syncStdout(); err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "dumped %s\n", countOf(tally.keys, "key"))
		if tally.omitted > 0 && !*allowOmitted {
			return fmt.Errorf("the dump omits %s; it holds the rest, and --allow-omitted accepts that", countOf(tally.omitted, "key"))
		}
		return nil
	}
	return cmd
}

// dumpTally counts the keys of a dump as they pass, and names those that it omits.
type dumpTally struct {
	notes         io.Writer
	keys, omitted int64
}

func (t *dumpTally) count(pages iter.Seq2[*pb.DumpResponse, error]) iter.Seq2[*pb.DumpResponse, error] {
	return func(yield func(*pb.DumpResponse, error) bool) {
		for page, err := range pages {
			for _, entry := range page.GetEntries() {
				if !entry.GetContinues() {
					t.keys++
				}
			}
			for _, key := range page.GetOmitted() {
				t.omitted++
				fmt.Fprintf(t.notes, "omitted from the dump: %.128q: %q\n", key.GetKey(), key.GetReason())
			}
			if !yield(page, err) {
				return
			}
		}
	}
}

func stdoutIsTerminal() bool { return term.IsTerminal(int(os.Stdout.Fd())) }

// syncStdout makes a redirected dump durable, since its source may be discarded next.
func syncStdout() error {
	if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() {
		return os.Stdout.Sync()
	}
	return nil
}
