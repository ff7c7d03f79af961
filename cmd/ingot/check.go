package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/ingotdb/ingot/engine"
)

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check DIR",
		Short: "Verify a data directory that no server has open",
		Long: `Verify a data directory that no server has open, by loading it into memory. DIR is never changed.

With --salvage, what precedes any damage is written to a new directory that 'ingot serve --data' opens.`,
		Example: `  ingot check /var/lib/ingot
  ingot check /var/lib/ingot --salvage /var/lib/ingot-salvaged`,
		Args: cobra.ExactArgs(1),
	}
	salvage := cmd.Flags().String("salvage", "", "write what can be saved to this new `directory`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var report engine.Report
		var err error
		if *salvage == "" {
			report, err = engine.Check(args[0])
		} else {
			report, err = engine.Salvage(args[0], *salvage)
		}
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		for _, note := range report.Notes {
			fmt.Fprintln(out, note)
		}
		if *salvage != "" {
			fmt.Fprintf(out, "salvaged %s into %s\n", countOf(report.Keys, "key"), *salvage)
			return nil
		}
		fmt.Fprintf(out, "%s is sound: %s in %s, %s\n",
			args[0], countOf(report.Keys, "key"), countOf(report.Files, "file"), humanize.IBytes(uint64(report.Bytes)))
		return nil
	}
	return cmd
}
