package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ingotdb/ingot/cmd/ingot/internal/export"
)

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write hashes to stdout as a table",
		Long: `Write hashes to stdout as a table, one row for each, in no particular order.

Values are exact, so that 'ingot import' reads them back. Deadlines and strings are not included:
'ingot dump' has those. For a file that will be opened in a spreadsheet, use --spreadsheet.`,
		Example: `  ingot export --match 'user:*' > users.csv
  ingot import users.csv --key '{_key}' --exclude _key --null ''
  ingot export --format jsonl --fields name,email`,
		Args: cobra.NoArgs,
	}
	connection := addClientFlags(cmd)
	var options export.Options
	flags := cmd.Flags()
	flags.StringVar(&options.Match, "match", "", "export only the keys that match this `glob`")
	flags.StringVar(&options.Format, "format", "csv", "the table's `format`: csv or jsonl")
	flags.StringSliceVar(&options.Fields, "fields", nil, "export only these `names`, in this order")
	flags.StringVar(&options.KeyColumn, "key-column", "_key", "the `name` of the column of keys")
	flags.StringVar(&options.Null, "null", "", "the `text` of an absent field in CSV; a value that equals it is quoted")
	flags.BoolVar(&options.Spreadsheet, "spreadsheet", false, "write CSV in which no cell can run as a formula; it is not exact")
	allowEmpty(flags, "null")
	completeFlag(cmd, "format", "csv", "jsonl")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if options.Format == "jsonl" && (options.Spreadsheet || options.Null != "") {
			return errors.New("--spreadsheet and --null are for --format csv")
		}
		client, err := connection.dial()
		if err != nil {
			return err
		}
		defer client.Close()
		options.Terminal = stdoutIsTerminal()
		rows, err := export.Write(cmd.Context(), client, cmd.OutOrStdout(), options)
		if err != nil && rows > 0 {
			return fmt.Errorf("the export is incomplete: %w", err)
		}
		if err == nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "exported %s\n", countOf(rows, "row"))
		}
		return err
	}
	return cmd
}
