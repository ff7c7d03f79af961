// Command ingot-bench times Ingot beside Redis and Valkey. It starts every server itself on loopback,
// alternates them, checks their answers, and prints the medians and their ratio. It reads memory from
// /proc, so it needs Linux.
//
// Each family of benchmarks is one file that calls register from its init function. bench.go holds
// what they share.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// options are the command line's choices.
type options struct {
	runs, peerRuns int
	scale          float64
	settle         time.Duration
	only           []string
	noContext      bool
	work, data     string
	ingot          string
	serveFlags     []string
	redis, valkey  string
	json           string
}

func main() {
	// The load generators share the cores with the servers, so their collector should run rarely.
	debug.SetGCPercent(400)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newRootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func newRootCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "ingot-bench [NAME...]",
		Short: "Time Ingot beside Redis and Valkey",
		Long: `Times Ingot beside Redis and Valkey, all started here on loopback.

A name selects a benchmark or a whole family, and * stands for any one part. With no name, every
benchmark runs. A missed target is a result; only a failure or a wrong answer exits non-zero.`,
		Example: `  ingot-bench import/narrow --scale 0.2 --runs 1 --only ingot
  ingot-bench import 'sweep/*/small' --json results.json
  ingot-bench report results.json --chart docs/performance.svg`,
		Args:         cobra.ArbitraryArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, names []string) error {
			return runBenchmarks(cmd.Context(), o, names, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	cmd.CompletionOptions.DisableDefaultCmd = true
	f := cmd.Flags()
	f.IntVar(&o.runs, "runs", 3, "measurements of each side, of which the median counts")
	f.IntVar(&o.peerRuns, "peer-runs", 0, "measure the peers only this many times (default: --runs)")
	f.Float64Var(&o.scale, "scale", 1, "fraction of the full number of rows")
	f.DurationVar(&o.settle, "settle", standardSettle, "time between a load and the reading of memory")
	f.StringSliceVar(&o.only, "only", []string{ingotSide, redisSide, valkeySide}, "servers to measure")
	f.BoolVar(&o.noContext, "no-context", false, "skip figures that no ratio uses, such as a peer without persistence")
	f.StringVar(&o.work, "work", defaultWorkDir(), "directory for servers' data and for generated input, which is kept and reused")
	f.StringVar(&o.data, "data", os.Getenv("INGOT_TEST_DATA"), "directory of the public data sets ($INGOT_TEST_DATA)")
	f.StringVar(&o.ingot, "ingot", "", "ingot binary (default: built from this checkout)")
	f.StringArrayVar(&o.serveFlags, "serve-flag", nil, "extra argument for ingot serve, such as --serve-flag=--fsync=everysec")
	f.StringVar(&o.redis, "redis", envOr("INGOT_REDIS_SERVER", "redis-server"), "Redis server, with redis-cli beside it ($INGOT_REDIS_SERVER)")
	f.StringVar(&o.valkey, "valkey", envOr("INGOT_VALKEY_SERVER", "valkey-server"), "Valkey server, with valkey-cli beside it ($INGOT_VALKEY_SERVER)")
	f.StringVar(&o.json, "json", "", "merge the results into this file")
	cmd.AddCommand(newListCommand(), newReportCommand(), newEmptyServerCommand())
	return cmd
}

func newListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list [NAME...]",
		Short: "List the benchmarks",
		RunE: func(cmd *cobra.Command, names []string) error {
			selected, err := selectBenchmarks(names)
			for _, bm := range selected {
				fmt.Fprintln(cmd.OutOrStdout(), bm.name)
			}
			return err
		},
	}
}

func defaultWorkDir() string {
	// The cache directory comes first because /tmp is often in memory, where an fsync costs nothing.
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "ingot-bench")
}

func envOr(name, fallback string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return fallback
}
