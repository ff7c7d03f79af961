package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/load"
	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
)

// importMemoryBytes is where the collector stops letting an import's heap double. The heap is a few
// large buffers, so collecting it often costs next to nothing.
const importMemoryBytes = 160 << 20

// sourceFlags is what import and import-bits share: the files, how to read them, and the report.
type sourceFlags struct {
	source     *load.Source
	connection *clientFlags
	null       string
	asJSON     bool
}

func addSourceFlags(cmd *cobra.Command, source *load.Source) *sourceFlags {
	f, flags := &sourceFlags{source: source, connection: addClientFlags(cmd)}, cmd.Flags()
	flags.StringVar(&source.Key, "key", "", "each row's key, as a `template` in which {name} is a column and {{ }} are braces (required)")
	flags.Int64Var(&source.MaxRejects, "max-rejects", 0, "leave out up to `N` bad rows before failing; -1 for any number")
	flags.StringVar(&source.RejectsPath, "rejects", "", "write every bad row, with its line and cause, to this `file`, which can be mended and imported")
	flags.BoolVar(&source.DryRun, "dry-run", false, "read and check the files, and send nothing")
	flags.BoolVar(&f.asJSON, "json", false, "print the account as JSON")
	reading := &source.Reading
	flags.StringVar(&reading.Format, "format", "", "the files' `format`: csv, tsv, jsonl, json or parquet (default: by the file's name, then its content)")
	flags.StringVar(&reading.Encoding, "encoding", "", "the `name` of the text's encoding, such as windows-1252, or binary for any bytes (default: UTF-8, or by byte-order mark)")
	flags.StringVar(&reading.Delimiter, "delimiter", "", "the `character` between CSV cells, such as ';' or '\\t' (default: by the header)")
	flags.StringVar(&reading.Quotes, "quotes", table.QuotesStrict, "the `rule` for a stray quote in CSV: strict refuses it, loose keeps its cell as written, none gives quotes no meaning")
	flags.StringVar(&f.null, "null", "", "an unquoted CSV cell with this `text` means that the field is absent")
	flags.IntVar(&reading.SkipLines, "skip-lines", 0, "pass over `N` lines at the top of each file")
	flags.StringSliceVar(&reading.Columns, "columns", nil, "the `names` of the columns of CSV that has no header")
	_ = cmd.MarkFlagRequired("key")
	allowEmpty(flags, "null")
	completeFlag(cmd, "format", "csv", "tsv", "jsonl", "json", "parquet")
	completeFlag(cmd, "quotes", table.QuotesStrict, table.QuotesLoose, table.QuotesNone)
	return f
}

// run completes the source, runs an import of it and prints the account.
func (f *sourceFlags) run(cmd *cobra.Command, paths []string, importFiles func(*ingot.Client, load.Observer) (*importOutcome, error)) error {
	if f.source.Paths = paths; len(paths) == 0 {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return errors.New("name the files to import, or - for standard input")
		}
		f.source.Paths = []string{table.Stdin}
	}
	if cmd.Flags().Changed("null") {
		f.source.Reading.Null = &f.null
	}
	if f.source.MaxRejects < ingot.NoLimit {
		return errors.New("--max-rejects is a number of rows, or -1 for any number")
	}
	if err := f.source.Reading.Check(); err != nil {
		return err
	}
	// To list every bad row the import must go on past them, but nobody has said that they may be lost.
	mustBeClean := f.source.RejectsPath != "" && !cmd.Flags().Changed("max-rejects")
	if mustBeClean {
		f.source.MaxRejects = ingot.NoLimit
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(importMemoryBytes)
	}
	client, err := f.connection.dial()
	if err != nil {
		return err
	}
	defer client.Close()

	began, display := time.Now(), newImportDisplay(os.Stderr)
	outcome, err := importFiles(client, display)
	display.close()
	if outcome == nil {
		return err
	}
	isComplete := err == nil || f.source.DryRun && errors.Is(err, load.ErrRejects)
	if err == nil && mustBeClean && outcome.rejected > 0 {
		err = fmt.Errorf("left out %s; mend and import %s, or allow them with --max-rejects", countOf(outcome.rejected, "row"), f.source.RejectsPath)
	}
	return errors.Join(err, f.print(cmd.OutOrStdout(), outcome, time.Since(began), isComplete, err))
}
