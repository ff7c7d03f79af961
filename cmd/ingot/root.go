package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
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
			return setFlagsFromEnvironment(cmd.Flags())
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
	})
	for _, newCommand := range []func() *cobra.Command{
		// One line a command, in alphabetical order.
		newBackupCommand,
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
		root.AddCommand(newCommand())
	}
	return root
}

// setFlagsFromEnvironment gives each flag that the command line left out its INGOT_* variable.
func setFlagsFromEnvironment(flags *pflag.FlagSet) error {
	var failures []error
	flags.VisitAll(func(flag *pflag.Flag) {
		// INGOT_VERSION is a common name in deployment scripts, and no request for --version.
		if flag.Changed || flag.Name == "help" || flag.Name == "version" {
			return
		}
		variable := "INGOT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(variable); value != "" {
			if err := flags.Set(flag.Name, value); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", variable, err))
			}
		}
	})
	return errors.Join(failures...)
}

// version is the module version that the go command stamped into the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
