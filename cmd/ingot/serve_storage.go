package main

import (
	"context"
	"fmt"
	"log/slog"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/ingotdb/ingot/engine"
	"github.com/ingotdb/ingot/server"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/local"
	"github.com/ingotdb/ingot/server/valkey"
)

// defaultMemoryPercent leaves room for requests in flight, the page cache and the system.
const defaultMemoryPercent = 60

// storageFlags says where `ingot serve` keeps the data.
type storageFlags struct {
	dir, fsync, maxMemory, backendURL string
	memoryOnly                        bool
	engine                            engine.Options
}

func (f *storageFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.dir, "data", "./ingot-data", "the data `directory`, which is made if it is missing")
	flags.StringVar(&f.fsync, "fsync", "always", "`when` to sync: always, before acknowledging a write, or everysec")
	flags.BoolVar(&f.memoryOnly, "memory-only", false, "keep nothing on disk")
	flags.StringVar(&f.maxMemory, "max-memory", "",
		"refuse growth past this `size`, such as 8GiB; 0 for no limit (default 60% of the container or machine)")
	flags.StringVar(&f.backendURL, "backend", "", "keep the data in the Valkey or Redis at this `URL`: valkey://host:port[,host:port]")
}

// check refuses flags that would be ignored, since each is a promise about the data.
func (f *storageFlags) check(flags *pflag.FlagSet) (err error) {
	switch {
	case f.backendURL != "":
		err = refuseIgnored(flags, "backend", "data", "fsync", "memory-only", "max-memory")
	case f.memoryOnly:
		err = refuseIgnored(flags, "memory-only", "data", "fsync")
	default:
		f.engine.Dir = f.dir
	}
	if err != nil {
		return err
	}
	policies := map[string]engine.FsyncPolicy{"always": engine.FsyncAlways, "everysec": engine.FsyncEverySecond}
	policy, known := policies[f.fsync]
	if !known {
		return fmt.Errorf("--fsync is %q: give always or everysec", f.fsync)
	}
	f.engine.Fsync, f.engine.MemoryOnly = policy, f.memoryOnly
	if f.backendURL == "" {
		f.engine.MaxMemoryBytes, err = maxMemoryBytes(f.maxMemory)
	}
	return err
}

func maxMemoryBytes(flag string) (int64, error) {
	if flag != "" {
		size, err := humanize.ParseBytes(flag)
		// A tiny size is a forgotten unit: 8 would refuse every write, and 0.5 would lift the limit.
		if err != nil || size > math.MaxInt64 || size < humanize.MiByte && flag != "0" {
			return 0, fmt.Errorf("--max-memory is %q: give a size such as 512MiB or 8GiB, at least 1MiB, or 0 for no limit", flag)
		}
		return int64(size), nil
	}
	available, err := memlimit.FromSystem()
	if err != nil {
		return 0, fmt.Errorf("cannot tell how much memory the machine has, so give --max-memory: %w", err)
	}
	if container, err := memlimit.FromCgroup(); err == nil { // an error means that no container sets a limit
		available = min(available, container)
	}
	return int64(available / 100 * defaultMemoryPercent), nil
}

func (f *storageFlags) open(ctx context.Context, logger *slog.Logger, metrics *server.Metrics) (backend.Backend, error) {
	if f.backendURL != "" {
		return valkey.Open(ctx, f.backendURL, logger)
	}
	f.engine.Logger = logger
	if metrics != nil {
		f.engine.OnSync = metrics.ObserveSync
	}
	store, err := engine.Open(f.engine)
	if err != nil {
		return nil, err
	}
	return local.New(store), nil
}
