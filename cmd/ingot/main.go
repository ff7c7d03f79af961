// Command ingot is the Ingot server and its command-line tools.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// errReported makes a command exit non-zero when it has already told the user why.
var errReported = errors.New("failure already reported")

func main() {
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks the command to finish; a second one ends the process.
	context.AfterFunc(ctx, stop)

	cmd, err := newRootCommand().ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "ingot:", err)
		for _, advice := range append(environmentAdvice(cmd.Flags(), err), connectionAdvice(cmd.Flags(), err)...) {
			fmt.Fprintln(os.Stderr, "ingot:", advice)
		}
	}
	return 1
}
