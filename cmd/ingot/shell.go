package main

import (
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ingotdb/ingot/cmd/ingot/internal/shell"
)

func newShellCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "shell [flags] [COMMAND [ARGUMENT...]]",
		Short: "Run commands in Redis's syntax",
		Long: `Run commands in Redis's syntax: one from the arguments, one a line from stdin, or at a prompt.

Lines are read and replies are printed as by 'redis-cli --no-raw'. A script goes on after an error
reply, and then exits with status 1. HELP lists the commands, and QUIT ends. Flags go before the command.`,
		Example: `  ingot shell HSET user:1 name Alice
  ingot shell --addr db1:7379 GETRANGE greeting 0 -1
  ingot shell < commands.txt
  ingot shell`,
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return shell.Names(), cobra.ShellCompDirectiveNoFileComp
		},
	}
	cmd.Flags().SetInterspersed(false) // so that -1 is an argument
	flags := addClientFlags(cmd)
	history := cmd.Flags().String("history", defaultHistoryFile(), "keep the prompt's history in this `file`; empty keeps none")
	allowEmpty(cmd.Flags(), "history")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := flags.dial()
		if err != nil {
			return err
		}
		defer client.Close()
		session, out := shell.NewSession(client.Conn()), cmd.OutOrStdout()
		switch {
		case len(args) > 0:
			err = session.RunCommand(cmd.Context(), args, out)
		case term.IsTerminal(int(os.Stdin.Fd())) && stdoutIsTerminal():
			err = session.RunPrompt(cmd.Context(), flags.addr+"> ", *history, out, cmd.ErrOrStderr())
		default:
			// A read of stdin cannot be cancelled, and there is nothing to tidy up.
			signal.Reset(os.Interrupt, syscall.SIGTERM)
			err = session.RunScript(cmd.Context(), cmd.InOrStdin(), out)
		}
		if errors.Is(err, shell.ErrRefused) {
			return errReported
		}
		return err
	}
	return cmd
}

func defaultHistoryFile() string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".ingot_history")
}
