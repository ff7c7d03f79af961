package main

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ingot",
		Short: "A durable in-memory store with Redis's hashes, strings and bitmaps behind a gRPC API",
		Long: `Ingot is a durable in-memory store with Redis's hashes, strings and bitmaps behind a gRPC API.

A flag that is not given is read from the environment: --max-memory from INGOT_MAX_MEMORY, and so on.`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			return errors.Join(refuseEmptyFlags(cmd.Flags()), setFlagsFromEnvironment(cmd.Flags()))
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
	})
	for _, newCommand := range []func() *cobra.Command{
		// One line a command, in alphabetical order.
		newBackupCommand,
		newCancelImportCommand,
		newCheckCommand,
		newDumpCommand,
		newExportCommand,
		newImportCommand,
		newImportBitsCommand,
		newInfoCommand,
		newRestoreCommand,
		newServeCommand,
		newShellCommand,
	} {
		cmd := newCommand()
		if cmd.Args != nil {
			cmd.Args = withUsage(cmd.Args)
		}
		root.AddCommand(cmd)
	}
	return root
}

// withUsage replaces cobra's words for a wrong number of arguments, which do not say what they are.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return fmt.Errorf("wrong number of arguments; usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// version is the module version that the go command stamped into the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
