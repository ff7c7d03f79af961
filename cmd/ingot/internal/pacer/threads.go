package pacer

import (
	"os"
	"runtime"
)

// KeepSpareThread lets Go run one more thread than there are cores. Go polls the network only from an
// idle thread, or every 10 ms, so an import that is busy on every core would keep small calls waiting
// that long. With a spare, the system's scheduler lets them in at once. A GOMAXPROCS in the environment,
// or a container's CPU limit, is left as it is.
func KeepSpareThread() {
	if cores := runtime.NumCPU(); os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) == cores {
		runtime.GOMAXPROCS(cores + 1)
	}
}
