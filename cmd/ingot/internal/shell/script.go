package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	ingot "github.com/ingotdb/ingot/clients/go"
)

// ErrRefused reports that a command's reply was an error, which has been printed.
var ErrRefused = errors.New("a command was refused")

var errQuit = errors.New("quit")

// maxLineBytes fits the largest request with every byte written as \xNN.
const maxLineBytes = 4 * (64 << 20)

// RunCommand runs one command and prints its reply. It returns [ErrRefused] for an error reply.
func (s *Session) RunCommand(ctx context.Context, words []string, out io.Writer) error {
	reply, err := s.Do(ctx, words)
	if err != nil {
		return ingot.AsError(err)
	}
	if text := reply.String(); text != "" {
		if _, err := fmt.Fprintln(out, text); err != nil {
			return err
		}
	}
	if _, refused := reply.(Refusal); refused {
		return ErrRefused
	}
	return nil
}

// RunScript runs one command a line. It goes on after an error reply, and then ends with
// [ErrRefused]. It stops at a command that gets no answer, since later ones may rely on that one.
func (s *Session) RunScript(ctx context.Context, script io.Reader, out io.Writer) error {
	var outcome error
	lines := bufio.NewScanner(script)
	lines.Buffer(nil, maxLineBytes)
	number := 1
	for ; lines.Scan(); number++ {
		switch err := s.runLine(ctx, lines.Text(), out); {
		case errors.Is(err, errQuit):
			return outcome
		case errors.Is(err, ErrRefused):
			outcome = err
		case err != nil:
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d bytes", number, maxLineBytes)
	}
	if lines.Err() != nil {
		return fmt.Errorf("line %d: %w", number, lines.Err())
	}
	return outcome
}

func (s *Session) runLine(ctx context.Context, line string, out io.Writer) error {
	words, err := splitWords(line)
	switch {
	case err != nil:
		if _, err := fmt.Fprintln(out, "Invalid argument(s)"); err != nil {
			return err
		}
		return ErrRefused
	case len(words) == 0:
		return nil
	case upper(words[0]) == "QUIT", upper(words[0]) == "EXIT":
		return errQuit
	}
	return s.RunCommand(ctx, words, out)
}
