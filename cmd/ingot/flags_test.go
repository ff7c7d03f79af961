package main

import (
	"strings"
	"testing"
)

// prepare does all that precedes a command's own work.
func prepare(t *testing.T, args ...string) error {
	t.Helper()
	root := newRootCommand()
	cmd, rest, err := root.Find(args)
	if err == nil {
		err = cmd.ParseFlags(rest)
	}
	if err != nil {
		t.Fatal(err)
	}
	return root.PersistentPreRunE(cmd, nil)
}

func TestAnEmptyFlagIsNotTakenAsLeftOut(t *testing.T) {
	for command, flags := range map[string][]string{
		"serve":  {"--token-file", "--tls-client-ca", "--backend", "--data", "--max-memory"},
		"import": {"--version-field", "--fields", "--exclude", "--field-ttl", "--import-id", "--rejects"},
		"export": {"--match", "--fields"},
		"dump":   {"--match", "--tls-ca"},
		"check":  {"--salvage"},
	} {
		for _, flag := range flags {
			if err := prepare(t, command, flag, ""); err == nil || !strings.Contains(err.Error(), flag+" is empty") {
				t.Errorf("ingot %s %s '': %v", command, flag, err)
			}
		}
	}
	for command, flag := range map[string]string{"import": "--null", "import-bits": "--null", "export": "--null", "shell": "--history"} {
		if err := prepare(t, command, flag, ""); err != nil {
			t.Errorf("ingot %s %s '': %v", command, flag, err)
		}
	}
}

func TestMaxMemoryNeedsItsUnit(t *testing.T) {
	for flag, want := range map[string]int64{"0": 0, "1MiB": 1 << 20, "0.5GiB": 1 << 29, "8000000000": 8e9} {
		if got, err := maxMemoryBytes(flag); got != want || err != nil {
			t.Errorf("--max-memory %s is %d, %v; want %d", flag, got, err, want)
		}
	}
	for _, flag := range []string{"8", "0.5", "512", "-1"} {
		if got, err := maxMemoryBytes(flag); err == nil {
			t.Errorf("--max-memory %s passes as %d", flag, got)
		}
	}
}

func TestMistakesOnTheCommandLineAreNamed(t *testing.T) {
	s := newSite(t, "--memory-only")
	s.refuses("usage: ingot backup DIR", nil, "backup")
	s.refuses("usage: ingot export [flags]", nil, "export", "out.csv")
	importing := []string{"import", s.file("a.csv", "id,a\n1,x\n"), "--key=u:{id}"}
	s.refuses("--exclude has no meaning with --fields", nil, append(importing, "--fields=a", "--exclude=id")...)
	s.refuses("--resume has no meaning with --dry-run", nil, append(importing, "--dry-run", "--resume")...)
	t.Setenv("INGOT_TTL", "1h")
	s.refuses("--ttl has no meaning with --delete\ningot: --ttl is set by INGOT_TTL\n", nil, append(importing, "--delete")...)
	s.holds(hashesByKey{})
}
