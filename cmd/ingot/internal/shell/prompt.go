package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/peterh/liner"
)

// RunPrompt reads commands from the process's terminal, with editing, completion and history, until
// QUIT or Ctrl-D. History is kept in historyFile, unless that is empty. Failures go to errOut and
// end nothing, so a session outlasts a restart of the server.
func (s *Session) RunPrompt(ctx context.Context, prompt, historyFile string, out, errOut io.Writer) error {
	terminal := liner.NewLiner()
	defer terminal.Close()
	terminal.SetMultiLineMode(true)
	terminal.SetCompleter(complete)
	warn := func(err error) {
		if err != nil {
			fmt.Fprintln(errOut, "ingot:", err)
		}
	}
	if historyFile != "" {
		warn(loadHistory(terminal, historyFile))
		defer func() { warn(saveHistory(terminal, historyFile)) }()
	}
	for ctx.Err() == nil {
		line, err := terminal.Prompt(prompt)
		if errors.Is(err, io.EOF) {
			_, err = fmt.Fprintln(out)
			return err
		} else if err != nil {
			return err
		}
		if strings.TrimSpace(line) != "" {
			terminal.AppendHistory(line)
		}
		if err = s.runLine(ctx, line, out); errors.Is(err, errQuit) {
			return nil
		} else if !errors.Is(err, ErrRefused) {
			warn(err)
		}
	}
	return ctx.Err()
}

func complete(line string) []string {
	return slices.DeleteFunc(Names(), func(name string) bool { return !strings.HasPrefix(name, upper(line)) })
}

func loadHistory(terminal *liner.State, file string) error {
	history, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// Not ReadHistory, which gives up at the first line of more than 4,096 bytes.
	for line := range strings.Lines(string(history)) {
		terminal.AppendHistory(strings.TrimSuffix(line, "\n"))
	}
	return nil
}

// saveHistory keeps the file private, because commands hold stored values.
func saveHistory(terminal *liner.State, file string) error {
	var history bytes.Buffer
	if _, err := terminal.WriteHistory(&history); err != nil {
		return err
	}
	return os.WriteFile(file, history.Bytes(), 0o600)
}
