package main

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/ingotdb/ingot/server/ingottest"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == emptyServerCommand {
		main()
		return
	}
	os.Exit(m.Run())
}

func execute(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	cmd := newRootCommand()
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	if err := cmd.ExecuteContext(t.Context()); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	return out.String()
}

func needLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("memory is read from /proc")
	}
}

func TestNamesSelectWholeParts(t *testing.T) {
	if got, want := execute(t, "list", "import/wide", "*/4k", "sweep/HGet"),
		"import/wide\nuntuned/4k\nsweep/HGet/small\nsweep/HGet/large\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := selectBenchmarks([]string{"import/nar"}); err == nil {
		t.Error("half a name selects a benchmark")
	}
}

// TestBenchmarksRun runs a few benchmarks of each kind at a tiny scale, with the peers if they are named.
func TestBenchmarksRun(t *testing.T) {
	needLinux(t)
	sides := ingotSide
	if os.Getenv("INGOT_REDIS_SERVER") != "" && os.Getenv("INGOT_VALKEY_SERVER") != "" {
		sides += "," + redisSide + "," + valkeySide
	} else if os.Getenv("INGOT_REQUIRE_TOOLS") == "1" {
		t.Fatal("INGOT_REDIS_SERVER and INGOT_VALKEY_SERVER must be set")
	}
	names := []string{
		"import/narrow", "untuned/nulls", "variants/narrow/formats", "memory/hset", "calls/get-rows", "calls/unary",
		"bitmap/1-in-16", "latency/import/narrow", "engine/big-hash", "goclient/importer", "sweep/HGetAll",
	}
	out := execute(t, append(names, "--ingot", ingottest.Binary(t), "--work", t.TempDir(), "--only", sides,
		"--scale", "0.001", "--runs", "1", "--settle", "0", "--no-context")...)
	for _, name := range names {
		if !strings.Contains(out, "\n  "+name) {
			t.Errorf("no line for %s:\n%s", name, out)
		}
	}
}

func TestWrongDataFailsABenchmark(t *testing.T) {
	needLinux(t)
	b := &bench{ctx: t.Context(), scratch: t.TempDir(), options: options{ingot: ingottest.Binary(t), work: t.TempDir()}}
	loaded := narrow.slice(0, 100)
	err := catch(func() {
		b.scope(func() {
			s := b.start(ingotSide, inMemory)
			s.load(loaded)
			s.verify(loaded)
			if catch(func() { s.verify(narrow.slice(0, 99)) }) == nil {
				t.Error("a key too many went unnoticed")
			}
			if catch(func() { s.verify(loaded.withOtherValues()) }) == nil {
				t.Error("wrong cells went unnoticed")
			}
		})
	})
	if err != nil {
		t.Fatal(err)
	}
}
