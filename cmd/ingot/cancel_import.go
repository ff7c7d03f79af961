package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
)

func newCancelImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cancel-import STREAM",
		Short: "End a running import",
		Long: `End the running import that 'ingot info' lists under the number STREAM. It needs the admin role.

The rows that it has applied stay, and the importer is told how far it got.`,
		Example: "  ingot cancel-import 7",
		Args:    cobra.ExactArgs(1),
	}
	connection := addClientFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		stream, err := strconv.ParseUint(args[0], 10, 64)
		if err != nil {
			return fmt.Errorf("%q is not a stream number: 'ingot info' lists those", args[0])
		}
		client, err := connection.dial()
		if err != nil {
			return err
		}
		defer client.Close()
		if err := client.CancelImport(cmd.Context(), stream); err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "cancelled stream %d\n", stream)
		return err
	}
	return cmd
}
