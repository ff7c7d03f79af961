package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/ingotdb/ingot/server/ingottest"
)

// The commands are tested in internal/conformance. These tests cover the three ways to give them.

func TestShellArgumentsAndScripts(t *testing.T) {
	server := ingottest.Start(t, "--memory-only")
	run := func(stdin string, args ...string) (stdout, stderr string, status int) {
		var out, errOut strings.Builder
		cmd := exec.Command(ingottest.Binary(t), append([]string{"shell", "--addr", server.Addr}, args...)...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errOut
		_ = cmd.Run() // the status tells
		return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
	}
	long := strings.Repeat("x", 5<<20)
	for _, c := range []struct {
		name, stdin string
		args        []string
		want        string
		status      int
	}{
		{name: "arguments are taken as they are", args: []string{"SET", "k", `--a "b\n`}, want: "OK\n"},
		{name: "a negative number is no flag", args: []string{"getrange", "k", "0", "-1"}, want: `"--a \"b\\n"` + "\n"},
		{name: "an error reply fails", args: []string{"DECRBY", "k", "x"}, want: `(error) ERR "x" is not a 64-bit integer` + "\n", status: 1},
		{name: "CRLF, blank lines and no last newline", stdin: "SET a 1\r\n\r\n  \nINCR a", want: "OK\n(integer) 2\n"},
		{name: "a script goes on after an error", stdin: "GET \"open\nPING\n", want: "Invalid argument(s)\nPONG\n", status: 1},
		{name: "QUIT ends a script", stdin: "PING\nquit\nPING\n", want: "PONG\n"},
		{name: "a long line", stdin: "SET long " + long + "\nGET long\n", want: "OK\n\"" + long + "\"\n"},
		{name: "INFO", args: []string{"INFO", "keyspace"}, want: "# Keyspace\ndb0:keys=3\n"},
	} {
		if stdout, stderr, status := run(c.stdin, c.args...); stdout != c.want || stderr != "" || status != c.status {
			t.Errorf("%s: printed %.200q and %q with status %d, want %.200q with status %d", c.name, stdout, stderr, status, c.want, c.status)
		}
	}

	server.Stop()
	if stdout, stderr, status := run("\nPING\nPING\n"); stdout != "" || !strings.Contains(stderr, "line 2") || !strings.Contains(stderr, server.Addr) || status != 1 {
		t.Errorf("without a server: printed %q and %q with status %d", stdout, stderr, status)
	}
}

func TestShellPromptKeepsHistory(t *testing.T) {
	server := ingottest.Start(t, "--memory-only")
	history := filepath.Join(t.TempDir(), "history")
	const tab, up, ctrlD = "\t", "\x1b[A", "\x04"
	for _, session := range []struct{ keys, want string }{{"incrbyf" + tab + " n 1.5\r", `"1.5"`}, {up + "\r", `"3"`}} {
		cmd := exec.CommandContext(t.Context(), ingottest.Binary(t), "shell", "--addr", server.Addr, "--history", history)
		cmd.Env = append(os.Environ(), "TERM=xterm")
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
		if err != nil {
			t.Fatal(err)
		}
		defer terminal.Close()
		defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
		screen := bufio.NewReader(terminal)
		await := func(text string) {
			for shown := ""; !strings.HasSuffix(shown, text); {
				next, err := screen.ReadByte()
				if shown += string(next); err != nil {
					t.Fatalf("waiting for %q after %q: %v", text, shown, err)
				}
			}
		}
		await(server.Addr + "> ")
		_, _ = terminal.WriteString(session.keys) // a failure shows as a missing reply
		await(session.want)
		await(server.Addr + "> ")
		_, _ = terminal.WriteString(ctrlD)
		if err := cmd.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	if info, err := os.Stat(history); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the history file is %v, %v; want it private", info, err)
	}
}
