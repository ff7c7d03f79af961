package main

import (
	"fmt"

	"github.com/spf13/cobra"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/load"
)

func newImportBitsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import-bits FILE... --key TEMPLATE --offset COLUMN",
		Short: "Set one bit for each row of CSV, TSV, JSON or Parquet files",
		Long: `Set one bit for each row of the files that 'ingot import' reads. Rows may come in any order, and
bits that are already set stay set, so after a failure it is harmless to run the command again.`,
		Example: `  ingot import-bits visits.csv --key '{{dau}}:{day}' --offset user_id
  seq 1000 | ingot import-bits - --columns id --key beta --offset id`,
	}
	var options load.BitOptions
	source := addSourceFlags(cmd, &options.Source)
	cmd.Flags().StringVar(&options.Offset, "offset", "", "the `column` with the bit to set, from 0 to 4294967295 (required)")
	_ = cmd.MarkFlagRequired("offset")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		return source.run(cmd, paths, func(client *ingot.Client, observer load.Observer) (*importOutcome, error) {
			account, err := load.Bits(cmd.Context(), client, options, observer)
			if account == nil {
				return nil, err
			}
			line := fmt.Sprintf("%s: %s set, %d of them new, %d rejected",
				countOf(account.Rows, "row"), countOf(account.Set, "bit"), account.Changed, account.Rejected)
			return &importOutcome{account, account.Rows, account.Rejected, line}, err
		})
	}
	return cmd
}
